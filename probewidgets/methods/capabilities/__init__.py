"""Capability trees (EvalTree): group cases by what they test, and find where a model is weak."""
