"""A study's findings in plain sentences, and how they were made."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from markupsafe import Markup

from probewidgets.core.records import Json
from probewidgets.core.wording import counted
from probewidgets.methods.evaluation import Overview
from probewidgets.views import static
from probewidgets.views.attempts import VIEW as ATTEMPTS
from probewidgets.views.privacy import WITHHELD, withhold
from probewidgets.views.view import Options, View, encode, view_of

_OUTDATED_TREE = (
    "Capabilities are not shown, because the cases have changed since the tree was built. "
    "Run study.capabilities() to build it again."
)
_FINDINGS_ROOM = 20_000


def describe(overview: Overview, parts: Sequence[tuple[View[Any], Json]], *, texts: bool) -> Json:
    """The overview's view-model, given the view and view-model of each of its parts."""
    facts, attempts = overview.contents.facts, overview.to_frame()
    code, purpose = overview.contents.next_step
    data = {
        "model": facts["model"],
        "size": facts["size"],
        "path": facts["path"],
        "attempts": len(attempts),
        "probes": int((attempts["origin"] != "data").sum()),
        "sections": _sections(parts),
        "missing": _OUTDATED_TREE if facts["tree_outdated"] else None,
        "next": {"code": code, "purpose": purpose},
        "settings": _settings(facts, texts),
        "spending": [asdict(row) for row in overview.spending()],
    }
    data = json.loads(encode(data))
    return data if texts else withhold(data, VIEW.public)


def _data(overview: Overview, options: Options) -> Json:
    request = Options(texts=options.texts, room=_FINDINGS_ROOM)
    shown = [(view, part) for part in overview.current().parts if (view := view_of(part))]
    parts = [(view, view.model(part, request)) for view, part in shown]
    data = describe(overview, parts, texts=options.texts)
    below = [view.name for part in overview.parts if (view := view_of(part))]
    for section in data["sections"]:
        # Its place among the views that follow. A result that was made later has none.
        section["place"] = None
        if section["view"] in below:
            section["place"] = below.index(section["view"])
            below[section["place"]] = ""
    return data | ATTEMPTS.data(overview, options)


def _sections(parts: Sequence[tuple[View[Any], Json]]) -> list[Json]:
    runs, seen = Counter(view.name for view, _ in parts), Counter[str]()
    sections, said = [], set[str]()
    measured = any(view.name == "evaluation" and d["asked"] == d["size"] for view, d in parts)
    for view, data in parts:
        seen[view.name] += 1
        title = f"{view.title} {seen[view.name]}" if runs[view.name] > 1 else view.title
        findings = [sentence for sentence in view.findings(data) if sentence not in said]
        said.update(findings)
        if view.name == "estimate" and measured:
            findings.append("The measured accuracy above supersedes this: it uses every case.")
        findings = findings or ["Nothing to add."]
        sections.append({"view": view.name, "title": title, "findings": findings})
    return sections


def _settings(facts: Json, texts: bool) -> list[tuple[str, str]]:
    """Each setting that is known, as a label and a text."""
    model = facts["models"].get(facts["model"]) or {}
    if not texts:
        model = {
            name: value if name == "kind" or isinstance(value, int | float) else WITHHELD
            for name, value in model.items()
        }
    others = [name for name in facts["models"] if name != facts["model"]]
    left_out = facts["runs_left_out"]
    rows = {
        "Model": facts["model"],
        "Model's settings": "; ".join(
            f"{name}: {value}" for name, value in model.items() if name != "name"
        ),
        "Helper": facts["helper"] or "none",
        "Grader": facts["grader"] or "rules",
        "Embedder": facts["embedder"],
        "Tasks": ", ".join(facts["tasks"]),
        "Pass mark": f"a score under {facts['pass_mark']:g} is a failure",
        "Seed": str(facts["seed"]),
        "Cap on calls": facts["max_calls"] and f"{facts['max_calls']:,}",
        "Cap on cost": facts["max_cost"] and static.dollars(facts["max_cost"]),
        "Other models in the study": ", ".join(others[:12]) + ", …" * (len(others) > 12),
        "Not shown": left_out and counted(left_out, "earlier run"),
    }
    return [(label, str(text)) for label, text in rows.items() if text]


def _summary(data: Json) -> Markup:
    findings = [sentence for section in data["sections"] for sentence in section["findings"]]
    return static.join(
        static.paragraphs(f"{data['model'] or 'No model'}, {counted(data['size'], 'case')}."),
        static.bullets(findings),
        static.paragraphs(data["missing"]),
        ATTEMPTS.summary(data),
        static.paragraphs(f"Next: {data['next']['code']} {data['next']['purpose']}."),
        static.details("How it was made", static.table(["Setting", "Value"], data["settings"])),
    )


VIEW = View(
    name="overview",
    title="Study",
    result=Overview,
    data=_data,
    summary=_summary,
    queries=ATTEMPTS.queries,
    public=(
        *("path", "sections.view", "sections.title"),
        *("sections.findings", "next.code", "next.purpose"),
        *("settings", *ATTEMPTS.public),
        *("spending.role", "missing"),
    ),
)
