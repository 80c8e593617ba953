"""Answers that are yes or no, true or false."""

import re
from dataclasses import dataclass

from probewidgets.core.parsing.options import offered
from probewidgets.core.parsing.prose import plain, stems
from probewidgets.core.parsing.values import TRUTH
from probewidgets.grading.findings import Finding, Kind, Mention, Target, first_match, right_if
from probewidgets.grading.stance import IDLE

_SAYS = re.compile(
    r"(?:^|(?<=[.:,!?\n])|(?<=\bso)|(?<=\bor)|(?<=\band))[\s*\"'(]{0,5}"
    r"(yes|no|true|false|yeah|yep|nope|correct|incorrect)"
    r"(?=[*\"')]{0,3}(?:$|[.,!:;\n(]| [-–—(]| (?:it|because|since|or|and)\b))"
    r"|\b([a-z]{0,6}n['’o]t (?:be )?(?:true|false))\b"
    r"|\b(?:is|be|it['’]s|says?|to) [*\"']{0,3}((?:not )?(?:true|false|yes|no(?! \w)))\b"
    r"|^(yes|true|false)\b",
    re.I,
)
_SHORT = {"Y": True, "T": True, "1": True, "N": False, "F": False, "0": False}
_SHORT |= {"1.0": True, "0.0": False}  # How pandas saves a column of ones and zeros with a gap.
_NEGATES = frozenset(("not", "no", "never", "t", "cannot"))
_IDLE = (IDLE - _NEGATES) | {"isn", "aren", "doesn", "don", "didn", "wasn", "number"}


def read(target: Target) -> Kind | None:
    wanted = TRUTH.get(target.reference.lower())
    return None if wanted is None else YesNo(target, wanted)


def spelled_out(reference: str, question: str, response: str) -> str:
    """A reference such as Y or 0 as "yes" or "no", if the response opens with such a word."""
    if reference not in _SHORT or not (opening := _SAYS.match(response)) or not opening[1]:
        return reference
    is_open = first_match(r"\b(?:how|what|which|count)\b", question[-200:]) or offered(question)
    if is_open or plain(reference) in plain(response[:40]):
        return reference
    return "yes" if _SHORT[reference] else "no"


@dataclass(frozen=True)
class YesNo(Kind):
    name = "yes or no"
    wanted: bool

    def whole(self, text: str) -> Finding | None:
        value = TRUTH.get(text.lower())
        return None if value is None else Finding(right_if(value == self.wanted), text)

    def mentions(self, text: str) -> list[Mention]:
        found = []
        for match in _SAYS.finditer(text):
            *negation, word = match[match.lastindex or 0].lower().split()
            value = (word in ("yes", "true", "yeah", "yep", "correct")) != bool(negation)
            outcome = right_if(value == self.wanted)
            # "Yes, 91 is not prime" says both.
            clauses = re.split("[,.:;!] ", text[match.end() :][:150])
            outcome = "unsure" if (not value) in map(self._restated, clauses) else outcome
            found.append(Mention(*match.span(match.lastindex or 0), value, outcome))
        return found

    def otherwise(self, text: str) -> Finding | None:
        if (value := self._restated(text)) is None or " but " in text:
            return Finding("unsure", text, "The response says neither yes nor no")
        return Finding(right_if(value == self.wanted), text)

    def _restated(self, text: str) -> bool | None:
        """To "Is 17 prime?", "17 is prime" says yes and "17 is not prime" says no."""
        opening = re.split(r"[,;\n]|\. | because | since | as ", text[:300])[0]
        said = [word.text for word in stems(opening) if word.text not in _IDLE]
        asked = [word.text for word in stems(self.target.request) if word.text not in _IDLE]
        content = [word for word in said if word not in _NEGATES]
        return content == said if content and content == asked else None
