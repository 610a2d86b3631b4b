"""Named architectures and their weights."""
