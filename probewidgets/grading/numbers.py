"""Answers that are numbers, with or without a unit."""

import re
from fractions import Fraction
from functools import partial

from probewidgets.amounts import ORDINALS, UNITS, Amount, Unit, amounts_in
from probewidgets.grading import maths
from probewidgets.grading.findings import CONFLICT, Check, Finding, Outcome, Target
from probewidgets.grading.mentions import Mention, choose
from probewidgets.grading.prose import plain
from probewidgets.grading.restating import restates

_BEFORE = re.compile(r"(?:[a-z] ?= ?|about |approximately |around |~)?", re.I)
_AFTER = re.compile(
    r" ?(?:°[CF]?|\^\{?\\circ\}?|[¢€]|\\text\{[ a-z]{1,20}\})?| ?([a-zA-Z/]{1,12})[²³]?"
)
_IMPLIED = {"none": 0, "no": 0, "nothing": 0, "once": 1, "twice": 2, "dozen": 12} | ORDINALS
_IMPLIES = re.compile(
    rf"\b(?:{'|'.join(_IMPLIED)}|half)\b(?!,| (?:solution|answer|idea|way))", re.I
)
_SYMBOLIC = re.compile(
    r"\\(?!text|[$%,! ]|circ)|\^(?!\{?\\circ)|[√π!]|sqrt|\dpi\b|^[-+*/\d\s().]+$"
)
_SEVERAL = re.compile(r"-?[\d./]{1,30}(?:(?:, ?| and )-?[\d./]{1,30}){1,30}")
_ASKS_ROUNDING = r"\bround|nearest|decimal place|significant"
_RANK = re.compile(r"\b\d{1,9}(?:st|nd|rd|th)\b")
_THEN = re.compile(r" ?[a-zA-Z]{1,12},? (?:and )?")
_LIST_NUMBER = re.compile(r"(?:^|\n)[ *#]{0,6}(?:step )?$", re.I)


def whole(text: str) -> Amount | None:
    """The number that a text is, if it is nothing more than a number and perhaps a unit."""
    if len(text) > 2_000 or text.count(" ") > 24 or len(found := amounts_in(text)) != 1:
        return None
    number = found[0]
    after = _AFTER.fullmatch(text, number.end)
    if not after or not _BEFORE.fullmatch(text, 0, number.start):
        return None
    # "2x" and "3 Idiots" are not quantities.
    word = after[1]
    counts = not word or number.unit or (text[number.end] == " " and word.islower() and word[1:])
    return number if counts else None


def compare(answer: Amount, reference: Amount, target: Target) -> Outcome:
    """Compare by value, converting units where both sides have one."""
    value, wanted = answer.value, reference.value
    if answer.unit and reference.unit:
        if answer.unit.measures != reference.unit.measures:
            return "wrong"
        value = value * answer.unit.size / reference.unit.size
        if value != wanted and answer.unit != reference.unit:
            return target.near_miss if abs(value - wanted) <= abs(wanted) / 200 else "wrong"
    elif answer.unit and (asked := _asked_unit(target)) and asked.measures == answer.unit.measures:
        if value * answer.unit.size / asked.size == wanted:
            # Where converting is the task, the same amount in another unit is no answer.
            restated = any(given.value == value for given in amounts_in(target.question))
            unconverted = restated or target.asks(r"\b(?:convert|express)\b")
            return "wrong" if unconverted and asked != answer.unit else "correct"
    elif _is_share(answer) != _is_share(reference):
        as_written = value / 100 if _is_share(answer) else value * 100
        value = wanted if as_written == wanted else value
    if value == wanted:
        return "correct"
    if answer.unit == UNITS["cent"] and value / 100 == wanted and not target.asks("cents"):
        return "correct"
    if answer.scale > 1 and value / answer.scale == wanted and target.asks("illion|thousand"):
        return "correct"
    return _rounded(value, answer.places, reference, target)


