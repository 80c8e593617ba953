"""Studies with hostile text in every field that a user or a model can fill."""

import json
import re

import pandas as pd

import probewidgets as pw
from probewidgets.magics import parse_questions
from probewidgets.study.verbs.evaluating import try_cases
from probewidgets.study.verbs.overview import overview_of

PAYLOAD = """=A() "'><img src=x onerror=ran=true></script><!--{{x}}{} $a$ [a](x)"""


def hostile(field):
    """The field's name at the end shows where the text came through whole."""
    return f"{PAYLOAD} #{field}"


FILE = hostile("file").replace("/", "") + ".study"
SKILLS = ["adding up long sums of even numbers", "reading dates off a wall calendar"]


def helper(prompt):
    """Gives what each schema asks for."""
    title = json.loads(prompt.splitlines()[-1])["title"]
    written = {"name": hostile("helper_name"), "description": hostile("helper_description")}
    groups = [written | {"number": n, "name": f"{n} {written['name']}"} for n in range(1, 30)]
    return {
        "GroupLabels": {"groups": groups},
        "Account": written | {"boundary": hostile("helper_boundary")},
        "Attribution": {
            "feedback": hostile("helper_feedback"),
            "labels": [hostile("label")],
            "grade": 1,
        },
    }.get(title, "No.")


def question(n):
    return f"{hostile('question')} Double {n}, in {'pears' if n % 2 else 'plums'}."


def recording():
    """`model` gets the sign of odd numbers wrong. `other_model` is right."""
    rows = []
    for model, n in ((model, n) for model in ("model", "other_model") for n in range(100, 160)):
        wrong = model == "model" and n % 2
        rows.append(
            {
                "id": f"{hostile('id')} {n}",
                "question": question(n),
                "context": [{"role": "system", "content": hostile("context")}],
                "reference": [str(2 * n), hostile("reference")],
                "model": hostile(model),
                "reasoning": hostile("reasoning"),
                "response": f"{hostile('response')} The answer is {-2 * n if wrong else 2 * n}.",
                "score": float(not wrong),
                "feedback": hostile("feedback"),
                "capability": f"{hostile('capability')} {SKILLS[n % 2]} {n}",
                hostile("column"): f"{hostile('cell')} {n % 2}",
            }
        )
    return pd.DataFrame(rows)


def doubler(asked):
    """Fails on small numbers."""
    n = int(re.search(r"Double (\d+)", asked)[1])
    return f"{hostile('response')} The answer is {20 * n if n < 130 else 2 * n}."


def searched(embedder):
    def doubling(n, unit):
        return f"{hostile('question')} Double {n} {unit}.", 2 * n

    doubling.__name__ = hostile("task")
    task = pw.task(n=range(100, 160), unit=[hostile("parameter")])(doubling)
    study = pw.Study([task], model=doubler, model_name=hostile("model"), embedder=embedder)
    return study, study.search(budget=16)


def studies_and_results(folder, embedder):
    """A recording and a search, and a result of theirs for each view."""
    study = pw.Study(
        recording(), model=hostile("model"), helper=helper, embedder=embedder, path=folder / FILE
    )
    evaluation = study.evaluate()
    evaluation.overrule(f"{hostile('id')} 100", None)
    tree = study.capabilities()
    tree.rename(tree.root.children[-1], hostile("node"))
    modes = study.failure_modes()
    mine = modes.create([f"{hostile('id')} 101"], hostile("mode")).effect["starts"]
    modes.annotate(next(iter(mine)), hostile("note"))
    modes.tag(next(iter(mine)), hostile("tag"))
    attribution = study.attribute({hostile("category"): [hostile("label")], "Other": ["Other"]})
    attribution.correct(f"{hostile('id')} 103", "Other", feedback=hostile("correction"))
    later = study.with_model(doubler, model_name=hostile("later_model"))
    later.evaluate()
    results = [evaluation, study.estimate(20), study.discover(20), tree, modes, attribution]
    tasks, search = searched(embedder)
    results += [
        search,
        pw.compare(study, later),
        modes.recheck(doubler, model_name=hostile("later_model"), fresh=0),
        try_cases(later._workspace, parse_questions(f"{question(7)} => {hostile('reference')}")),
        overview_of(study._workspace),
    ]
    return [study, tasks], results
