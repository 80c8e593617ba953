"""Answers that are lists: all of the items, no other, and in order when order is asked for."""

import re
from dataclasses import dataclass
from functools import cached_property

from probewidgets.core.parsing.amounts import as_amount
from probewidgets.core.parsing.labels import ASKS_ORDER
from probewidgets.core.parsing.literals import items, literal
from probewidgets.core.parsing.prose import plain, stem, stems
from probewidgets.grading.findings import Finding, Kind, Mention, Outcome, Target
from probewidgets.grading.kinds import formulas, literals
from probewidgets.grading.stance import IDLE

MAX_ITEMS = 1_000

_NUMBER = r"(?<![\w.])(?:[-−±]|\\pm )?(?:\d{1,3}(?:,\d{3}){1,9}(?!,?\d)|\d{1,99})(?:[./]\d{1,99})?"
_JOIN = re.compile(
    r"""["'”’*`$]{0,3}(?:(?P<mark>,? (?:and then|and|then|followed by|or|plus|as well as)|[,;\n]"""
    r"""| ?(?:[<>→&]|->)(?! ?[a-z] ?=))\s{0,9}(?:and |also |an? |the )?| {1,9})["'“‘*`$]{0,3}"""
    r"""(?:[a-z](?:_\d)? ?= ?)?"""
)
_BULLET = re.compile(r"^ {0,8}(?:\d{1,3}[.)]|[-*•]) ", re.M)
_GOES_ON = re.compile(r".{0,30}\b(?:too|also|as well)\b|,? and [^.]{1,20}\.?$", re.I)
_HINTS_AT_ORDER = r"\b(?:from|steps|stages|(?<!any )order|top|put|place|begin|start|by \w+\W*$)\b"
_ASKS_ANY_ORDER = r"any order|\b(?:roots|solutions|solve|factors|divisors|all|which|name|list)\b"


def read(target: Target) -> Kind | None:
    wanted, is_sorted = items(target.reference), target.asks(ASKS_ORDER)
    if len(wanted) == 1 and is_sorted:
        given = all(plain(word) in target.plain_question for word in wanted[0].split())
        wanted = wanted[0].split() if given else wanted
    if not 1 < len(wanted) <= MAX_ITEMS or not all(wanted):
        return None
    numeric = all(re.fullmatch(_NUMBER, item) for item in wanted)
    if not numeric and formulas.is_maths(target.reference):
        return None
    # "Lyon, France" is a place, and long items are parts of a description.
    is_plain = len(wanted) > 2 or target.reference.islower()
    is_plain = is_plain and all(item.count(" ") < 3 for item in wanted) and not target.asks("where")
    if numeric or is_plain or is_sorted or target.exact or literal(target.reference):
        return List(target, tuple(wanted), numeric)
    return None


@dataclass(frozen=True)
class List(Kind):
    name = "lists"
    wanted: tuple[str, ...]
    numeric: bool

    def whole(self, text: str) -> Finding | None:
        wanted, value = literal(self.target.reference), literal(text)
        if wanted and value is not None:
            if (outcome := literals.compare(value, wanted, self.target)) != "wrong":
                return Finding(outcome, text)
            if self.target.asks(literals.ASKS_OUTPUT):
                return Finding("wrong", text)
        if self.numeric and not value and formulas.is_maths(text) and "=" not in text:
            return formulas.Formula(self.target).whole(text)
        value = sorted(value, key=str) if isinstance(value, set) else value
        said = [str(item) for item in value] if value else text.replace(",", " ").split()
        keys = [self._key(item) for item in said]
        # The question's own words, in some order, are a list even if "the" or "and" is one.
        is_shuffle = len(said) > 1 and all(plain(w) in self.target.plain_question for w in said)
        is_shuffle = is_shuffle and " " not in "".join(self.wanted) and "and" not in said
        is_all = sorted(keys) == sorted(self._keys)
        if value or is_all or (is_shuffle and self.target.asks(ASKS_ORDER)):
            return Finding(self._compare(keys), text)
        return None

    def mentions(self, text: str) -> list[Mention]:
        runs = self._runs(_BULLET.sub(lambda m: " " * len(m[0]), text) if "\n" in text else text)
        longest = max((len(keys) for *_, keys in runs), default=0)
        # Items that are scattered over several sentences may still be the whole list.
        scattered = len(runs) > 1 and {k for *_, keys in runs for k in keys} >= set(self._keys)
        found = []
        for start, end, keys in runs:
            outcome = self._compare(keys)
            if outcome == "wrong" and len(text) - (end - start) > 8 and not self.numeric:
                known = [key for key in keys if key in self._keys]
                is_unclear = self._compare(known) == "correct" or len(keys) > len(known) > 1
                outcome = "unsure" if is_unclear else outcome
            goes_on = _GOES_ON.match(text, end)
            if (scattered and longest < len(self.wanted)) or (goes_on and outcome == "correct"):
                outcome = "unsure"
            if len(keys) >= min(longest, len(self.wanted), 3):
                found.append(Mention(start, end, tuple(keys), outcome))
        return found

    def otherwise(self, text: str) -> Finding | None:
        return None if self.numeric else Finding("wrong", text)

    def _runs(self, text: str) -> list[tuple[int, int, list[str]]]:
        """Each stretch of items with only separators between them."""
        known = "|".join(map(re.escape, sorted(self.wanted, key=len, reverse=True)))
        pattern = _NUMBER if self.numeric else rf"(?<!\w)(?:{known})s?(?!\w)|\w[\w'’-]{{0,40}}"
        spaced = "," not in self.target.reference or not re.search(r"[,;\n]| and ", text)
        runs: list[tuple[int, int, list[str]]] = []
        for item in re.finditer(pattern, text, re.I):
            keys = [self._key(sign + item[0].lstrip("±\\pm ")) for sign in "- "]
            keys = keys if self.numeric and item[0][0] in "±\\" else [self._key(item[0])]
            if not self.numeric and keys[0] not in self._keys and stem(item[0]) in IDLE:
                continue
            join = _JOIN.fullmatch(text, runs[-1][1], item.start()) if runs else None
            both_known = runs and {runs[-1][2][-1], keys[0]} <= set(self._keys)
            if join and (join["mark"] or self.numeric or spaced or both_known):
                start, _, earlier = runs.pop()
                runs.append((start, item.end(), earlier + keys))
            else:
                runs.append((*item.span(), keys))
        return [run for run in runs if self.numeric or not set(run[2]).isdisjoint(self._keys)]

    def _compare(self, keys: list[str]) -> Outcome:
        if keys == self._keys:
            return "correct"
        if sorted(keys) != sorted(self._keys) or self.target.asks(ASKS_ORDER):
            return "wrong"
        if self.target.reference[0] == "(" or self.target.asks(r"\b(?:next|first|last)\b"):
            return "wrong" if self.numeric else "unsure"
        if self.target.asks(_ASKS_ANY_ORDER) or not (self.numeric or self.target.exact):
            return "unsure" if self.target.asks(_HINTS_AT_ORDER) else "correct"
        return "wrong" if self.target.reference[0] == "[" else self.target.near_miss

    @cached_property
    def _keys(self) -> list[str]:
        return [self._key(item) for item in self.wanted]

    def _key(self, item: str) -> str:
        if self.numeric:
            return str(number.value) if (number := as_amount(item.strip())) else item
        if self.target.exact or self.target.asks(ASKS_ORDER):
            return plain(item).strip()
        return " ".join(word.text for word in stems(item))