def _rounded(value: Fraction, places: int, reference: Amount, target: Target) -> Outcome:
    gap = abs(value - reference.value)
    if places > 9 and gap < min(abs(reference.value), Fraction(1)) / 10**9:
        return "correct"
    if _is_long_float(reference) and places <= reference.places:
        return _against_long_float(value, places, reference, target)
    if not places or target.asks(_ASKS_ROUNDING):
        return "wrong"
    if places > reference.places > 0 and gap <= Fraction(1, 2 * 10**reference.places):
        return "correct" if reference.places > 1 and not target.exact else target.near_miss
    if gap <= Fraction(1, 2 * 10**places) and value:
        endless = 10**40 % reference.value.denominator != 0
        return ("correct" if places > 2 else "unsure") if endless else target.near_miss
    return "wrong"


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


def _asked_unit(target: Target) -> Unit | None:
    named = re.findall(r"\b(?:how many|in|into|to) ([a-z]{1,12})\b", target.request.lower())
    return next((UNITS[name] for name in named if name in UNITS), None)


def checker(target: Target) -> Check | None:
    """The check for a reference that is a number."""
    if re.search(r"\d[ ,]\d", target.reference) and target.asks(r"\b(?:sort|list|arrange)\b"):
        return None  # There "100 200 300" is three numbers.
    reference = whole(target.reference)
    return partial(_check, target, reference) if reference else None


def _check(target: Target, reference: Amount, text: str) -> Finding | None:
    if (alone := whole(text)) is not None:
        outcome = "wrong" if restates(text, target) else compare(alone, reference, target)
        return Finding(outcome, text)
    if len(text) < 200 and _SYMBOLIC.search(text) and (value := maths.constant(text)) is not None:
        copied = plain(text) in plain(target.question) and len(amounts_in(text)) > 1
        if copied or restates(text, target):
            return Finding("wrong", text)
        return Finding(maths.compare_constant(value, reference.value, reference.places), text)
    if len(text) < 60 and maths.has_variables(text):
        return Finding("wrong", text)
    if _SEVERAL.fullmatch(text) and len(values := {n.value for n in amounts_in(text)}) > 1:
        return Finding("unsure" if reference.value in values else "wrong", text, CONFLICT)
    return choose(text, target, partial(_written, target, reference)) or choose(
        text, target, partial(_implied, reference)
    )


def _written(target: Target, reference: Amount, text: str) -> list[Mention]:
    asked = reference.unit or _asked_unit(target)
    found = [n for n in amounts_in(text) if not numbers_a_step(text, n)]
    # The "3rd" of "the 3rd largest" is part of the question.
    ranks = set(_RANK.findall(target.question))
    found = _compounds(text, [n for n in found if text[n.start : n.end] not in ranks], asked)
    if text is not target.question and asked and any(n.unit == asked for n in found):
        # "3 hours is 180 minutes, or 10,800 seconds" answers in the unit that was asked for.
        found = [n for n in found if n.unit in (None, asked) or n.value == reference.value]
    mentions = [Mention(n.start, n.end, n.value, compare(n, reference, target)) for n in found]
    right = [m for m in mentions if m.outcome == "correct"]
    if len(right) < 4 and all(restates(text[m.start : m.end], target) for m in right):
        # "12/4" has the right value, but the response never works it out.
        return [m._replace(outcome="wrong") if m in right else m for m in mentions]
    return mentions


def _compounds(text: str, found: list[Amount], asked: Unit | None) -> list[Amount]:
    """Join "1 hour and 40 minutes" into 100 minutes. So too "1:40", where a time is asked for."""
    joined: list[Amount] = []
    for number in found:
        last = joined[-1] if joined else None
        between = text[last.end : number.start] if last else ""
        units = (last.unit, number.unit) if last and _THEN.fullmatch(between) else (None, None)
        if between == ":" and asked and asked.measures == "time":
            units = (UNITS["hour"], UNITS["minute"])
        elif between == ":" and not number.value:
            continue  # 2:00 is 2 o'clock.
        large, small = units
        if (
            last
            and large
            and small
            and large.measures == small.measures
            and large.size > small.size
        ):
            value = last.value * large.size / small.size + number.value
            if number.value * small.size < large.size and asked == small:
                joined[-1] = Amount(last.start, number.end, value, number.places, small)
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
