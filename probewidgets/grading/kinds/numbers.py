"""Answers that are numbers, with or without a unit."""

import re
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from probewidgets.core.parsing.amounts import UNITS, Amount, Unit, amounts_in, as_amount
from probewidgets.core.parsing.arithmetic import calculate
from probewidgets.core.parsing.languages import ENGLISH
from probewidgets.core.parsing.literals import literal
from probewidgets.core.parsing.numerals import ORDINALS, figures_in
from probewidgets.core.parsing.prose import stem, stems
from probewidgets.grading.findings import (
    Finding,
    Kind,
    Mention,
    Outcome,
    Target,
    first_match,
    right_if,
)
from probewidgets.grading.kinds import formulas, literals
from probewidgets.grading.stance import IDLE, is_bound, is_new, other_words

_IMPLIED: dict[str, Fraction | int] = {**ORDINALS, "none": 0, "no": 0, "nothing": 0, "only one": 1}
_IMPLIED |= {"once": 1, "twice": 2, "half a dozen": 6, "dozen": 12, "half": Fraction(1, 2)}
_IMPLIES = re.compile(
    rf"\b(?:{'|'.join(_IMPLIED)})\b(?![,.] | (?:solution|answer|idea|way|information|relevant))",
    re.I,
)
_SYMBOL = re.compile(
    r"\\(?!text|[$%,! ]|circ)|(?<![a-z])\^(?!\{?\\circ)|[√π]|\d!|sqrt|\dpi\b"
    r"|\b[a-z] ?[-+] ?\d|^\d+[xyn]$"
)
_FORMULA = re.compile(r"(?:=|\bis|\bare|:) ?([^=:\n]{1,200}?)\.?$")
_ASKS_ROUNDING = r"\bround(?!s\b|.trip)|nearest|decimal place|significant"
_ASKS_IN_SCALE = "illion|thousand|hundreds|dozen|quarters|halves"
_ASKS_QUOTIENT = r"\bdivide|quotient|÷|\\div|decimal|(?:what is|calculate|compute) [\d.]{1,40} ?/"
_DOWNWARD = r"\b(?:los[st]|below|decreas|drop|f[ae]ll|down|deficit|debt|owes?\b|less|lower)"
_LAST_WORD = re.compile(r" ?(?:degrees |[a-z]{1,9}/)?([a-zA-Z]{1,20})\.?$")
_CITATION = re.compile(
    r"(?<!\bis )(?<![:=] )(?<!^)\[\^?\d\d?(?:, ?\d\d?){0,5}\]"
    r"|\b(?:passage|source|document|context|excerpt) #?\d\d?\b",
    re.I,
)
_THEN = re.compile(r" ?[a-zA-Z]{1,12},? (?:and )?")
_LIST_NUMBER = re.compile(r"(?:^|\n)[ *#]{0,6}(?:step )?$", re.I)


def read(target: Target) -> Kind | None:
    if re.search(r"\d[ ,]\d", target.reference) and target.asks(r"\b(?:sort|list|arrange)\b"):
        return None  # There "100 200 300" is three numbers.
    reference = as_amount(target.reference)
    return Number(target, reference) if reference else None


