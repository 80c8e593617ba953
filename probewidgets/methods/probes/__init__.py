"""Writes probes from cases, and verifies their references.

Writing probes with tools, and verifying them, follow ProbeLLM (arXiv 2602.12966).
See docs/methods/probes.md.
"""
