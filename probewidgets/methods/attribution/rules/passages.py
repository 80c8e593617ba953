"""Whether a failure is the retriever's or the reader's, and what the reader did."""

import re
from collections.abc import Sequence

from probewidgets.core.parsing.prose import plain
from probewidgets.core.parsing.responses import DOES_NOT_KNOW, REFUSAL
from probewidgets.core.records import Attempt, Case
from probewidgets.core.retrieval import holds
from probewidgets.methods.attribution.rules.symptoms import Symptom, cause, quoted

MAX_ANSWER = 60
"""Words. The source of a longer response is not looked for."""

_NOT = r"(?:\bnot|n['’]t|\bcannot|\bunable to)"
_SOURCE = r"(?:passage|context|document|text|source|excerpt|article|information|result)s?"
_ABSTAINS = re.compile(
    rf"\b{_SOURCE}\b[^.?!]{{0,40}}{_NOT} (?:\w{{1,12}} )?"
    r"(?:say|mention|contain|provide|include|specify|state|cover|give|address|answer|tell|have)"
    rf"|\bI\b[^.?!]{{0,20}}{_NOT} (?:\w{{1,6}} ){{0,2}}"
    r"(?:find|determine|tell|answer|see|locate|sure)"
    r"|\b(?:no|not enough|insufficient) (?:\w{1,12} )?(?:information|mention|answer|context)\b"
    rf"|{_NOT} (?:be )?(?:mentioned|stated|specified|provided|found|given|answered|determined)\b"
    rf"|{_NOT} (?:\w{{1,12}} )?in (?:the|these|my) (?:\w{{1,12}} )?{_SOURCE}\b"
    r"|^\W{0,3}(?:unknown|unanswerable|n/a)\W{0,3}$",
    re.IGNORECASE,
)
_FILLERS = frozenset(
    """a an the of to in on at by for from with as and or is are was were be been it its this that
    they he she i you your can do does have has according based text texts passage passages context
    document documents source sources provided given answer says states s""".split()
)


def wrong_reading(attempt: Attempt, response: str, holders: Sequence[int]) -> list[Symptom]:
    """`holders` are the passages that hold the answer. Empty if the response gives the answer."""
    case = attempt.case
    if any(holds(response, answer) for answer in case.reference):
        return []
    wanted = quoted(case.reference[0]) if case.reference else "what is needed"
    abstention = _abstention(response)
    if not holders:
        feedback = f"No passage has {wanted}."
        then = "Says that it has no answer" if abstention else "Answers all the same"
        return [
            cause("The answer was not retrieved", feedback=feedback, label="Not Retrieved"),
            Symptom(then, f"It says {quoted(abstention or response)}."),
        ]
    had = _what_it_had(attempt.case, holders[0])
    if abstention:
        name, feedback = "Had the answer, and said it didn't", f"{had}. It says {quoted(response)}."
        return [cause(name, feedback=feedback, label="Needless Abstention", quote=abstention)]
    sources = _sources(attempt, response)
    feedback = f"{had}. It answers {quoted(response)}"
    if not sources:
        names, feedback = [], f"{feedback}."
    elif own := [at for at in sources if at in holders]:
        names = ["Took the wrong answer from the right passage"]
        feedback += f", which is in passage {own[0] + 1} too."
    else:
        names = ["Took another passage's answer"]
        feedback += f", which is in passage {sources[0] + 1}."
    wider = "Had the answer, and gave another"
    return [cause(*names, wider, feedback=feedback, label="Misread Passages")]


def _what_it_had(case: Case, at: int) -> str:
    """The passage is quoted only for words that it has. It may give the answer in other words."""
    text = case.passages[at].casefold()
    if own := [answer for answer in case.reference if answer.casefold() in text]:
        return f"Passage {at + 1} has {quoted(own[0])}"
    expected = f", and the reference is {quoted(case.reference[0])}" if case.reference else ""
    return f"Passage {at + 1} has what is needed{expected}"


def _abstention(response: str) -> str | None:
    """A long response that opens with a disclaimer usually goes on to answer."""
    if len(response) > 400 or re.search(
        r"\b(?:however|but)\b,? (?!i\b|the \w+ do)", response, re.I
    ):
        return None
    found = _ABSTAINS.search(response) or DOES_NOT_KNOW.search(response) or REFUSAL.search(response)
    return found[0] if found else None


def _sources(attempt: Attempt, response: str) -> list[int]:
    """The passages that have, close together, the words that the response adds to the question."""
    said, asked = plain(response).split(), set(plain(attempt.case.question).split())
    new = [word for word in said if word not in _FILLERS and word not in asked]
    if not new or len(said) > MAX_ANSWER:
        return []
    found = []
    for at, passage in enumerate(attempt.case.passages):
        words = [word for word in plain(passage).split() if word not in _FILLERS]
        starts = (start for start, word in enumerate(words) if word in new)
        if any({*new} <= {*words[start : start + 2 * len(said)]} for start in starts):
            found.append(at)
    return found
