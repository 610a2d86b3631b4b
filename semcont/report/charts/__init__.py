"""Plots. Each is described once, as a `Chart`, and drawn from that on a page or in a figure."""
