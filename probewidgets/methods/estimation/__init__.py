"""Estimate accuracy from few cases, and find failures, with a surrogate model (ProEval)."""
