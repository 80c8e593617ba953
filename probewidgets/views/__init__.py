"""What each result shows: its view-model, static summary and actions."""
