"""What a helper may use to derive an answer."""
