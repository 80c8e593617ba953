"""The records, ports and small tools that every layer shares."""
