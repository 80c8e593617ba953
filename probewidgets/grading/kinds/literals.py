"""Answers in which every character counts: literals, quoted strings and runs of brackets."""

import re
from dataclasses import dataclass

from probewidgets.core.parsing.literals import literal, literals_in
from probewidgets.core.parsing.values import same_value
from probewidgets.core.records import Json
from probewidgets.grading.findings import Finding, Kind, Mention, Outcome, Target, right_if

ASKS_OUTPUT = (
    r"\b(?:does|will|would)\b.{0,60}\b(?:return|output|print|evaluate)"
    r"|\b(?:def|assert|output of|printed|returned|return value)\b"
)
"""Matches a question about what a program gives."""
_BRACKETS = re.compile(r"[\[\](){}<>](?:[ ,]{0,3}[\[\](){}<>]){0,999}")
_STRING = re.compile(
    r"""(?<![^\W])(?:'(?:[^'\\\n]|\\.){0,2000}'|"(?:[^"\\\n]|\\.){0,2000}")(?!\w)"""
)


def read(target: Target) -> Kind | None:
    reference = target.reference
    if _STRING.fullmatch(reference):
        return String(target, _unquoted(reference))
    if (value := literal(reference)) is not None and not is_flat(value):
        return Literal(target, value)
    return Brackets(target) if _BRACKETS.fullmatch(reference) else None


def is_flat(value: Json) -> bool:
    """Whether a literal is a list that could as well be written out in prose."""
    simple = isinstance(value, list | tuple) and all(
        isinstance(v, str | int | float) for v in value
    )
    return simple and len(value) > 1 and all(re.fullmatch(r"-?\w[\w .'-]*", str(v)) for v in value)


def compare(value: Json, wanted: Json, target: Target) -> Outcome:
    """In a program's output `'a'` is not `'A'`, nor `1` `'1'`. Elsewhere it may be."""
    if _typed(value) == _typed(wanted):
        return "correct"
    return "unsure" if same_value(value, wanted) and not target.asks(ASKS_OUTPUT) else "wrong"


def _typed(value: Json) -> Json:
    """With `True` set apart from 1, which Python takes as equal."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_typed, value))
    return (bool, value) if isinstance(value, bool) else value


def _unquoted(text: str) -> str:
    return str((literal(f"[{text}]") or [text[1:-1]])[0])


@dataclass(frozen=True)
class Literal(Kind):
    name = "literals"
    wanted: Json

    def whole(self, text: str) -> Finding | None:
        if (value := literal(text)) is None:
            return None
        return Finding(compare(value, self.wanted, self.target), text)

    def mentions(self, text: str) -> list[Mention]:
        found, end = [], 0
        for written, value in literals_in(text):
            end = text.index(written, end) + len(written)
            outcome = compare(value, self.wanted, self.target)
            found.append(Mention(end - len(written), end, repr(value), outcome))
        return found

    def otherwise(self, text: str) -> Finding | None:
        if self.target.asks(ASKS_OUTPUT) and " " not in text:
            return Finding("wrong", text)
        alone = isinstance(self.wanted, list) and same_value(self.wanted, [text])
        return Finding("correct" if alone else "unsure", text, "No literal could be read")


@dataclass(frozen=True)
class String(Kind):
    name = "literals"
    wanted: str

    def whole(self, text: str) -> Finding | None:
        is_quoted = _STRING.fullmatch(text)
        if self.wanted in (text, text.replace("\\n", "\n"), is_quoted and _unquoted(text)):
            return Finding("correct", text)
        return Finding("wrong", text) if is_quoted or " " not in text.strip() else None

    def mentions(self, text: str) -> list[Mention]:
        strings = [(m, _unquoted(m[0])) for m in _STRING.finditer(text)]
        return [Mention(*m.span(), value, right_if(value == self.wanted)) for m, value in strings]

    def otherwise(self, text: str) -> Finding | None:
        is_longer = self.wanted.strip() in text and text.count(" ") > self.wanted.count(" ") + 1
        return Finding("unsure" if is_longer else "wrong", text)


@dataclass(frozen=True)
class Brackets(Kind):
    name = "sequences of brackets"

    def whole(self, text: str) -> Finding | None:
        return Finding(self._compare(text), text) if _BRACKETS.fullmatch(text) else None

    def mentions(self, text: str) -> list[Mention]:
        found = _BRACKETS.finditer(text)
        return [Mention(*m.span(), _tight(m[0]), self._compare(m[0])) for m in found]

    def _compare(self, brackets: str) -> Outcome:
        said, wanted = _tight(brackets), _tight(self.target.reference)
        opening = said.removesuffix(wanted)
        # The question's own brackets, followed by the right ones, may be the whole sequence.
        if said != wanted and opening in map(_tight, _BRACKETS.findall(self.target.question)[-1:]):
            return "wrong" if opening == said else "unsure"
        return right_if(said == wanted)


def _tight(brackets: str) -> str:
    return brackets.replace(" ", "").replace(",", "")
