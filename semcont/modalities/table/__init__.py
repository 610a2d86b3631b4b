"""Tables: an input is one row."""
