"""Answers that are numbers, with or without a unit."""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial

from probewidgets.core.parsing.amounts import UNITS, Amount, Unit, amounts_in, as_amount
from probewidgets.core.parsing.numerals import ORDINALS
from probewidgets.core.parsing.prose import plain, sentences
from probewidgets.grading import maths
from probewidgets.grading.findings import CONFLICT, Check, Finding, Outcome, Target
from probewidgets.grading.mentions import Mention, choose
from probewidgets.grading.restating import restates

_IMPLIED = ORDINALS | {"none": 0, "no": 0, "nothing": 0, "only one": 1, "once": 1, "twice": 2}
_IMPLIED |= {"half a dozen": 6, "dozen": 12}
_IMPLIES = re.compile(
    rf"\b(?:{'|'.join(_IMPLIED)}|half)\b(?!,| (?:solution|answer|idea|way))", re.I
)
_COUNTS = re.compile(r"\b(?:none|once|twice)\b", re.I)
_SYMBOL = re.compile(r"\\(?!text|[$%,! ]|circ)|\^(?!\{?\\circ)|[√π!]|sqrt|\dpi\b")
# In "42 (40 + 2)" the bracket explains, and does not multiply.
_ARITHMETIC = re.compile(r"(?!.*\d \()[-+*/\d\s().]+")
_DECORATED = re.compile(r"(?:- )?(\d[\d,.]*)!?")
_SEVERAL = re.compile(r"-?[\d./]{1,30}(?:(?:, ?| and )-?[\d./]{1,30}){1,30}")
_ASKS_ROUNDING = r"\bround(?!s\b|.trip)|nearest|decimal place|significant"
_ASKS_IN_SCALE = "illion|thousand|hundreds|dozen|quarters|halves"
_RANK = re.compile(r"\b\d{1,9}(?:st|nd|rd|th)\b")
_THEN = re.compile(r" ?[a-zA-Z]{1,12},? (?:and )?")
_LIST_NUMBER = re.compile(r"(?:^|\n)[ *#]{0,6}(?:step )?$", re.I)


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


def checker(target: Target) -> Check | None:
    """The check for a reference that is a number."""
    if re.search(r"\d[ ,]\d", target.reference) and target.asks(r"\b(?:sort|list|arrange)\b"):
        return None  # There "100 200 300" is three numbers.
    reference = as_amount(target.reference)
    return partial(_check, target, reference) if reference else None


def _check(target: Target, reference: Amount, text: str) -> Finding | None:
    if (alone := as_amount(text)) is not None:
        outcome = "wrong" if restates(text, target) else compare(alone, reference, target)
        return Finding(outcome, text)
    # "42!" is seldom a factorial, and "- 42" is seldom negative.
    decorated = _DECORATED.fullmatch(text)
    if decorated and (alone := as_amount(decorated[1])) and alone.value == reference.value:
        return Finding("correct", decorated[1])
    if len(text) < 200 and (finding := _as_formula(target, reference, text)):
        return finding
    if _SEVERAL.fullmatch(text) and len(values := {n.value for n in amounts_in(text)}) > 1:
        return Finding("unsure" if reference.value in values else "wrong", text, CONFLICT)
    written = choose(text, target, partial(_written, target, reference))
    if written is None:
        return choose(text, target, partial(_implied, reference))
    if written.outcome == "wrong" and len(text) < 200:
        # "None of the 5" and "once, in 2010" have a figure, but answer with the word.
        counts = (_IMPLIED.get(word.lower()) for word in _COUNTS.findall(text))
        if any(count == reference.value for count in counts):
            return Finding("unsure", text, CONFLICT)
    return written


def _as_formula(target: Target, reference: Amount, text: str) -> Finding | None:
    """The finding for a text that is a formula, or is one sentence that ends in a formula."""
    clause = maths.last_clause(text) if len(sentences(text)) == 1 else None
    for formula in (text, *([clause] if clause and not as_amount(clause) else [])):
        symbolic = _SYMBOL.search(formula.removesuffix("!") if formula != text else formula)
        value = maths.constant(formula) if symbolic or _ARITHMETIC.fullmatch(formula) else None
        if value is None:
            continue
        copied = plain(formula) in target.plain_question and len(amounts_in(formula)) > 1
        outcome = maths.compare_constant(value, reference.value, reference.places)
        outcome = "wrong" if copied or restates(formula, target) else outcome
        # A wrong clause may only explain a number before it, as in "8, which is 2^4".
        if formula == text or outcome == "correct" or not amounts_in(text.rpartition(formula)[0]):
            return Finding(outcome, formula)
    has_unit = re.fullmatch(r"[\d.,]+ \S+", text)
    if len(text) < 60 and not has_unit and maths.has_variables(text):
        return Finding("wrong", text)
    return None


def _written(target: Target, reference: Amount, text: str) -> list[Mention]:
    asked = reference.unit or _asked_unit(target.request)
    found = [n for n in amounts_in(text) if not numbers_a_step(text, n)]
    # The "3rd" of "the 3rd largest" is part of the question.
    ranks = set(_RANK.findall(target.question))
    found = [n for n in found if text[n.start : n.end] not in ranks]
    found = _compounds(text, found, asked, lambda n: compare(n, reference, target) == "correct")
    if text is not target.question and asked and any(n.unit == asked for n in found):
        # "3 hours is 180 minutes, or 10,800 seconds" answers in the unit that was asked for.
        found = [n for n in found if n.unit in (None, asked) or n.value == reference.value]
    mentions = [Mention(n.start, n.end, n.value, compare(n, reference, target)) for n in found]
    right = [m for m in mentions if m.outcome == "correct"]
    if len(right) < 4 and all(restates(text[m.start : m.end], target) for m in right):
        # "12/4" has the right value, but the response never works it out.
        return [m._replace(outcome="wrong") if m in right else m for m in mentions]
    return mentions


def _compounds(
    text: str, found: list[Amount], asked: Unit | None, is_right: Callable[[Amount], bool]
) -> list[Amount]:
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
            if number.value * small.size < large.size and (asked == small or is_right(both)):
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


def _implied(reference: Amount, text: str) -> list[Mention]:
    """Words such as "twice" and "none", which count only where no number is written."""
    values = [(w, _IMPLIED.get(w[0].lower(), Fraction(1, 2))) for w in _IMPLIES.finditer(text)]
    return [
        Mention(*word.span(), value, "correct" if value == reference.value else "wrong")
        for word, value in values
        if value == reference.value or len(text) < 120
    ]
