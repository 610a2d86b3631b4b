"""Figures, tables and files made from a trace."""
