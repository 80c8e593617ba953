"""A study's verbs. Each composes a method with the ports of a `Workspace`.

A module whose verb leaves results behind has `stored(workspace)`, which rebuilds them with no call.
"""