@dataclass(frozen=True)
class Number(Kind):
    name = "numbers"
    wanted: Amount

    def whole(self, text: str) -> Finding | None:
        if len(text) > 2_000:
            return None
        if text.isdigit() and self.target.reference.isdigit() and (count := as_amount(text)):
            return Finding(right_if(count.value == self.wanted.value), text)
        if literal(text) is not None and self.target.asks(literals.ASKS_OUTPUT):
            return Finding("wrong", text)
        # "42!" is seldom a factorial, and "- 42" is seldom negative.
        undecorated = as_amount(text.removeprefix("- ").removesuffix("!"))
        if undecorated and undecorated.value == self.wanted.value and not self._restates(text):
            outcome = compare(undecorated, self.wanted, self.target)
            is_other = outcome == "correct" and self._counts_another(text, undecorated)
            return Finding("unsure" if is_other else outcome, text)
        amount = as_amount(text)
        if not amount and (worked := calculate(text.replace("×", "*").replace("÷", "/"))):
            amount = Amount(0, len(text), worked.value)
        if amount:
            outcome = compare(amount, self.wanted, self.target)
            return Finding("wrong" if self._restates(text) else outcome, text)
        if len(text) < 200 and _SYMBOL.search(text) and not re.search(r"=.*=|, which", text):
            finding = formulas.Formula(Target(str(self.wanted.value))).whole(text)
            return Finding("wrong", text) if finding and self._restates(text) else finding
        return None

    def mentions(self, text: str) -> list[Mention]:
        asked = self.wanted.unit or _asked_unit(self.target.request)
        found = [n for n in amounts_in(text) if not numbers_a_step(text, n)]
        if found[1:] and len(text) < 600:  # In long working, brackets hold lists and indexes.
            cited = {at for mark in _CITATION.finditer(text) for at in range(*mark.span())}
            found = [n for n in found if n.start not in cited] or found
        # The "3rd" of "the 3rd largest" is part of the question.
        ranks = (n for n in found if text[n.end - 2 : n.end] in ("st", "nd", "rd", "th"))
        echoed = {n for n in ranks if text[n.start : n.end] in self.target.question}
        found = self._joined(text, [n for n in found if n not in echoed], asked)
        if text is not self.target.question and asked and any(n.unit == asked for n in found):
            # "3 hours is 180 minutes, or 10,800 seconds" answers in the unit that was asked for.
            found = [n for n in found if n.unit in (None, asked) or n.value == self.wanted.value]
        mentions = [Mention(n.start, n.end, n.value, self._in_prose(text, n)) for n in found]
        closing = _FORMULA.search(text) if len(text) < 200 else None
        if closing and text is not self.target.question and not as_amount(closing[1]):
            formula = self.whole(closing[1])
            # A wrong formula may only explain a number before it, as in "8, which is 2^4".
            if formula and (formula.outcome == "correct" or ", which" not in text):
                mentions = [m for m in mentions if m.end <= closing.start(1)]
                mentions.append(Mention(*closing.span(1), closing[1], formula.outcome))
        # Words such as "twice" count where no number is written, or else cast doubt on it.
        for word in _IMPLIES.finditer(text) if len(text) < 200 or not mentions else ():
            value = _IMPLIED.get(word[0].lower())
            if value == self.wanted.value and (not found or word[0].lower() not in ORDINALS):
                is_clear = not found and self._is_meant(text, *word.span())
                mentions.append(Mention(*word.span(), value, "correct" if is_clear else "unsure"))
            elif not found and len(text) < 120:
                mentions.append(Mention(*word.span(), value, "wrong"))
        return sorted(mentions, key=lambda mention: mention.start)

    def otherwise(self, text: str) -> Finding | None:
        language = self.target.language or ENGLISH
        if language is not ENGLISH and language.has_numeral(text):
            return Finding("unsure", text, "The rules read number words only in English")
        is_glued = len(text) < 60 and re.search(rf"[A-Z]{re.escape(self.target.reference)}\b", text)
        return Finding("unsure", text) if is_glued else None

    def _in_prose(self, text: str, number: Amount) -> Outcome:
        """The outcome for one number in a longer text, where the words around it count too."""
        outcome = compare(number, self.wanted, self.target)
        if outcome != "correct":
            # "A loss of 200" has its sign in a word.
            is_unsigned = number.value == -self.wanted.value > 0 and first_match(_DOWNWARD, text)
            return "unsure" if is_unsigned else outcome
        if number.value < 3 and text[number.start].isalpha():
            return "correct" if self._is_meant(text, number.start, number.end) else "unsure"
        if is_bound(text, *number[:2], self.target) or self._counts_another(text, number):
            return "unsure"
        return right_if(not self._restates(text[number.start : number.end]))

    def _counts_another(self, text: str, number: Amount) -> bool:
        """Whether it counts another thing than the reference does: "12 pears" for "12 apples"."""
        own = self.target.reference[self.wanted.end :]
        if (number.unit and self.wanted.unit) or not (own or self.wanted.unit):
            return False
        unit = _LAST_WORD.match(text, number.end)
        return (
            unit is not None
            and is_new(stem(unit[1]), self.target)
            and not any(stem(unit[1]) == word.text for word in stems(own))
        )

    def _is_meant(self, text: str, start: int, end: int) -> bool:
        """Whether a word such as "one" or "no" counts what was asked about, and is no idiom."""
        around = {word.text for word in other_words(text, start, end, self.target)}
        has_topic = len(self.target.asked - IDLE) > 2 or len(around) > 1
        return not (around and has_topic and around.isdisjoint(self.target.asked))

    def _restates(self, text: str) -> bool:
        """Whether an expression is only the question's own numbers, as "30 + 12" may be."""
        operands = Counter(figures_in(text) if len(text) < 200 else ())
        if operands.total() < 2:
            return False
        if len(found := amounts_in(text)) == 1:
            # "3/8" is a result for "3 of the 8 are red", unless dividing is the task.
            is_task = found[0].value.denominator == 1 or self.target.asks(_ASKS_QUOTIENT)
            fractions = [re.search("[/⁄]|frac", each) for each in (text, self.target.reference)]
            if not is_task or not fractions[0] or fractions[1]:
                return False
        given = Counter(abs(amount.value) for amount in amounts_in(self.target.question))
        return operands <= given | Counter(figures_in(self.target.question))

    def _joined(self, text: str, found: list[Amount], asked: Unit | None) -> list[Amount]:
        """Join "1 hour and 40 minutes" into 100 minutes, where that is the unit or the answer."""
        joined = found[:1]
        for number in found[1:]:
            last = joined[-1]
            between = text[last.end : number.start]
            large, small = (last.unit, number.unit) if _THEN.fullmatch(between) else (None, None)
            if between == ":" and asked and asked.measures == "time":
                large, small = UNITS["hour"], UNITS["minute"]
            elif between == ":" and not number.value:
                continue  # 2:00 is 2 o'clock.
            if large and small and large.measures == small.measures and large.size > small.size:
                value = last.value * large.size / small.size + number.value
                both = Amount(last.start, number.end, value, number.places, small)
                is_wanted = asked == small or compare(both, self.wanted, self.target) == "correct"
                if number.value * small.size < large.size and is_wanted:
                    joined[-1] = both
                    continue
            joined.append(number)
        return joined


