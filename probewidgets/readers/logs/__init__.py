"""The logs of evaluation tools, each as a table with standard column names."""
