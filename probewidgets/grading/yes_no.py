"""Answers that are yes or no, true or false."""

import re
from dataclasses import replace
from functools import partial

from probewidgets.core.parsing.options import offered
from probewidgets.core.parsing.prose import FILLER, plain, sentences
from probewidgets.grading.findings import CONFLICT, Check, Finding, Target
from probewidgets.grading.mentions import CORRECTS

_MEANING = {"yes": True, "true": True, "no": False, "false": False}
_SAYS = re.compile(
    r"(?:^|(?<=[.:,!?\n]))[\s*\"'(]{0,5}(yes|no|true|false|yeah|yep|nope|correct|incorrect)"
    r"(?=[*\"')]{0,3}(?:$|[.,!:;\n(]| [-–—(]| (?:it|because|since|or|and)\b))"
    r"|\b([a-z]{0,6}n['’o]t (?:be )?(?:true|false))\b"
    r"|\b(?:is|be|it['’]s|says?|to) [*\"']{0,3}((?:not )?(?:true|false|yes|no(?! \w)))\b"
    r"|(?<= or )(yes|no|true|false)\b|^(yes|true|false)\b",
    re.I,
)
_SHORT = {"Y": "yes", "T": "true", "1": "yes", "N": "no", "F": "false", "0": "no"}
_OPENS = re.compile(r"\W{0,4}(?:yes|no|true|false)\W{0,2}(?:[.,!\n]|$)", re.I)
_NEGATES = frozenset(("not", "no", "never", "t", "cannot"))
_IDLE = FILLER | {"isn", "aren", "doesn", "don", "didn", "wasn", "indeed", "number", "answer"}


def meaning(text: str) -> bool | None:
    """True for yes, False for no, and None for anything else."""
    return _MEANING.get(text.lower())


def spelled_out(target: Target, response: str) -> Target:
    """The target with "yes" for a reference of Y or 1, if a yes or a no is what was answered."""
    if target.reference not in _SHORT or not _OPENS.match(response) or target.choices:
        return target
    is_open = re.search(r"\b(?:how|what|which|count)\b", target.request, re.I)
    if is_open or offered(target.question) or plain(target.reference) in plain(response[:40]):
        return target
    return replace(target, reference=_SHORT[target.reference])


def checker(target: Target) -> Check | None:
    """The check for a reference that is yes, no, true or false."""
    wanted = meaning(target.reference)
    return None if wanted is None else partial(_check, target, wanted)


def _check(target: Target, wanted: bool, text: str) -> Finding | None:
    said = list(_SAYS.finditer(text))
    if not said:
        return _restated(target, wanted, text)
    written = [match[match.lastindex or 0] for match in said]
    values = [_value(word) for word in written]
    at = -1 if CORRECTS.search(text) else 0
    leads = said[0].start() == 0 and not text.startswith((" or ", " and "), said[0].end())
    # A correction says yes or no outright. "Actually, many think it is false" only goes on.
    settled = said[-1].lastindex == 1 if at else leads
    if len(set(values)) > 1 and not settled:
        return Finding("unsure", written[-1], CONFLICT)
    return Finding("correct" if values[at] == wanted else "wrong", written[at])


def _value(written: str) -> bool:
    *negation, word = written.lower().split()
    return (word in ("yes", "true", "yeah", "yep", "correct")) != bool(negation)


def _restated(target: Target, wanted: bool, text: str) -> Finding | None:
    """To "Is 17 prime?", "17 is prime" says yes and "17 is not prime" says no."""
    if not (spans := sentences(text)):
        return None
    sentence = text[slice(*spans[0])].strip()
    clause = re.split(r",| because | since | as ", sentence)[0]
    said, asked = plain(clause).split(), target.plain_request.split()
    content = [word for word in said if word not in _IDLE | _NEGATES]
    wanted_words = [word for word in asked if word not in _IDLE]
    if content and content == wanted_words and not _NEGATES.intersection(asked):
        value = not _NEGATES.intersection(said)
        return Finding("correct" if value == wanted else "wrong", sentence)
    return Finding("unsure", sentence, "The response says neither yes nor no")
