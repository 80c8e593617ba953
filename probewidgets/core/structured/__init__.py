"""Comparing JSON objects and tool calls. Grading, attribution and the views must see them alike."""
