"""Error labels for failures."""
