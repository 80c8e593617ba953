"""What `probewidgets compare` prints and writes. A user's or a model's text stays text in each."""

import re
from dataclasses import dataclass
from functools import cached_property
from xml.etree import ElementTree

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.excerpts import turn_text
from probewidgets.core.records import Attempt
from probewidgets.core.wording import counted, xml_safe
from probewidgets.methods.comparison import Comparison
from probewidgets.methods.comparison.gate import Check
from probewidgets.methods.comparison.pairing import Pairing, typical

MAX_CASES = 20
MAX_TEXT = 200
"""With these limits a summary fits GitHub's 65,536 characters for a comment."""
_DERIVED_ID = "q[0-9a-f]{14}"
"""What `records.case_id` makes."""
_MARKS = {"passed": "✓", "failed": "✕", "untested": "○"}


def with_ids_of(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """A log without ids of its own, with the old version's id for each question that both ask once.

    A derived id covers all that the model is given, so a new system prompt would change them all.
    """
    by_question = []
    for log in (old, new):
        cases = log.drop_duplicates("id")
        if not cases["id"].str.fullmatch(_DERIVED_ID).all():
            return new
        alone = cases.drop_duplicates("question", keep=False)
        by_question.append(dict(zip(alone["question"], alone["id"], strict=True)))
    olds, news = by_question
    kept = set(new["id"])
    ids = {news[q]: olds[q] for q in news.keys() & olds.keys() if olds[q] not in kept}
    return new.assign(id=new["id"].map(lambda id: ids.get(id, id)))


@dataclass(frozen=True)
class GateReport:
    """A comparison of two versions, with its checks."""

    comparison: Comparison
    checks: list[Check]

    @property
    def state(self) -> str:
        states = {check.state for check in self.checks}
        return next(state for state in ("failed", "untested", "passed") if state in states)

    def text(self) -> str:
        """For a terminal. It quotes no case, since a CI runner acts on some text in its log."""
        lines = [f"{c.state:9}{_title(c)}: {c.detail}" for c in self.checks]
        return "\n".join([*lines, *self._notes(), f"Result: {self.state}"])

    def markdown(self) -> str:
        old, new = map(_code, self.comparison._names)
        lines = [f"## {_MARKS[self.state]} {self.state.capitalize()}: {new} against {old}", ""]
        for check in self.checks:
            name = check.name + (f" {_code(check.metric)}" if check.metric else "")
            lines.append(f"- {_MARKS[check.state]} **{check.state}** · {name}: {check.detail}")
        lines += ["", " ".join(self._notes())]
        for title, (total, cases) in self._examples.items():
            lines += ["", f"### {title} ({_of(len(cases), total)})", ""] * bool(cases)
            for id, fields in cases:
                lines += [f"- {_code(id)}", *(f"  - {k}: {_code(v)}" for k, v in fields.items())]
        return "\n".join(lines) + "\n"

    def junit(self) -> bytes:
        """A test for each check. A single broken case is no failed test: chance breaks some."""
        states = [check.state for check in self.checks]
        counts = {"tests": len(states), "failures": states.count("failed"), "errors": 0}
        totals = {name: str(count) for name, count in counts.items()}
        root = ElementTree.Element("testsuites", totals)
        title = _line("{1} against {0}".format(*self.comparison._names))
        skipped = str(states.count("untested"))
        suite = ElementTree.SubElement(root, "testsuite", totals, name=title, skipped=skipped)
        for check in self.checks:
            test = ElementTree.SubElement(
                suite, "testcase", classname="probewidgets.compare", name=_title(check), time="0"
            )
            if check.state != "passed":
                tag = "failure" if check.state == "failed" else "skipped"
                ElementTree.SubElement(test, tag, message=check.detail).text = self._evidence(check)
            ElementTree.SubElement(test, "system-out").text = check.detail
        ElementTree.indent(root)
        return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))

    @property
    def _pairing(self) -> Pairing:
        return self.comparison._now().pairing

    def _notes(self) -> list[str]:
        pairing = self._pairing
        fixed, broken = ((pairing.flips == kind).sum() for kind in ("fixed", "broken"))
        notes = [f"{counted(fixed, 'case')} fixed, and {broken:,} broken."]
        for name, rows in zip(("old", "new"), pairing.samples, strict=True):
            if alone := rows["id"].nunique() - len(pairing.asked) - pairing.unlike:
                notes.append(f"Left out: {counted(alone, 'case')} that only the {name} one has.")
        if pairing.unlike:
            notes.append(f"Left out: {counted(pairing.unlike, 'id')} whose question differs.")
        return notes

    @cached_property
    def _examples(self) -> dict[str, tuple[int, list[tuple[str, dict[str, str]]]]]:
        """By heading: how many such cases there are, and the first few with their texts."""
        pairing = self._pairing
        old, new = map(typical, pairing.attempts)
        broken = new.loc[pairing.flips.index[pairing.flips == "broken"]]
        kinds = {"Broken cases": broken, "Without a score now": typical(pairing.unscored[-1])}
        found = {}
        for title, rows in kinds.items():
            shown = rows[:MAX_CASES]
            pairs = zip(*map(frames.to_attempts, (old.loc[shown.index], shown)), strict=True)
            found[title] = len(rows), [(now.case.id, _fields(was, now)) for was, now in pairs]
        return found

    def _evidence(self, check: Check) -> str:
        if check.metric:
            return check.detail
        by_scores = check.name == "Accuracy" and check.state == "failed"
        _, cases = self._examples["Broken cases" if by_scores else "Without a score now"]
        lines = [check.detail]
        for id, fields in cases:
            lines += [f"\nCase {_line(id)}", *(f"  {k}: {_line(v)}" for k, v in fields.items())]
        return "\n".join(lines)


def _fields(before: Attempt, now: Attempt) -> dict[str, str]:
    fields = {
        "Question": now.case.question,
        "Reference": " or ".join(now.case.reference),
        "Before": _answer(before),
        "Now": _answer(now),
        "Reason": now.verdict.feedback,
    }
    return {name: text for name, text in fields.items() if text}


def _answer(attempt: Attempt) -> str:
    return attempt.response or " ".join(map(turn_text, attempt.trace))


def _of(shown: int, total: int) -> str:
    return f"{total:,}" if shown == total else f"the first {shown} of {total:,}"


def _title(check: Check) -> str:
    return check.name + (f" {_line(check.metric)}" if check.metric else "")


def _line(text: str) -> str:
    """One short line of printable characters. Its end is kept, where an answer usually is."""
    if len(text) > MAX_TEXT:
        text = f"{text[: MAX_TEXT // 2]} … {text[-MAX_TEXT // 2 :]}"
    return " ".join("".join(c if c.isprintable() else " " for c in xml_safe(text)).split())


def _code(text: str) -> str:
    """A code span, the one place where Markdown hosts make no link, image, HTML or mention."""
    line = re.sub("`{4,}", "```…", _line(text)) or "(blank)"
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if len(fence) > 1 else f"`{line}`"
