"""A study in words, tables and a page."""
