"""Results in a notebook: the live widget and the output that is saved."""
