"""Answers that are one or several of a question's options, given by letter or by text."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from string import ascii_uppercase

from probewidgets.core.parsing.amounts import amounts_in, as_amount
from probewidgets.core.parsing.options import offered
from probewidgets.core.parsing.prose import bare, plain
from probewidgets.core.parsing.values import same_value
from probewidgets.grading.findings import CONFLICT, Finding, Kind, Mention, Outcome, Target
from probewidgets.grading.kinds.numbers import numbers_a_step

_LETTER = (
    r"(?i:(?:option|choice|letter)s?[ _])?[*\[\"']{0,2}"
    r"(?:[(\[]([A-Za-z])[)\]]|([A-Z])(?![\w^=+/-]|['’.]\w))[*\]\"']{0,2}"
)
_LEADING = re.compile(rf"[\s$:{{]{{0,6}}(?:\\text(?:bf)?\{{)?{_LETTER}")
_AND = re.compile(r"[.)*]{0,2}(?:,? (?:and|&) |, ?|\n)")
_IN_WORKING = re.compile(
    r"(?<![\w)])(\([A-Z]\))|\b(?i:option|choice|letter|choose|pick|select|with)[ _]"
    r"\*{0,2}([A-Z])\b(?!['’])|\*\*\(?([A-Z])[.):*]"
    r"|(?:\bis|\bbe|['’]s|^|\bso) ?([A-Z])(?:\)|\.?$|\.\s|,)",
    re.M,
)
# After these words, "A" and "I" are letters. After any other, they are words themselves.
_PROSE = r" (?!(?:is|because|and|or|since|as|given|due|based|for|which|seems|looks|fits)\b)[a-z\d]"
_IN_BRIEF = re.compile(
    rf"(?<![a-zA-Z\d\\^°._])(?<!\w['’])(?<!\d )(?<![-+=] )(?![AI]{_PROSE})"
    r"([A-Z])(?![a-zA-Z\d_^=+(\[{]| [=+]|['’.]\w)|(?<=[Oo]ption )([b-z]|a$)\b"
)
_BRIEF = 200
"""In a text up to this long, a lone capital is an option. In working, it may be a variable."""


def read(target: Target) -> Kind | None:
    """For a reference that names options: by letter, by text, or by an index from 0."""
    lettered = offered(target.question)
    options = lettered or dict(zip(ascii_uppercase, target.choices, strict=False))
    if not options:
        return None
    reference = target.reference
    letters, _ = _leading(reference.upper() if len(reference) == 1 else reference)
    is_label = lettered and len(reference) == 1 and letters and letters <= options.keys()
    if not is_label and (by_text := _named(options, reference)):
        return Choice(target, options, frozenset(by_text), several=False)
    if not letters and target.choices and re.fullmatch(r"\d\d?", reference):
        letters = set(ascii_uppercase[int(reference) : int(reference) + 1])
    if not letters or not letters <= options.keys():
        return None
    texts = {options[letter] for letter in letters} - {""} if len(letters) == 1 else set()
    twins = {letter for letter, text in options.items() if text in texts}
    return Choice(target, options, frozenset(letters | twins), several=len(letters) > 1)


def _named(options: dict[str, str], text: str) -> set[str]:
    """The options that the whole text is. The same spelling outranks the same value."""
    alike = {k: option for k, option in options.items() if len(text) < 2 * len(option) + 40}
    spelled = {letter for letter, option in alike.items() if bare(option) == text}
    alike = {} if _LEADING.fullmatch(text) else alike  # A letter has no value.
    return spelled or {letter for letter, option in alike.items() if same_value(option, text)}


def _leading(text: str) -> tuple[set[str], int]:
    """The letters that a text starts with, and where they end."""
    if re.fullmatch("[A-Z]{2,9}", text):
        return set(text), len(text)
    letters, start, end = set(), 0, 0
    while (match := _LEADING.match(text, start)) and not re.match(_PROSE, text[match.end() :][:12]):
        letters.add((match[1] or match[2]).upper())
        end = match.end()
        if not (joint := _AND.match(text, end)):
            break
        start = joint.end()
    return letters, end


@dataclass(frozen=True)
class Choice(Kind):
    name = "multiple choice"
    options: dict[str, str]
    right: frozenset[str]
    several: bool

    def whole(self, text: str) -> Finding | None:
        letters, end = _leading(text.upper() if re.fullmatch(r"[a-z][.)]?", text) else text)
        letters = letters if letters <= self.options.keys() else set()
        is_label = letters and (len(text) == 1 or text.startswith("("))
        if not is_label and (named := _named(self.options, text)):
            return Finding(self._compare({min(named & self.right or named)}), text)
        rest = plain(text[end : end + 1_000])
        if not letters or not rest.strip():
            return Finding(self._compare(letters), text) if letters else None
        if described := {k for k, option in self.options.items() if rest == plain(option)}:
            if self._compare(letters) not in {self._compare({letter}) for letter in described}:
                return Finding("unsure", text, "The letter and the text name different options")
            return Finding(self._compare(letters), text[:end].strip(" \n*$:\"'{"))
        return None

    def mentions(self, text: str) -> list[Mention]:
        found: list[tuple[int, int, set[str]]] = []
        for start, end, letter in self._spans(text):
            if found and start < found[-1][1]:
                continue
            is_its_text = found and letter in found[-1][2] and start - found[-1][1] < 6
            if is_its_text or (
                found and self.several and _AND.fullmatch(text, found[-1][1], start)
            ):
                found[-1] = (found[-1][0], end, found[-1][2] | {letter})
            else:
                found.append((start, end, {letter}))
        mentions = [Mention(a, b, frozenset(each), self._compare(each)) for a, b, each in found]
        if self.several and len(found) > 1:  # Prose may name the right options one at a time.
            return [m._replace(outcome="unsure") if m.outcome == "wrong" else m for m in mentions]
        return mentions

    def otherwise(self, text: str) -> Finding | None:
        return Finding("unsure", text, CONFLICT) if self.several else None

    def given(self) -> Counter[Hashable]:
        return Counter(frozenset(letter) for letter in self.options)

    def _compare(self, letters: set[str]) -> Outcome:
        if letters == self.right or (letters <= self.right and not self.several):
            return "correct"
        return "unsure" if letters & self.right and not self.several else "wrong"

    def _spans(self, text: str) -> list[tuple[int, int, str]]:
        """Where options are named. At one place the longest comes first, and then a right one."""
        patterns = (_IN_WORKING, _IN_BRIEF) if len(text) <= _BRIEF else (_IN_WORKING,)
        marks = ((m, m.lastindex or 0) for pattern in patterns for m in pattern.finditer(text))
        spans = [(*m.span(group), m[group].strip("()").upper()) for m, group in marks]
        lowered = text.lower() if len(text.lower()) == len(text) else text
        for letter, option in self.options.items():
            if number := as_amount(option):
                alike = (n for n in amounts_in(text) if n.value == number.value)
                spans += [(n.start, n.end, letter) for n in alike if not numbers_a_step(text, n)]
            elif len(wording := bare(option).lower()) > 1 and wording in lowered:
                pattern = rf"(?<![a-z\d]){re.escape(wording)}(?![a-z\d])"
                spans += [(*match.span(), letter) for match in re.finditer(pattern, lowered)]
        known = (span for span in spans if span[2] in self.options)
        return sorted(known, key=lambda span: (span[0], -span[1], span[2] not in self.right))
