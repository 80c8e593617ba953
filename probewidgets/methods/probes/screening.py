"""Checks on a helper's draft that cost no call."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from probewidgets.core.parsing.numerals import numbers_in, values_in
from probewidgets.core.parsing.options import options_of
from probewidgets.core.records import Case, ProbeRequest
from probewidgets.methods.probes import rejections
from probewidgets.methods.probes.changes.kinds import final_answer

MAX_QUESTION = 8_000
MAX_ANSWER = 120
_SAME_TEMPLATE_OVERLAP = 0.85
"""Two questions that share this much of their words, numbers aside, count as one template."""
_FILLER = frozenset(("a", "an", "the", "please", "now", "just", "exactly", "kindly", "question"))
_TOKEN = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+|[+*/^<>=%×÷]|-(?![^\W\d])")
_TELLS = re.compile(
    r"\b(?:answer|result|solution|hint)\b(?: is| will be| should be|:| =)", re.IGNORECASE
)
_YES_OR_NO = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}


class Seen:
    """The questions so far, for finding copies and near copies."""

    def __init__(self, questions: Iterable[str]) -> None:
        self._questions = set(questions)
        self._gists = set(map(_gist, self._questions))

    def admit(self, question: str, *, may_be_near: bool = False) -> str | None:
        """Add a question. If it is a copy or a near copy, return that reason to reject it."""
        gist = _gist(question)
        if question in self._questions:
            return rejections.COPY
        if gist in self._gists and not may_be_near:
            return rejections.NEAR_COPY
        self._questions.add(question)
        self._gists.add(gist)
        return None


def screen(question: str, answer: str | None, request: ProbeRequest) -> str | None:
    """The reason to reject a draft, if there is one. A judged draft has no answer."""
    if not _tokens(question) or len(question) > MAX_QUESTION:
        return rejections.UNREADABLE
    if request.origin == "macro" and any(
        _same_template(question, case.question) for case in request.anchors
    ):
        return rejections.NEAR_COPY
    if answer is None:
        return None
    options = options_of(question)
    if not answer or len(answer) > MAX_ANSWER or (options and options.lettered(answer) is None):
        return rejections.UNCHECKABLE
    return rejections.GIVEAWAY if _gives_away(question, answer, request.anchors) else None


def tidy_answer(question: str, answer: str) -> str:
    """An answer in the form in which it is compared and kept: for multiple choice, the letter."""
    answer = answer.strip().removesuffix(".")
    if options := options_of(question):
        label, _, rest = answer.partition(" ")
        labelled = (
            options.lettered(label) if options.worded(rest) == options.lettered(label) else None
        )
        for place in (options.lettered(answer), options.worded(answer), labelled):
            if place is not None:
                return chr(ord("A") + place)
    if answer.lower() in _YES_OR_NO:  # Code prints True where the question asks for yes.
        agrees = _YES_OR_NO[answer.lower()] == "yes"
        return ("false", "true")[agrees] if "true" in _tokens(question) else ("no", "yes")[agrees]
    return answer


def wrong_answers(question: str, answer: str) -> int | None:
    """How many wrong answers the question offers. None if it is open."""
    if options := options_of(question):
        return len(options.texts) - 1
    either = "or" in _tokens(question) and mentions(question, answer)
    return 1 if answer.lower() in _YES_OR_NO or either else None


def mentions(text: str, answer: str) -> bool:
    """Whether the answer occurs in the text as whole words, with numbers taken by value."""
    return bool(wanted := _gist(answer)) and f" {wanted} " in f" {_gist(text)} "


def _gives_away(question: str, answer: str, anchors: Sequence[Case]) -> bool:
    for tell in _TELLS.finditer(question):
        told = _tokens(question[tell.end() :][: len(answer) + 12])
        if told[: len(_tokens(answer))] == _tokens(answer) and "or" not in told:
            return True
    if wrong_answers(question, answer) is not None or not mentions(question, answer):
        return False
    # Where the user's own questions hold their answers, as reading tests do, so may a probe.
    holding = sum(mentions(case.question, final_answer(case)) for case in anchors)
    among_many = len(values_in(question)) > 3 and bool(re.search(r"\d, -?\d", question))
    return not among_many and 2 * holding <= len(anchors)


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.casefold())


@lru_cache(maxsize=2**18)  # Each batch looks at all earlier questions again.
def _gist(text: str) -> str:
    """What is left without case, punctuation, filler and the spelling of numbers."""
    pieces, position = [], 0
    for match, value in numbers_in(text):
        pieces += [*_tokens(text[position : match.start()]), str(value)]
        position = match.end()
    pieces += _tokens(text[position:])
    return " ".join(piece for piece in pieces if piece not in _FILLER)


def _same_template(one: str, other: str) -> bool:
    a, b = ({token for token in _tokens(text) if not token[0].isdigit()} for text in (one, other))
    return len(a & b) >= _SAME_TEMPLATE_OVERLAP * len(a | b)
