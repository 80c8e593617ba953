"""The text that a judge reads for one response."""

import re

from probewidgets.core import excerpts
from probewidgets.core.messages import calls_in
from probewidgets.core.parsing.responses import visible
from probewidgets.core.records import Case, Reply
from probewidgets.grading.rules import by_rules

_SHARES = ("none", "few", "half", "most", "all")


def texts_of(case: Case, reply: Reply) -> tuple[str, str]:
    """What is known, with the rules' findings first, and then the response."""
    verdict = by_rules(case, reply)
    calls = " ".join(map(str, calls_in(reply.trace)))
    said = f"{calls} {visible(reply.text).text}".strip()
    known = {
        "rules": verdict.status,
        "reference words used": _share_used(case, said),
        "reference": " ; ".join(case.reference)[:300],
        "finding": case.reference_calls is not None and (verdict.feedback or "")[:300],
        "question": excerpts.around(case.question, 500),
        "passages": " ".join(excerpts.fitted(case.passages, 400, case.reference)),
    }
    head = " ".join(f"{name}: {text}." for name, text in known.items() if text)
    return head, excerpts.around(said, 700, case.reference) or "(empty)"


def _share_used(case: Case, said: str) -> str | None:
    words = set(re.findall(r"\w+", said.casefold()))
    answers = [set(re.findall(r"\w+", answer.casefold())) for answer in case.reference]
    shares = [len(answer & words) / len(answer) for answer in answers if answer]
    return _SHARES[round(4 * max(shares))] if shares else None
