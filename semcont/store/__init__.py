"""Saved runs, and the dashboard's files."""
