"""A new number in a word problem, with the answer recomputed from its worked solution.

A solution does not say where each operand came from, nor under what conditions its steps hold. So
the change is made only where every operand has a single possible source, and nothing in the
question hints at a condition.
"""

import re
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from random import Random

from probewidgets.core.parsing.numerals import DIGITS, numbers_in, values_in
from probewidgets.core.records import Case
from probewidgets.methods.probes.changes.kinds import final_answer, is_word_problem
from probewidgets.methods.probes.changes.working import (
    Step,
    intermediate_values,
    working_of,
    written,
)

_MAX_NUMBERS = 12
_IMPLIED = {
    r"twice|double|hal[fv]|both|pair|couple|round.?trip|back|every other": "2 0.5",
    r"thrice|triple|third|yard": "3",
    r"quadruple|quarter|fourth|month|legs": "4 0.25",
    r"week": "7 5 2",
    r"dozen|year|annual|inch": "12",
    r"year|annual": "52 365",
    r"month|april|june|september|november": "30",
    r"hours? (?:a|per|in)|days?\b": "24",
    r"minute|second": "60",
    r"ounce": "16",
    r"%|percent|cent": "100 0.01",
    r"kilo|gram|lit(?:er|re)": "1000",
}
"""Constants that a solution may use unstated, by the words that imply them."""
_CONDITION = re.compile(
    r"\b(?:most|least|max\w*|minimum|limit\w*|up to|exceed\w*|whichever|cheaper|better|enough"
    r"|round(?:ed|ing)?|nearest|approximately|full|whole|complete|over|under|free|overtime|until"
    r"|unless|only|range|median|tie[ds]?|\w+est"
    r"|(?:more|less|fewer) than \$?\d+|or (?:more|less|fewer))\b",
    re.IGNORECASE,
)
_ENUMERATION = re.compile(
    r"\b(?:first|second|third|last|other|another|one|average|mean|\w+day|\d+(?:st|nd|rd|th))\b"
    r"|:|,[^.,]{1,40},? and ",
    re.IGNORECASE,
)
_FREE_BEFORE = re.compile(r"(?:^|[\s$])$")
_FREE_AFTER = re.compile(
    r"(?! ?(?:%|percent|[ap]\.?m\b|o'clock|\d))(?:[.,?]?(?:\s|$))", re.IGNORECASE
)
_TIME = "(?:second|minute|hour|day|week|month|year)"
_SPAN = re.compile(f" {_TIME}")
_SPAN_RESTATED = re.compile(rf"\bth[eo]se \w+ {_TIME}", re.IGNORECASE)
_UNIT = (
    rf"(?:{_TIME}|inch|foot|feet|yard|mile|ounce|pound|ton|\w+spoon|cup|pint|quart|gallon|cent"
    r"|dollar|\w*(?:met(?:er|re)|lit(?:er|re)|gram|byte)|[kmg]b|[kcm]m|kg|ml|oz|lb)(?:e?s)?\b"
)
_CONVERSION = re.compile(
    rf"\b(\d+) {_UNIT} (?:in|to|makes?|equals?|is|=) (?:an?|one|1|each) {_UNIT}"
    rf"|\b(?:an?|one|1|each) {_UNIT} (?:has|is|is equal to|equals|contains|=) (\d+) {_UNIT}",
    re.IGNORECASE,
)


def renumber(case: Case, rng: Random) -> Case | None:
    """Change one of the question's numbers, and redo the solution's calculations with it."""
    working = working_of(case)
    if not working or not working.complete or not is_word_problem(case) or len(case.reference) > 1:
        return None
    question, steps = case.question, working.steps
    answer = final_answer(case)
    if (
        answer.startswith("-")
        or values_in(answer) != [steps[-1].result]
        or not _uses_every_value(question, steps)
    ):
        return None
    given = values_in(question)
    implied = _implied(question)
    free = [
        (match, value)
        for match, value in numbers_in(question)
        if value not in implied and _is_free(match, value, given, steps)
    ]
    for match, old in rng.sample(free, len(free)):
        # A longer span might not fit: 9 days a week.
        for new in _replacements(old, given, bool(_SPAN.match(question, match.end())), rng):
            sources = [(value, new if value == old else value) for value in (*given, *implied)]
            redone = _redo(steps, sources)
            if redone and redone[-1].result != steps[-1].result:
                result = written(redone[-1].result)
                lines = [f"{step.expression} = {written(step.result)}" for step in redone]
                changed = replace(
                    case,
                    question=f"{question[: match.start()]}{new}{question[match.end() :]}",
                    reference=(result,),
                    evidence=f"{old} became {new}, so the solution now reads: {'; '.join(lines)}.",
                )
                return working.rewritten(changed, "\n".join([*lines, f"#### {result}"]))
    return None


