"""Capability trees: group cases by what they test, and find where a model is weak.

They follow EvalTree (Zeng and others, arXiv 2503.08893). See docs/methods/capabilities.md.
"""
