"""Estimate accuracy from few cases, and find failures, after ProEval (arXiv 2604.23099).

A surrogate is a statistical model that predicts the tested model's score on cases that it has not
been asked. `quadrature` is the paper's, and `logistic` the default. See docs/methods/proeval.md.
"""
