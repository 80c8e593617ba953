"""Proved causes as groups of failures, for the view and for the cards."""

from dataclasses import dataclass

from probewidgets.methods.experiments.changes import Action, Change
from probewidgets.methods.experiments.findings import Finding, Findings, Reach
from probewidgets.methods.experiments.parts import NOUNS, Kind

_QUOTED = 70
_LEAST_SHARED = 3
_PLACES: dict[Kind, str] = {
    "system": "the system prompt's",
    "turn": "the earlier turn",
    "context": "the passage",
    "tool": "the tool",
    "question": "the sentence",
}
_NAMES: dict[Action, str] = {
    "remove": "Passes once one {noun} is removed",
    "first": "Passes once its passages are reordered",
    "last": "Passes once its passages are reordered",
    "give": "Passes once it is given the passage with the answer",
    "shuffle": "Passes once the options are reordered",
    "hint": "Passes once it is given a step of the solution",
}


@dataclass(frozen=True)
class Group:
    """Failures with one cause, or else with a cause each, all of one kind."""

    name: str
    findings: list[Finding]
    shared: Change | None = None
    reach: Reach | None = None


def groups_of(findings: Findings) -> list[Group]:
    """The largest first. A cause stands alone if it held for cases that did not suggest it."""
    groups: dict[object, Group] = {}
    for change, proved in findings.causes().items():
        reach = findings.reaches.get(change)
        if reach and (reach.helps or len(proved) >= _LEAST_SHARED or change.action == "add"):
            groups[change] = Group(_shared_name(change), proved, change, reach)
        elif proved:
            name = _kind_name(change)
            groups.setdefault(name, Group(name, [])).findings.extend(proved)
    return sorted(groups.values(), key=lambda group: -len(group.findings))


def account(finding: Finding) -> str:
    """Such as `Without this passage it passed 4 of 4 times, against 0 of 3: “...”`."""
    assert finding.change is not None
    tallies = "{} of {} times, against {} of {}".format(*finding.changed, *finding.plain)
    text = (
        f"{finding.change.words.capitalize()} it passed {tallies}: {_quote(finding.change.text)}."
    )
    partner = " ".join(part.text for part in finding.partner)
    return f"{text} It misleads only together with {_quote(partner)}." if partner else text


def _shared_name(change: Change) -> str:
    if change.action == "add":
        return f"Tried the fix {_quote(change.text)}"
    if len(change.parts) > 1:
        return f"Passes without {' and '.join(_quote(p.text) for p in change.parts[:2])}" + (
            f", and {len(change.parts) - 2} more" if len(change.parts) > 2 else ""
        )
    return f"Misled by {_PLACES[change.parts[0].kind]} {_quote(change.text)}"


def _kind_name(change: Change) -> str:
    if len(change.parts) > 1:
        return "Passes once several parts of its input are removed"
    return _NAMES[change.action].format(noun=NOUNS[change.parts[0].kind])


def _quote(text: str) -> str:
    line = " ".join(text.replace("“", '"').replace("”", '"').split())
    return f"“{line}”" if len(line) <= _QUOTED else f"“{line[:_QUOTED].rstrip()}…”"
