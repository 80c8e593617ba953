"""Answers that are formulas, or tuples, intervals, sets and matrices of them.

math-verify and sympy compare them in a process of their own. Either can run for ever on a short
text, and killing a process is the only time limit that works on any thread and on Windows.
"""

import atexit
import json
import re
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from probewidgets.core.parsing.prose import bare
from probewidgets.errors import ProbeError
from probewidgets.grading.findings import BEST_FIRST, Finding, Kind, Mention, Outcome, Target
from probewidgets.grading.statements import LATEX_TEXT

MAX_LENGTH = 400
MAX_SECONDS = 10.0

_LOOKS_LIKE_MATHS = re.compile(
    r"\\[a-zA-Z{]|[\w)]\^|[√π∞±]|sqrt|^\d+!$|^[(\[][^a-zA-Z]{1,99},[^a-zA-Z]{1,99}\)$|^\([^a-zA-Z]{1,99}\]$"
    r"|^(?=.{0,99}[a-z])(?=.{0,99}(?:[+*/=<>≤≥|]| - |\d[a-z]))"
    r"(?:[-+*/=<>≤≥|()\d .]|[a-z](?![a-zA-Z])|, ?(?=[a-z] ?=))+$|^-[xy]$|^[nxy]-[xy\d]$"
)
_FUNCTIONS = "sqrt|pi|(?:arc)?(?:sin|cos|tan)|cot|sec|csc|ln|log|exp"
_PROSE = re.compile(
    rf"(?<![\\a-zA-Z{{])(?!(?:{_FUNCTIONS}|and|abc|xyz)\b)(?:[a-zA-Z]{{3}}|(?:is|so|to|of|be)\b)"
)
_REWRITES: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    # Layout, units and a constant of integration.
    (
        r"\\(?:left|right|displaystyle|quad)(?![a-z])|(?<!\\)\\[ ,;!$%()\[\]]|[$%°]|\^\{?\\circ\}?"
        r"|(?<=[\d}]) ?\\(?:text|mbox|mathrm)\{ ?[a-z /]{2,20}\}(?:\^\d)?$| ?\+ ?C$|\{,\}",
        "",
    ),
    (LATEX_TEXT.pattern, r"\1"),
    (r"^(-?[\d.]{1,40})e\+?(-?\d{1,3})$", r"\1\\cdot 10^\2"),
    (r"(?<![,(\[{]\d)(?<![,(\[{]\d\d)(?<=\d),(?=\d{3}(?![\d)\]]))", ""),
    (r"(?:√|(?<!\\)sqrt) ?(?:\(([^()]{1,99})\)|(\w{1,20}))", r"\\sqrt{\1\2}"),
    (rf"(?<![\\a-z])({_FUNCTIONS})(?![a-z])", r"\\\1 "),
    (r"\^(?:\(([^()]{1,99})\)|(-?\d{1,20}))", r"^{\1\2}"),
    (r",? (?:and|or) ", ", "),
    (
        r"(\d{0,9}\.(\d{0,9}))\\(?:overline|bar)\{(\d{1,20})\}",  # A recurring decimal.
        lambda n: rf"({n[1]}0+\frac{{{int(n[3])}}}{{{'9' * len(n[3])}{'0' * len(n[2])}}})",
    ),
)
_SPELLINGS = {
    "π": r"\pi ",
    "∞": r"\infty ",
    "≤": r"\le ",
    "≥": r"\ge ",
    "±": r"\pm ",
    "∪": r"\cup ",
}
_SPELLINGS |= {"<=": r"\le ", ">=": r"\ge ", "**": "^", "²": "^2", "³": "^3", "−": "-", "×": "*"}
_SPELLINGS |= {"·": "*", "÷": "/", "dfrac": "frac", "tfrac": "frac"}
_INLINE = re.compile(
    r"\$\$?([^$]{1,400})\$|\\[(\[](.{1,400}?)\\[)\]]|(?:\bis|\bare|:) ([^:\n$]{1,400})$", re.S
)


def is_maths(text: str) -> bool:
    """Whether a short answer is written as mathematics."""
    return len(text) <= MAX_LENGTH and bool(_LOOKS_LIKE_MATHS.search(LATEX_TEXT.sub(r"\1", text)))


def read(target: Target) -> Kind | None:
    return Formula(target) if is_maths(target.reference) else None


class Formula(Kind):
    name = "formulas"

    def whole(self, text: str) -> Finding | None:
        ours, theirs = _latex(text[: MAX_LENGTH + 1]), _latex(self.target.reference)
        if ours.replace(" ", "") == theirs.replace(" ", ""):
            return Finding("correct", text)
        if len(text) > MAX_LENGTH or not ours or _PROSE.search(ours):
            return None
        outcome = "unsure" if _PROSE.search(theirs) else _compare(ours, theirs)
        in_degrees = ("°" in text or "\\circ" in text) and "\\pi" in theirs
        return Finding("unsure" if in_degrees and outcome == "wrong" else outcome, text)

    def mentions(self, text: str) -> list[Mention]:
        spans = [found.span(found.lastindex or 0) for found in _INLINE.finditer(text)][-3:]
        found = [(span, self.whole(text[slice(*span)])) for span in spans]
        return [Mention(*span, each.answer, each.outcome) for span, each in found if each]

    def otherwise(self, text: str) -> Finding | None:
        return Finding("unsure", text, "No formula could be read")

    def given(self) -> Counter[Hashable]:
        return Counter(
            found[found.lastindex or 0] for found in _INLINE.finditer(self.target.question)
        )


def _latex(text: str) -> str:
    """Plain notation as LaTeX, without what only lays it out."""
    text = bare(text)
    for spelling, usual in _SPELLINGS.items():
        text = text.replace(spelling, usual)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return text.strip()


class _Algebra:
    """The process that compares formulas. It starts on first use, and again after a time-out."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()
        atexit.register(self.close)

    def ask(self, answer: str, reference: str) -> str:
        with self._lock:
            reply = ""
            try:
                reply = self._exchange(self._process or self._start(), [answer, reference])
            finally:
                if not reply:  # Also after an interrupt, or its reply would go to the next caller.
                    self.close()
            return reply

    def _start(self) -> "subprocess.Popen[str]":
        script = Path(__file__).with_name("algebra.py")
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", str(script)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )
        if not self._exchange(process, ["1", "1"], seconds=30 * MAX_SECONDS):
            raise ProbeError("Formulas cannot be compared. Run `pip install math-verify`.")
        return process

    def _exchange(
        self, process: "subprocess.Popen[str]", pair: list[str], seconds: float = 0
    ) -> str:
        assert process.stdin and process.stdout
        timer = threading.Timer(seconds or MAX_SECONDS, process.kill)
        timer.start()
        try:
            process.stdin.write(json.dumps(pair) + "\n")
            process.stdin.flush()
            return str(process.stdout.readline().strip())
        except OSError:
            return ""
        finally:
            timer.cancel()

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()


_ALGEBRA = _Algebra()


@lru_cache(maxsize=4_096)
def _compare(answer: str, reference: str) -> Outcome:
    reply = _ALGEBRA.ask(answer, reference)
    return reply if reply in BEST_FIRST else "unsure"
