"""Estimate accuracy from few cases, and find failures, with one surrogate of the model (ProEval)."""
