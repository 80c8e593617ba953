"""Checks that what a judge quotes is really in the response or its trace."""

import re

from probewidgets.core import excerpts
from probewidgets.core.records import Attempt

LONGEST = 600
_SHORTEST_OPENING = 12
"""If a quote has an ellipsis, it is enough to find the part before that, when it is this long."""
# The group captures any character except those that a model changes when it copies text out of
# JSON, LaTeX or Markdown.
_CHARACTER = re.compile(r"\\{1,8}n|[\s\\\"'“”‘’`$]|\*\*|(.)", re.DOTALL)
_ELLIPSIS = re.compile(r"\.\.\.|…")


def found_in(attempt: Attempt, quote: str | None) -> str | None:
    """The response's or trace's own text for a quote, or None if the quote is not there."""
    if not quote or not quote.strip():
        return None
    texts = [attempt.response or "", *map(excerpts.turn_text, attempt.trace)]
    opening = _ELLIPSIS.split(quote)[0].strip()
    for wanted in (quote.strip(), *[opening] * (len(opening) >= _SHORTEST_OPENING)):
        for text in texts:
            if own := _located(wanted[:LONGEST], text):
                return own
    return None


def _located(quote: str, text: str) -> str | None:
    if quote in text:
        return quote
    bare, _ = _bare(quote)
    haystack, places = _bare(text)
    at = haystack.find(bare) if bare else -1
    return None if at < 0 else text[places[at] : places[at + len(bare) - 1] + 1]


def _bare(text: str) -> tuple[str, list[int]]:
    """A text without spacing, escapes and quotation marks, and where each character came from."""
    kept = [match for match in _CHARACTER.finditer(text) if match[1]]
    return "".join(match[1] for match in kept), [match.start() for match in kept]
