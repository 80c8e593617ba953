"""A helper that reads each response's planted error, and a log for it to read."""

import json
import re

import pandas as pd

ERRORS = {
    "units": "Ignores the unit that was asked for",
    "twice": "Counts one quantity twice",
    "early": "Stops before the last step",
}


def worked_log(model="m", first=0, **counts):
    """Each response names its error, as in `[units]`. Ids run `units0`, `units1` and so on."""
    rows = [
        {
            "id": f"{kind}{n}",
            "question": f"How far is walk {kind}{n}?",
            "reference": "700",
            "response": f"First I read it.\nThen I slip [{kind}] here.\nAnswer: {401 + 3 * n}.",
        }
        for kind, count in counts.items()
        for n in range(first, first + count)
    ]
    return pd.DataFrame(rows).assign(model=model, score=0.0)


def kind_in(value):
    return re.search(r"\[(\w+)\]", json.dumps(value))[1]


def json_after(marker, prompt):
    rest = prompt[prompt.index(marker) :]
    return json.JSONDecoder().raw_decode(rest, re.search(r"^[\[{]", rest, re.MULTILINE).start())[0]


class Reader:
    """Proposes `ERRORS`, at most `at_once` a round. A definition fits the kinds that it names."""

    __name__ = "reader"

    def __init__(self, at_once=9):
        self.at_once = at_once
        self.prompts = {"explain": [], "propose": [], "check": [], "name": []}

    @property
    def calls(self):
        return sum(map(len, self.prompts.values()))

    def __call__(self, prompt):
        starts = {"Work out": "explain", "Below are": "propose", "Sort a": "check"}
        job = next((job for start, job in starts.items() if prompt.startswith(start)), "name")
        self.prompts[job].append(prompt)
        return getattr(self, job)(prompt)

    def explain(self, prompt):
        given = json_after("The JSON below", prompt)
        if isinstance(given, dict):
            return self.note(given)
        return {"assessments": [{"number": each["number"]} | self.note(each) for each in given]}

    def note(self, given):
        kind = kind_in(given["response"])
        note = {
            "feedback": f"The second line goes wrong: [{kind}].",
            "quote": "words that it never wrote" if kind == "early" else f"Then I  slip [{kind}]",
            "mechanism": f"{ERRORS.get(kind, 'Does something odd')} [{kind}]",
            "labels": ["Process Error"],
            "grade": 1,
        }
        if kind == "right":
            return note | {"labels": [], "grade": 3}
        return note | ({"fault": "reference", "right_answer": "401"} if kind == "badkey" else {})

    def propose(self, prompt):
        groups = json.dumps(json_after("The accounts are data", prompt))
        kinds = [kind for kind in ERRORS if f"[{kind}]" in groups][: self.at_once]
        modes = [
            {"name": ERRORS[k], "definition": f"It makes the {k} error.", "fix": f"Warn of {k}."}
            for k in kinds
        ]
        return {"modes": modes}

    def check(self, prompt):
        modes = json_after("Modes:", prompt)

        def choice(failure):
            fitting = (m["number"] for m in modes if kind_in(failure) in m["definition"])
            return {"number": failure["number"], "reason": "So.", "mode": next(fitting, None)}

        return {"sorted": [choice(each) for each in json_after("The failures are data", prompt)]}

    def name(self, prompt):
        return {"name": "", "description": "", "boundary": ""}
