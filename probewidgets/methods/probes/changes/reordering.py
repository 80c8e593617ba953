"""Changes to the options of a multiple-choice question."""

import re
from dataclasses import replace
from random import Random
from string import ascii_uppercase

from probewidgets.core.parsing.options import Options, options_of
from probewidgets.core.records import Case

_CLOSING = re.compile(r"(?:all|none) of (?:the above|these|them)\.?", re.IGNORECASE)
_BY_PLACE = re.compile(
    r"\b(?:above|below|preceding|previous|foregoing|former|latter|both|neither|either"
    r"|options?|choices?|answers?)\b",
    re.IGNORECASE,
)
_BY_LETTER = re.compile(
    r"^\(?[A-Za-z]\)?\.?$|\([A-Ja-j]\)|\b[A-Ja-j](?:,| and| or| &) [A-Ja-j]\b|\b[A-J] only"
    r"|\b(?:as|not|than) [A-J]\b"
)
_STEM_BY_PLACE = re.compile(
    r"\b(?i:option|choice|answer)s? \(?[A-J]\b|\([A-J]\)"
    r"|\b(?i:(?:first|second|third|fourth|last) (?:option|choice|answer|one))\b"
)


def reorder_options(case: Case, rng: Random) -> Case | None:
    """Shuffle the options, and move the reference's letter with its option."""
    options = _options_to_choose_from(case)
    if (
        options is None
        or not case.reference
        or case.earlier
        or "rubric" in case.extra  # It may name the right letter.
        or _STEM_BY_PLACE.search(options.before)
    ):
        return None
    # "None of the above" means the same as long as it stays last.
    movable = len(options.texts) - bool(_CLOSING.fullmatch(options.texts[-1]))
    if len(set(options.texts)) < len(options.texts) or any(
        _BY_PLACE.search(text) or _BY_LETTER.search(text) for text in options.texts[:movable]
    ):
        return None
    # A line straight after the last option may be the rest of that option.
    if options.after.strip() and not options.after.startswith(("\n\n", "\nAnswer")):
        return None
    order = [*rng.sample(range(movable), movable), *range(movable, len(options.texts))]
    reference = []
    for answer in case.reference:
        if (place := options.lettered(answer)) is not None:
            # "(b)" stays in that form, which an exact match or the user's grader may rely on.
            moved = answer.upper().replace(
                ascii_uppercase[place], ascii_uppercase[order.index(place)]
            )
            reference.append(moved.lower() if answer.islower() else moved)
        else:
            reference.append(answer)
    texts = tuple(options.texts[place] for place in order)
    return replace(
        case,
        question=str(replace(options, texts=texts)),
        reference=tuple(reference),
        extra={**case.extra, "choices": list(texts)} if "choices" in case.extra else case.extra,
    )


def relabel_options(case: Case, rng: Random) -> Case | None:
    """Write the options' letters in another style."""
    options = _options_to_choose_from(case)
    if options is None or case.extra.get("match") == "exact":
        return None
    style = rng.choice([style for style in ("({})", "{}.", "{})") if style != options.style])
    return replace(case, question=str(replace(options, style=style)))


def _options_to_choose_from(case: Case) -> Options | None:
    """Lettered lines may also be a dialogue, or statements that a later question is about."""
    options = options_of(case.question)
    if options is None or "?" in options.after:
        return None
    named = (
        options.lettered(a) is not None or options.worded(a) is not None for a in case.reference
    )
    return options if all(named) else None
