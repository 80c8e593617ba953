"""Writes probes from cases, and verifies their references."""
