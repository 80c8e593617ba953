"""Tree search for failures (ProbeLLM)."""
