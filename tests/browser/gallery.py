"""A result for every view and every tab, with names as long as real ones."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import pandas as pd

import probewidgets as pw
from probewidgets.magics import parse_questions
from probewidgets.methods.judges import TrainedJudge
from probewidgets.study.verbs.evaluating import try_cases
from probewidgets.study.verbs.overview import overview_of
from tests.applications import calling, invoices, log, run, tickets, want

OLD, NEW = (f"HuggingFaceTB/SmolLM2-360M-Instruct-2025-{month}" for month in ("03", "09"))
SKILLS = {
    "+": "Adding whole numbers that are given in a sentence",
    "*": "Multiplying a price by the number of items ordered",
    "-": "Subtracting a discount from the total of an invoice",
}


def trained_judge():
    """With the figures of `benchmarks/trained_judge.py` on BFCL's tool calls, and no weights."""
    facts = json.loads(Path(__file__).with_name("judge.json").read_text(encoding="utf-8"))
    return TrainedJudge(SimpleNamespace(name="tool-call-judge"), Path(), facts)


def _solved(question):
    number, sign = re.search(r"(\d+) ([-+*]) 3", question).groups()
    return {"+": int(number) + 3, "*": int(number) * 3, "-": int(number) - 3}[sign], sign


def _old(question, messages):
    right, sign = _solved(question)
    return f"It is {-right if sign == '+' and 'owe' in messages[0]['content'] else right}."


def _new(question):
    right, sign = _solved(question)
    if right == 30:
        raise TimeoutError
    return f"It is {10 * right if sign == '*' or right % 10 == 3 else right}."


def _sums():
    rows = []
    for number, sign in ((number, sign) for number in range(20, 50) for sign in SKILLS):
        question = f"A customer asks: what is {number} {sign} 3?"
        channel = "the chat on the web site" if sign == "*" else "a letter"
        case = {"question": question, "reference": _solved(question)[0], "channel": channel}
        rows.append(case | {"capability": SKILLS[sign]})
    return pd.DataFrame(rows)


def _applications():
    look = ("look_up_the_reservation", {"reservation_id": "Z7GOZK"}, '{"status": "confirmed"}')
    case = {"reference_calls": [want("cancel_the_reservation", reservation_id="Z7GOZK")]}
    cancel = [("cancel_the_reservation", {"reservation_id": id}, "ok") for id in ("Z7GOZK", "Q")]
    calls = [
        case | {"trace": run(look, cancel[0]), "score": 1},
        case | {"trace": run(look, cancel[1]), "score": 0},
        case | {"trace": calling(look[:2]), "score": 0},
    ]
    passages = [("Ada built it.", "Ada"), ("Ada built it.", "Tom"), ("Rain.", "Tom")] * 2
    answers = ({"reference": "Ada", "contexts": [p], "response": r} for p, r in passages)
    intents = [f"card_payment_{what}_{how}" for what in "abcde" for how in ("fee", "late", "lost")]
    intents += ["pending_cash_withdrawal", "declined_cash_withdrawal"]
    labels = (
        {"reference": name, "response": intents[at - (n < at % 3)]}
        for at, name in enumerate(intents)
        for n in range(4)
    )
    logs = {"few classes": tickets(), "many classes": log(labels), "fields": invoices()}
    logs |= {"tool calls": log(calls), "retrieval": log(answers)}
    return {name: pw.Study(rows).evaluate() for name, rows in logs.items()}


def gallery(embedder):
    """The results, by name."""
    old = pw.Study(
        _sums(),
        model=pw.Function(_old, system="Be brief.\nSay what we owe the customer."),
        model_name=OLD,
        grader={"right": None, "brief": lambda response: len(response) < 10},
        embedder=embedder,
    )
    new = old.with_model(_new, model_name=NEW)
    evaluation = old.evaluate(repeats=2)
    evaluation.overrule(evaluation.to_frame()["id"][0], None)
    discovery = new.discover(budget=15, strategy="pool")
    new.evaluate()
    modes = old.failure_modes()
    return _applications() | {
        "evaluation": evaluation,
        "estimate": new.estimate(budget=15),
        "discovery": discovery,
        "slices": new.slices(),
        "capabilities": old.capabilities(),
        "attribution": new.attribute(),
        "modes": modes,
        "experiments": old.explain(budget=120),
        "comparison": pw.compare(old, new),
        "recheck": modes.recheck(_new, model_name=NEW, fresh=6),
        "search": pw.example().search(budget=40),
        "judge": trained_judge(),
        "trial": try_cases(new._workspace, parse_questions("What is 7 * 3? => 21")),
        "overview": overview_of(old._workspace),
    }
