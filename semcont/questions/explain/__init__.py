"""Heatmaps of her own inputs, each with its own check."""
