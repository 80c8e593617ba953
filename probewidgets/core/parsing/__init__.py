"""Reading questions and responses, the same way for grading, attribution and probes."""
