"""Rows of applications' logs, for the tests of grading, causes and views."""

import json

import pandas as pd


def tool(name, required=(), **properties):
    parameters = {"type": "object", "properties": properties, "required": list(required)}
    return {"type": "function", "function": {"name": name, "parameters": parameters}}


def want(name, **arguments):
    return {"name": name, "arguments": arguments}


def calling(*calls):
    """One assistant turn. Each call is a name and its arguments, as a dict or as text."""
    made = [
        {
            "id": f"c{at}",
            "type": "function",
            "function": {"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)},
        }
        for at, (name, a) in enumerate(calls)
    ]
    return [{"role": "assistant", "content": None, "tool_calls": made}]


def saying(text):
    return [{"role": "assistant", "content": text}]


def run(*steps, then="Done."):
    """An agent's trace. Each step is a name, its arguments and the tool's result."""
    turns = []
    for name, arguments, result in steps:
        turns += calling((name, arguments))
        turns.append({"role": "tool", "tool_call_id": "c0", "content": result})
    return turns + saying(then)


def log(rows):
    return pd.DataFrame(
        [
            {"id": f"c{at}", "question": f"Request {at}", "model": "m", **r}
            for at, r in enumerate(rows)
        ]
    )
