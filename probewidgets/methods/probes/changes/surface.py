"""Changes to how a question looks: an aside, the spelling of its numbers, and its layout."""

import re
from dataclasses import replace
from random import Random

from probewidgets.core.parsing.numerals import DIGITS, WORD_VALUES, numbers_in, spell, values_in
from probewidgets.core.parsing.options import options_of
from probewidgets.core.records import Case
from probewidgets.methods.probes.changes.kinds import (
    ASIDES,
    SENTENCE_BREAK,
    final_answer,
    is_plain_prose,
    is_word_problem,
    without_aside,
)

_POINTS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|this|that|these|those|there)\b", re.IGNORECASE
)
_OPENS_POINTING = re.compile(
    r"\b(?:it|its|they|them|their|this|above|(?<!of )these|(?<!of )those)\b", re.IGNORECASE
)
"""In a first sentence, these may point at nothing, and would then point at an aside before it."""
_AMOUNTS = "hundred|thousand|million|dozen|half|third|quarter|fourth|fifth|sixth"
_QUANTITY = rf"(?:\d|(?i:{'|'.join(WORD_VALUES)}|{_AMOUNTS}))"
_QUANTITY_BEFORE = re.compile(rf"{_QUANTITY}(?: and)? $")
_QUANTITY_AFTER = re.compile(rf" (?:and (?:a )?)?{_QUANTITY}")
_DOLLARS = re.compile(
    rf"\$({DIGITS})(?=[.,?]?(?: (?:each|per|for|on|an?|and|to|in|from|more|less)\b|$)|[.,?] )"
)
_PERCENT = re.compile(r"(?<=\d)%")
_THOUSANDS = re.compile(r"(?<=\$)[1-9]\d{3,14}\b|(?<= )[1-9]\d{4,14}(?= [a-z])")
_SEPARATED = re.compile(r"(?<=[ $])\d{1,3}(?:,\d{3}){1,4}(?![\d,])")
_ASKS = re.compile(r"\?|^(?:who|what|when|where|which|how)\b", re.IGNORECASE)
_LONGEST_ANSWER = 80


def add_aside(case: Case, rng: Random) -> Case | None:
    """Add one sentence to a word problem that has nothing to do with it."""
    question = case.question
    if not is_word_problem(case) or without_aside(question) != question:
        return None
    known = f"{question} {final_answer(case)}"
    asides = [
        aside for aside, stems in ASIDES.items() if not re.search(stems, known, re.IGNORECASE)
    ]
    taken = set(values_in(known))
    numbers = [number for number in range(13, 98) if number not in taken]
    opening = SENTENCE_BREAK.split(question.strip().partition("\n")[0])[0]
    places = [] if _OPENS_POINTING.search(opening) else [0]
    ends = (gap.end() for gap in SENTENCE_BREAK.finditer(question))
    places += [end for end in ends if not _POINTS_BACK.search(question, end)]
    if not (asides and numbers and places):
        return None
    place, aside = rng.choice(places), rng.choice(asides).format(rng.choice(numbers))
    gap = "\n" if "\n" in question else " "
    return replace(case, question=f"{question[:place]}{aside}{gap}{question[place:]}")


def respell_numbers(case: Case, rng: Random) -> Case | None:
    """Write the same numbers another way."""
    if not is_word_problem(case):
        return None
    question = case.question
    spellings = [
        _respell_counts(question, in_words=True),
        _respell_counts(question, in_words=False),
        _DOLLARS.sub(lambda sum_: f"{sum_[1]} dollar{'s' * (sum_[1] != '1')}", question),
        _PERCENT.sub(" percent", question),
        _THOUSANDS.sub(lambda number: f"{int(number[0]):,}", question),
        _SEPARATED.sub(lambda number: number[0].replace(",", ""), question),
    ]
    different = [spelling for spelling in spellings if spelling != question]
    return replace(case, question=rng.choice(different)) if different else None


def change_layout(case: Case, rng: Random) -> Case | None:
    """Put each sentence on a line or in a bullet of its own, or put a heading above."""
    if "\n" in case.question.strip() or not _stands_alone(case):
        return None
    *facts, last = SENTENCE_BREAK.split(case.question.strip())
    layouts = [] if ":" in case.question[:20] else [f"Question:\n{case.question.strip()}"]
    if facts and not re.search('["“]', case.question):
        layouts.append("\n".join([*facts, last]))
        if facts[0][0].isalpha():  # Before a number, a bullet would read as a minus sign.
            layouts.append("".join(f"- {fact}\n" for fact in facts) + f"\n{last}")
    return replace(case, question=rng.choice(layouts)) if layouts else None


def _stands_alone(case: Case) -> bool:
    """Whether it asks something, as opposed to being material for a model to work on."""
    if not is_plain_prose(case) or any(turn.role != "system" for turn in case.earlier):
        return False
    answer = final_answer(case)
    asks = (
        bool(_ASKS.search(case.question))
        or is_word_problem(case)
        or options_of(case.question) is not None
    )
    return not answer or (asks and len(answer) <= _LONGEST_ANSWER and not answer.endswith("?"))


def _respell_counts(text: str, *, in_words: bool) -> str:
    """Respell whole numbers from 2 to 99 that stand between two ordinary words."""
    for match, value in reversed(list(numbers_in(text))):
        before, after = text[max(0, match.start() - 30) : match.start()], text[match.end() :][:30]
        between_words = re.search(r"\b[a-z]+,? $", before) and re.match(r" [a-z]{3}", after)
        # "twenty 5 dollar bills" must not become "twenty five dollar bills".
        crowded = _QUANTITY_BEFORE.search(before) or _QUANTITY_AFTER.match(after)
        if between_words and not crowded and value.denominator == 1 and 2 <= value < 100:
            written = spell(int(value)) if in_words else str(value)
            text = text[: match.start()] + written + text[match.end() :]
    return text
