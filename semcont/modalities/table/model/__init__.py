"""Models of a table's rows."""
