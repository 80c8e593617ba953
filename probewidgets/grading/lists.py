"""Answers that are lists, or other literals."""

import re
from functools import partial

from probewidgets.core.parsing.amounts import as_amount
from probewidgets.core.parsing.literals import items, literal, literals_in
from probewidgets.core.parsing.prose import fold, plain
from probewidgets.core.records import Json
from probewidgets.grading.equality import same_answer, same_value
from probewidgets.grading.findings import CONFLICT, Check, Finding, Outcome, Target

MAX_ITEMS = 1_000

_NUMBER = r"(?<![\w.])[-−]?(?:\d{1,3}(?:,\d{3}){1,9}(?!,?\d)|\d{1,99})(?:[./]\d{1,99})?"
_JOIN = re.compile(
    r"""["'”’*`]{0,3}(?:(?:,? (?:and then|and|then|followed by)|,|;| ?(?:[<>→]|->))\s{0,9}"""
    r"""|\s{1,9})["'“‘*`$]{0,3}"""
)
_PLUS_MINUS = re.compile(r"(?:±|\\pm) ?(\d[\d.]{0,40})")
_BULLET = re.compile(r"^ {0,8}(?:\d{1,3}[.)]|[-*•]) ", re.M)
_ORDERED = (
    r"sort|order|arrang|revers|sequence|rank|ascending|descending|alphabeti|next|first|to largest"
)
_UNORDERED = r"any order|\b(?:roots|solutions|factors|divisors|all|which)\b"


def checker(target: Target) -> Check | None:
    """The check for a reference that is a list or a literal."""
    value, wanted = literal(target.reference), items(target.reference)
    is_flat = isinstance(value, list | tuple) and wanted == [str(item) for item in value]
    if value is not None and not (is_flat and len(wanted) > 1):
        return partial(_check_literal, value)
    if not 1 < len(wanted) <= MAX_ITEMS or not all(wanted):
        return None
    numeric = all(re.fullmatch(_NUMBER, item) for item in wanted)
    question = target.plain_question
    given = all(plain(item) in question for item in wanted) and target.asks(_ORDERED)
    if numeric or is_flat or given or target.exact:
        return partial(_check_list, target, wanted, numeric)
    return None


def _check_literal(wanted: Json, text: str) -> Finding | None:
    found = [(written, same_value(value, wanted)) for written, value in literals_in(text)]
    if not found:
        alone = isinstance(wanted, list) and len(wanted) == 1 and same_answer(str(wanted[0]), text)
        return Finding("correct" if alone else "unsure", text, "No literal could be read")
    written, right = found[-1]
    if not right and any(right for _, right in found):
        return Finding("unsure", written, CONFLICT)
    return Finding("correct" if right else "wrong", written)


def _check_list(target: Target, wanted: list[str], numeric: bool, text: str) -> Finding | None:
    if same_answer(text, target.reference):
        return Finding("correct", text)
    find = partial(_runs, wanted, numeric)
    runs = find(_PLUS_MINUS.sub(r"-\1, \1", text))
    given = [run for _, run in find(target.question) if len(run) > 1]
    if len(runs) > 1 and runs[0][1] in given:
        runs = runs[1:]
    if not runs:
        return None
    keys = [_key(item, numeric) for item in wanted]
    longest = max(len(run) for _, run in runs)
    findings = [
        Finding(_compare(run, keys, target), written)
        for written, run in runs
        if len(run) >= min(longest, len(keys), 3)
    ]
    if findings[-1].outcome == "wrong" and any(f.outcome == "correct" for f in findings):
        return Finding("unsure", findings[-1].answer, CONFLICT)
    # "x = 3 or x = 2" has all the items, though not in one run.
    scattered = [key for _, run in runs for key in run]
    if longest < len(keys) and _compare(scattered, keys, target) != "wrong":
        return Finding("unsure", text)
    return findings[-1]


def _compare(run: list[str], keys: list[str], target: Target) -> Outcome:
    if run == keys:
        return "correct"
    if sorted(run) != sorted(keys) or target.asks(_ORDERED):
        return "wrong"
    if target.asks(_UNORDERED):
        return "correct"
    return "wrong" if target.reference[0] in "[(" else target.near_miss


def _key(item: str, numeric: bool) -> str:
    number = as_amount(item) if numeric else None
    return str(number.value) if number else fold(item)


def _runs(wanted: list[str], numeric: bool, text: str) -> list[tuple[str, list[str]]]:
    """Each stretch of items with only separators between them, as written and as keys."""
    known = "|".join(re.escape(item) for item in sorted(wanted, key=len, reverse=True))
    # A word that is not in the reference counts as an item only between commas.
    words = rf"(?<!\w)(?:{known})(?!\w)|(?<=, )(?!and\b|then\b)\w{{1,40}}(?=,|\.?$| and )"
    unnumbered = _BULLET.sub(lambda bullet: " " * len(bullet[0]), text) if "\n" in text else text
    runs: list[list[re.Match[str]]] = []
    for item in re.finditer(_NUMBER if numeric else words, unnumbered, re.I):
        if runs and _JOIN.fullmatch(unnumbered, runs[-1][-1].end(), item.start()):
            runs[-1].append(item)
        else:
            runs.append([item])
    return [
        (text[run[0].start() : run[-1].end()], [_key(item[0], numeric) for item in run])
        for run in runs
    ]
