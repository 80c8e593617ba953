"""A judge that checks each claim of an answer against the passages.

An answer is split into claims that are checked one by one, as in Min et al., 2023, "FActScore:
Fine-grained Atomic Evaluation of Factual Precision in Long Form Text Generation". Here the judge
must also quote its evidence, and the quote is looked up.
"""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, field_validator

from probewidgets.core import excerpts
from probewidgets.core.parsing.prose import plain
from probewidgets.core.parsing.responses import visible, without_middle
from probewidgets.core.ports import Helper
from probewidgets.core.records import Case, Reply, Unreadable, Verdict
from probewidgets.grading import judge, replies

VERSION = "claims-1"
RUBRIC = "Every claim in the response is supported by the passages."
MAX_PASSAGES = 60_000
"""Characters of passages that the judge sees. Past that, a claim that it misses is unsure."""

_TASK = """\
Split a response into its factual claims, and check each against the passages alone. What you know \
yourself does not count. Greetings, questions and admissions of not knowing are not claims."""

_REPLY = """\
Reply in JSON. "claims": a list with, for each claim, "claim": the response's own words for it; \
"quote": the words of a passage that settle it, copied exactly, or "" if none do; "verdict": \
"supported", "contradicted", or "absent" if the passages do not say."""
_FAULTS = {"contradicted": "The passages contradict", "absent": "The passages do not say"}


class Claim(BaseModel):
    claim: str
    quote: str = ""
    verdict: Literal["supported", "contradicted", "absent"]

    @field_validator("verdict", mode="before")
    @classmethod
    def _in_any_spelling(cls, written: object) -> str:
        return judge.verdict_word(written, {"unsupported": "absent", "notsupported": "absent"})


class Claims(BaseModel):
    claims: list[Claim]


def before_judging(case: Case, reply: Reply) -> Verdict:
    """Settle the replies that have no text, or nothing to be checked against."""
    if not _passages(case, reply):
        return Verdict("unscored", feedback="The case has no passages to check claims against.")
    return replies.if_empty(reply) or judge.WAITING


def ask(helper: Helper, pairs: Sequence[tuple[Case, Reply]], rubric: str | None) -> list[Verdict]:
    """A response passes if every one of its claims is supported."""
    shown = [excerpts.fitted(_passages(c, r), MAX_PASSAGES, c.reference) for c, r in pairs]
    prompts = [_prompt(*pair, each, rubric) for pair, each in zip(pairs, shown, strict=True)]
    said = helper.ask(prompts, Claims, role="judge")
    return [_verdict(c, r, each, s) for (c, r), each, s in zip(pairs, shown, said, strict=True)]


def _passages(case: Case, reply: Reply) -> list[str]:
    """What a tool returned is evidence too."""
    results = (turn.text for turn in (*case.messages, *reply.trace) if turn.role == "tool")
    return [text for text in (*case.passages, *results) if text.strip()]


def _prompt(case: Case, reply: Reply, passages: list[str], rubric: str | None) -> str:
    material = {
        "passages": passages,
        "question": excerpts.around(case.question, excerpts.ROOM),
        "response": without_middle(visible(reply.text).text, judge.MAX_SHOWN),
    }
    rubrics = [str(part) for part in (rubric, case.extra.get("rubric")) if part and part != RUBRIC]
    task = _TASK + "".join(f"\n\nAlso keep to this: {part}" for part in rubrics)
    return task + judge.quoted(material) + _REPLY


def _verdict(case: Case, reply: Reply, shown: list[str], said: Claims | Unreadable) -> Verdict:
    if isinstance(said, Unreadable):
        return judge.unreadable(said)
    if not said.claims:
        return Verdict("unscored", feedback="The response makes no claim.", graded_by="model")
    passages = _passages(case, reply)
    evidence = plain(" ".join(passages))

    def is_proved(claim: Claim) -> bool:
        """A quote must be in the passages. An absence counts if the judge saw all of them."""
        if claim.verdict == "absent":
            return shown == passages
        pieces = [plain(piece) for piece in claim.quote.replace("…", "...").split("...")]
        return any(map(str.strip, pieces)) and all(p.strip() in evidence for p in pieces)

    proved = [claim for claim in said.claims if is_proved(claim)]
    faulty = [claim for claim in proved if claim.verdict != "supported"]
    count = f"{len(proved) - len(faulty)} of {len(said.claims)} claims are supported."
    if faulty:
        notes = " ".join(f"{_FAULTS[claim.verdict]}: “{claim.claim}”" for claim in faulty[:5])
        first = faulty[0].claim if faulty[0].claim in reply.text else None
        return Verdict("wrong", 0.0, first, f"{count} {notes}", "model")
    is_read = len(visible(reply.text).text) <= judge.MAX_SHOWN
    if len(proved) == len(said.claims) and is_read:
        return Verdict("correct", 1.0, None, count, "model")
    doubt = "The judge's quote is not in the passages, or it could not be shown all of the text."
    return Verdict("unsure", None, None, f"{count} {doubt}", "model")