def numbers_a_step(text: str, number: Amount) -> bool:
    """Whether it is the 2 of "Step 2:", or of a numbered list."""
    return (
        text[number.end : number.end + 2] in (". ", ") ", ": ")
        and number.value in (range(1, 30) if number.start else (1,))
        and _LIST_NUMBER.search(text[max(number.start - 13, 0) : number.start]) is not None
        and "\n" in text
    )


def compare(answer: Amount, reference: Amount, target: Target) -> Outcome:
    """Compare by value, converting units where both sides have one."""
    value, places, wanted = answer.value, answer.places, reference.value
    asked = _asked_unit(target.request)
    if answer.unit and reference.unit:
        if answer.unit.measures != reference.unit.measures:
            return "wrong"
        value = value * answer.unit.size / reference.unit.size
        if value != wanted and answer.unit != reference.unit:
            return target.near_miss if abs(value - wanted) <= abs(wanted) / 200 else "wrong"
    elif answer.unit and asked and asked.measures == answer.unit.measures:
        if value * answer.unit.size / asked.size == wanted:
            # Where converting is the task, the same amount in another unit is no answer.
            restated = any(given.value == value for given in amounts_in(target.question))
            unconverted = restated or target.asks(r"\b(?:convert|express)\b")
            return "wrong" if unconverted and asked != answer.unit else "correct"
    elif _is_share(answer) != _is_share(reference):
        shift = -2 if _is_share(answer) else 2
        if abs(value * Fraction(10) ** shift - wanted) < abs(value - wanted):
            value, places = value * Fraction(10) ** shift, max(places - shift, 0)
    if value == wanted:
        return "correct"
    if answer.unit == UNITS["cent"] and value / 100 == wanted and not target.asks("cents"):
        return "correct"
    if answer.scale != 1 and value / answer.scale == wanted and target.asks(_ASKS_IN_SCALE):
        return "correct"
    if places == 3 and value * 1000 == wanted and not answer.unit and not target.exact:
        return "unsure"  # Much of the world writes 1,250 as 1.250.
    return _rounded(value, places, reference, target)


def _rounded(value: Fraction, places: int, reference: Amount, target: Target) -> Outcome:
    """The outcome for unequal values, of which one may be a rounding of the other."""
    gap = abs(value - reference.value)
    if places > 9 and gap < min(abs(reference.value), Fraction(1)) / 10**9:
        return "correct"
    if _is_long_float(reference) and places <= reference.places:
        return _against_long_float(value, places, reference, target)
    endless = 10**40 % reference.value.denominator != 0
    rounds_it = places and value and gap <= Fraction(1, 2 * 10**places)
    if target.asks(_ASKS_ROUNDING):
        return "unsure" if endless and rounds_it else "wrong"
    is_finer = places > reference.places or (not places and value.denominator > 1)
    if is_finer and reference.places and gap <= Fraction(1, 2 * 10**reference.places):
        return "correct" if reference.places > 1 and not target.exact else target.near_miss
    if rounds_it:
        return ("correct" if places > 2 else "unsure") if endless else target.near_miss
    cut_short = endless and places > 1 and 0 < value / reference.value < 1  # 0.666 for 2/3
    return "unsure" if cut_short and gap < Fraction(1, 10**places) else "wrong"


def _is_long_float(number: Amount) -> bool:
    """Whether it has so many digits that it stands for a value whose decimals never end."""
    if number.places < 4:
        return False
    digits = len(str(int(abs(number.value) * 10**1_100)).rstrip("0"))
    # A large float spends most of its 15 digits before the point.
    return digits >= (10 if number.places >= 10 else 14)


def _against_long_float(value: Fraction, places: int, reference: Amount, target: Target) -> Outcome:
    """Even a solver's float is a rounding, so a shorter rounding of it is no failure."""
    gap, size = abs(value - reference.value), abs(reference.value)
    last_place = Fraction(1, 10**reference.places)
    if gap <= min(max(last_place / 2, size / 10**15), size / 10**9):
        return "correct"
    if not places or not value or gap > Fraction(1, 2 * 10**places):
        return "wrong"
    if target.asks(_ASKS_ROUNDING):
        asks_for_all = any(n.value == reference.places for n in amounts_in(target.request))
        return "wrong" if asks_for_all else "unsure"
    return "correct" if places > 2 and gap <= size / 100 else "unsure"


def _is_share(number: Amount) -> bool:
    return number.unit == UNITS["%"]


@lru_cache(maxsize=8)
def _asked_unit(request: str) -> Unit | None:
    named = re.findall(r"\b(?:how many|in|into|to) ([a-z]{1,12})\b", request.lower())
    return next((UNITS[name] for name in named if name in UNITS), None)
