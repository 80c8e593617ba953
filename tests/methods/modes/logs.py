"""Recorded results with known faults."""

import pandas as pd

import probewidgets as pw

FAULTS = {
    "refusal": lambda right: "I'm sorry, but I can't help with that.",
    "sign": lambda right: f"The answer is {-right}.",
    "tenfold": lambda right: f"The answer is {10 * right}.",
    "hundredfold": lambda right: f"The answer is {100 * right}.",
    "loop": lambda right: "Let me count the crates again.\n" * 6,
    "pass": lambda right: f"The answer is {right}.",
}
SIGN, REFUSAL = "Gets the sign wrong", "Refuses to answer"
POWER = "Is out by a power of ten"


def log(**counts):
    """A recording with that many attempts of each fault. Ids run `sign0`, `sign1` and so on."""
    rows = []
    for kind, (fault, respond) in enumerate(FAULTS.items()):
        for number in range(counts.get(fault.replace("pass", "passes"), 0)):
            a, b = 203 + 17 * number, 41 + 100 * kind
            question = f"A van holds {a} crates and takes on {b} more. How many crates are in it?"
            rows.append((f"{fault}{number}", question, str(a + b), respond(a + b), fault == "pass"))
    frame = pd.DataFrame(rows, columns=["id", "question", "reference", "response", "score"])
    return frame.assign(model="m", score=frame["score"].astype(float))


def small_study(path=None, **options):
    """Its modes are m1 (sign, 6), m2 (power of ten, 5) and m3 (refusal, 4)."""
    frame = log(sign=6, tenfold=3, hundredfold=2, refusal=4, passes=8)
    return pw.Study(frame, path=path, **options)


def members(modes):
    """The ids in each mode, with the unassigned under ""."""
    frame = modes.to_frame()
    return frame.groupby(frame["mode"].fillna(""))["id"].agg(set).to_dict()
