"""The algorithms and their results. None imports another, or any effect."""
