"""Whether the passages that a reader was given hold the answer."""

import re
from collections.abc import Sequence
from functools import lru_cache

from probewidgets.core.frames import references
from probewidgets.core.parsing.amounts import Amount, amounts_in, as_amount
from probewidgets.core.parsing.prose import plain
from probewidgets.core.records import Case

MAX_READ = 50_000
"""Characters of a passage in which numbers are looked for by value."""
LONG_ANSWER = 8
"""An answer of more words than this is likely to be reworded."""

_NOT_QUOTED = re.compile(r" (?:yes|no|true|false|[a-j]|none|unknown|unanswerable|n a|no answer) ")
"""Answers that a passage can support without holding their words."""
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
"""Thai, Lao, Japanese, Chinese and Korean, in which spaces do not mark every word."""

_plain = lru_cache(maxsize=4_096)(plain)


def holders(case: Case) -> tuple[int, ...] | None:
    """The places of the passages that hold the answer. None when rules cannot tell.

    A `reference_contexts` column names the passages that are needed. Without one, a passage must
    have the reference's own words or value, and the answer is absent if no passage comes near.
    """
    if not case.passages:
        return None
    needed = needed_passages(case)
    if needed and all(needed.values()):
        return tuple(sorted({at for places in needed.values() for at in places}))
    answers = [
        a for a in case.reference if plain(a).strip() and not _NOT_QUOTED.fullmatch(plain(a))
    ]
    places = [at for at, p in enumerate(case.passages) if any(holds(p, a) for a in answers)]
    if places:
        return tuple(places)
    if needed:
        return None if any(needed.values()) else ()
    is_near = any(_is_near(answer, case.passages) for answer in answers)
    return None if is_near or not answers else ()


def needed_passages(case: Case) -> dict[str, list[int]]:
    """Each passage in `reference_contexts`, with the places of the given passages that match it."""
    return {
        needed: [at for at, passage in enumerate(case.passages) if _overlap(needed, passage)]
        for needed in references(case.extra.get("reference_contexts", ()))
    }


def holds(passage: str, answer: str) -> bool:
    """Whether a text has an answer's words in a row, or its value and unit if it is an amount."""
    wanted, text = plain(answer), _plain(passage)
    if _UNSPACED.search(answer):
        return wanted.replace(" ", "") in text.replace(" ", "")
    amount, read = as_amount(answer), passage[:MAX_READ]
    if amount and amount.unit:
        return any(_is_amount(each, read, amount, answer) for each in amounts_in(read))
    if re.sub(r"^ (?:the|an?) (?=.)", " ", wanted) in text:
        return True
    if amount is None or amount.end < len(answer):
        return False
    return any(each.value == amount.value for each in amounts_in(read))


def _is_amount(found: Amount, passage: str, wanted: Amount, answer: str) -> bool:
    """A number with no unit counts if the unit is named near it, as in "a 6-year warranty"."""
    if found.unit and wanted.unit:
        is_equal = found.value * found.unit.size == wanted.value * wanted.unit.size
        return is_equal and found.unit.measures == wanted.unit.measures
    if found.value != wanted.value:
        return False
    if unit := plain(answer[wanted.end :]).strip().removesuffix("s"):
        return f" {unit}" in plain(passage[max(found.start - 30, 0) : found.end + 15])
    # The unit is a sign, such as $, which a table may leave out. "40 seats" is something else.
    return not re.match(r"[ -][^\W\d]", passage[found.end : found.end + 2])


def _is_near(answer: str, passages: Sequence[str]) -> bool:
    """Whether one passage has so many of the answer's words that it may say the same."""
    words = plain(answer).split()
    stems = {f" {word[:6]}" if word.isalpha() else f" {word} " for word in words}
    share = 0.6 if len(words) > LONG_ANSWER else 1
    return any(sum(stem in _plain(p) for stem in stems) >= share * len(stems) for p in passages)


def _overlap(needed: str, passage: str) -> bool:
    """Whether one text is within the other, as when a document is cut into chunks."""
    shorter, longer = sorted((_plain(needed), _plain(passage)), key=len)
    return bool(shorter.strip()) and shorter in longer
