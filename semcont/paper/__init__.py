"""The experiments of Huang et al., "Beyond the Veil of Similarity" (xAI 2024, arXiv:2407.12950), beside its results."""