def _implied(question: str) -> set[Fraction]:
    implied = {Fraction(1)}
    for words, constants in _IMPLIED.items():
        if re.search(words, question, re.IGNORECASE):
            implied.update(map(Fraction, constants.split()))
    return implied | set(_shares(question).values())


def _shares(question: str) -> dict[Fraction, Fraction]:
    """Each percentage, and its value as a share of one."""
    found = re.findall(rf"({DIGITS}) ?(?:%|percent)", question)
    return {value: value / 100 for value in values_in(" ".join(found))}


def _uses_every_value(question: str, steps: tuple[Step, ...]) -> bool:
    """Whether the steps use every given number and every earlier result.

    One that is unused was probably compared with another, and a new number could reverse that.
    """
    given = values_in(question)
    used = {operand for step in steps for operand in step.operands}
    used |= {percent for percent, share in _shares(question).items() if share in used}
    return (
        len(given) <= _MAX_NUMBERS
        and not _CONDITION.search(question)
        and all(value in used or value == 1 for value in given)
        and all(
            any(step.result in later.operands for later in steps[index + 1 :])
            for index, step in enumerate(steps[:-1])
        )
    )


def _is_free(
    match: re.Match[str], value: Fraction, given: list[Fraction], steps: tuple[Step, ...]
) -> bool:
    """Whether this number can change while the rest of the story stays true."""
    question = match.string
    if not (
        match[0].isdigit() and value > 2 and given.count(value) == 1 and not 1900 <= value <= 2100
    ):
        return False
    if not (
        _FREE_BEFORE.search(question[: match.start()][-1:])
        and _FREE_AFTER.match(question, match.end())
    ):
        return False
    # "16 cups in a gallon" is a fact, and "these two weeks" says "14 days" again.
    if any(match[0] in fact.groups() for fact in _CONVERSION.finditer(question)) or (
        _SPAN.match(question, match.end()) and _SPAN_RESTATED.search(question)
    ):
        return False
    # A small number may count things that the story lists, or that the solution counted.
    if (
        value <= 12
        and not question[: match.start()].endswith("$")
        and _ENUMERATION.search(question)
    ):
        return False
    if value <= 12 and sum(step.operands.count(value) for step in steps) > 1:
        return False
    # "10 marbles, 4 red and 6 blue" states a total beside its parts.
    return not any(
        sum(parts) in given and value in (*parts, sum(parts))
        for size in (2, 3, 4)
        for parts in combinations(given, size)
    )


def _replacements(
    old: Fraction, given: list[Fraction], only_down: bool, rng: Random
) -> list[Fraction]:
    """Nearby values that keep their rank among the given numbers, in random order."""
    stride = 10 ** max(0, len(str(old)) - 3)
    nearby = [old + stride * step for step in range(-60, 1 if only_down else 61) if step]
    kept = [
        new
        for new in nearby
        if old / 2 <= new <= old * 3 / 2
        and not any(min(old, new) <= other <= max(old, new) for other in given if other != old)
    ]
    return rng.sample(kept, len(kept))


def _redo(steps: tuple[Step, ...], sources: list[tuple[Fraction, Fraction]]) -> list[Step] | None:
    """The steps with each (old, new) value put in. None where that is not surely right."""
    redone = []
    for step in steps:
        expression = step.expression
        for match, operand in reversed(list(numbers_in(expression))):
            readings = {new for old, new in sources if old == operand}
            if len(readings) != 1:
                return None
            expression = (
                expression[: match.start()] + written(readings.pop()) + expression[match.end() :]
            )
        before, after = intermediate_values(step.expression), intermediate_values(expression)
        if not before or not after or not all(map(_same_kind, before, after)):
            return None
        redone.append(Step(expression, after[-1]))
        sources = [*sources, (step.result, after[-1])]
    return redone


def _same_kind(old: Fraction, new: Fraction) -> bool:
    """Whole things stay whole, money stays in cents, and nothing runs out."""
    if old == new:
        return True
    return old > 0 and new > 0 and (new if old.denominator == 1 else new * 100).denominator == 1
