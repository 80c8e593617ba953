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


def tickets():
    """Ten tickets in each of four classes, with eleven failures."""
    wrong = {
        "feature_request": ["bug"] * 5,
        "billing": ["refund"] * 2,
        "refund": ["Billing"] * 2,
        "bug": ["crash report"] * 2,
    }
    return log(
        {"reference": label, "response": [*given, *[label] * 10][at]}
        for label, given in wrong.items()
        for at in range(10)
    )


def invoices(swaps=True):
    """Of twelve, 0 to 3 swap day and month, 2 to 5 lack the tax, and 6 and 7 are broken."""
    rows = []
    for at in range(12):
        right = {"vendor": f"Secret {at}", "due_date": f"2024-03-{at % 2 + 1:02}", "tax": at + 1}
        given = right | ({"due_date": f"2024-{at % 2 + 1:02}-03"} if swaps and at < 4 else {})
        text = json.dumps({k: v for k, v in given.items() if k != "tax" or not 2 <= at < 6})
        broken = text.replace("}", ",}")
        rows.append({"reference": json.dumps(right), "response": broken if at in (6, 7) else text})
    return log(rows)
