"""Causes that experiments proved: the guilty part marked, and the replies with and without it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Literal, TypeAlias, get_args

from markupsafe import Markup

from probewidgets.core import frames
from probewidgets.core.messages import tool_name
from probewidgets.core.records import Case, Json
from probewidgets.core.results import Result
from probewidgets.core.wording import counted
from probewidgets.errors import cannot_call
from probewidgets.methods.experiments import Explanation
from probewidgets.methods.experiments.findings import Finding, Reach
from probewidgets.methods.experiments.groups import Group, groups_of
from probewidgets.methods.experiments.parts import Part, turn_text
from probewidgets.methods.experiments.result import outcomes_told, rates, sentence
from probewidgets.views import static
from probewidgets.views.cases import MAX_FETCHED, case_json, rate_json, shorten, without_quotations
from probewidgets.views.shared import fitting
from probewidgets.views.transcripts import NOTES, Note
from probewidgets.views.view import Options, View

_WITHOUT_CAUSE = {
    "no cause found": "No cause found",
    "bad luck": "Bad luck: these mostly pass when asked again",
    "untested": "Untested: too many calls failed or verdicts were unsure",
}
_LIVE_ROOM = 150_000

_Tried: TypeAlias = Literal["failures", "passes"]


def _groups(explanation: Explanation) -> list[Group]:
    findings = list(explanation._findings.by_id.values())
    rest = (
        Group(name, [finding for finding in findings if finding.outcome == outcome])
        for outcome, name in _WITHOUT_CAUSE.items()
    )
    return [*groups_of(explanation._findings), *(group for group in rest if group.findings)]


def _data(explanation: Explanation, options: Options) -> Json:
    findings, groups = explanation._findings, _groups(explanation)
    room = min(options.room, _LIVE_ROOM) if explanation._running else options.room
    return {
        "model": explanation._model,
        "running": explanation._running,
        "answers": findings.answers,
        "budget": explanation._budget,
        "planned": explanation._planned,
        "stopped": findings.stopped,
        "can_extend": explanation._extend is not None,
        "examined": len(findings.by_id),
        "outcomes": [
            {"name": name, "count": count}
            for name, count in Counter(f.outcome for f in list(findings.by_id.values())).items()
        ],
        "groups": [_group(explanation, g, room // len(groups), options.texts) for g in groups],
    }


def _group(explanation: Explanation, group: Group, room: int, texts: bool) -> Json:
    rows = fitting((_case(explanation._cases[each.id], each) for each in group.findings), room)
    shown: dict[str, Json] = {
        "name": group.name if texts else without_quotations(group.name),
        "proved": group.name not in _WITHOUT_CAUSE.values(),
        "cases": {"rows": rows, "total": len(group.findings)},
    }
    if group.shared and group.reach:
        names = ("fixed", "fixed_by_repeat", "broken", "broken_by_repeat")
        shown["reach"] = dict(zip(names, map(rate_json, rates(group.reach)), strict=True)) | {
            "sentence": sentence(group.shared, group.reach),
            "helps": group.reach.helps,
            "unscored": group.reach.unscored,
            "cases": {},
        }
        for kind in get_args(_Tried):
            tried = _tried(explanation, group.reach, kind)
            rows = fitting((_tried_case(*each) for each in tried), room // 4)
            shown["reach"]["cases"][kind] = {"rows": rows, "total": len(tried)}
    return shown


def _tried(explanation: Explanation, reach: Reach, kind: _Tried) -> list[tuple[Case, bool, bool]]:
    """Each case, whether it passed as it is, and whether with the change. Flips come first."""
    outcomes, cases = list(getattr(reach, kind).items()), explanation._cases
    outcomes.sort(key=lambda each: each[1][1] == (kind == "passes"))
    return [(cases[id], plain, changed) for id, (plain, changed) in outcomes if id in cases]


def _tried_case(case: Case, plain: bool, changed: bool) -> Json:
    verbs = {True: "passed", False: "failed"}
    told = f"It {verbs[changed]} with the change, and {verbs[plain]} when asked again as it is."
    return case_json(_row(case) | {"status": "correct" if changed else "wrong", "feedback": told})


def _row(case: Case) -> dict[str, Json]:
    return {name: cell for name, cell in frames.case_row(case).items() if cell is not None}


def _case(case: Case, finding: Finding) -> Json:
    change = finding.change
    guilty = change.parts if change else ()
    label = "the cause" if change and change.action == "remove" else "moved"
    notes = [*_notes(case, guilty, label), *_notes(case, finding.partner, "misleads with it")]
    return case_json(_row(case) | {"status": "wrong", NOTES: notes}) | {
        "trial": {
            "plain": finding.plain,
            "changed": finding.changed,
            "words": change and change.words.capitalize(),
            "given": shorten(change.text) if change and change.action in ("give", "hint") else None,
            "failing": finding.failing_reply,
            "passing": finding.passing_reply,
            "simplest": finding.simplest,
        }
    }


def _notes(case: Case, parts: Sequence[Part], label: str) -> Iterator[Note]:
    for part in parts:
        places: dict[Any, list[str]] = {
            "system": [turn.text if turn.role != "user" else "" for turn in case.earlier],
            "turn": [turn_text(turn) for turn in case.earlier],
            "context": list(case.passages),
            "tool": [tool_name(tool) for tool in case.tools],
            "question": [case.question],
        }
        texts, is_piece = places.get(part.kind, []), part.kind in ("system", "question")
        at = next(
            (n for n, t in enumerate(texts) if t == part.text or (is_piece and part.text in t)),
            None,
        )
        if at is not None:
            where: Any = {"system": "message", "turn": "message", "context": "passage"}
            yield Note(
                where.get(part.kind, part.kind), at, label, quote=part.text if is_piece else None
            )


def _fetch(
    explanation: Explanation, group: int, start: int, count: int, tried: _Tried | None = None
) -> Json:
    chosen, page = _groups(explanation)[group], slice(start, start + min(count, MAX_FETCHED))
    if tried and chosen.reach:
        found = _tried(explanation, chosen.reach, tried)
        return {"rows": [_tried_case(*each) for each in found[page]], "total": len(found)}
    rows = [_case(explanation._cases[finding.id], finding) for finding in chosen.findings[page]]
    return {"rows": rows, "total": len(chosen.findings)}


def _extend(explanation: Explanation, budget: int) -> Result:
    if explanation._extend is None:
        raise cannot_call(explanation._model, "Experiments need new answers")
    return explanation._extend(explanation._budget + budget)


def _findings(data: Json) -> list[str]:
    said = []
    for group in [group for group in data["groups"] if group["proved"]][:3]:
        size = group["cases"]["total"]
        proved = f": proved for {counted(size, 'failure')}" if size else ""
        said.append(
            f"{group['name']}{proved}. {group.get('reach', {}).get('sentence', '')}".strip()
        )
    if data["examined"]:
        told = outcomes_told({each["name"]: each["count"] for each in data["outcomes"]})
        said.append(
            f"Experiments examined {data['examined']:,} of {counted(data['planned'], 'failure')}: "
            f"{told}."
        )
    return said


def _summary(data: Json) -> Markup:
    rows = [
        (group["name"], group["cases"]["total"], group.get("reach", {}).get("sentence"))
        for group in data["groups"]
    ]
    return static.join(
        static.paragraphs(*_findings(data)[-1:] or ["No failure was examined."], data["stopped"]),
        static.table(["Outcome", "Failures", "On other cases"], rows),
    )


VIEW = View(
    name="explanation",
    title="Experiments",
    result=Explanation,
    data=_data,
    summary=_summary,
    findings=_findings,
    queries={"cases": _fetch, "extend": _extend},
    public=(
        *("outcomes.name", "groups.name", "groups.reach.sentence"),
        "groups.cases.rows.trial.words",
    ),
)
