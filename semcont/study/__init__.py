"""Many series, one ranking."""
