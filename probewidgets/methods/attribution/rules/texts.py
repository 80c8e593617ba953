"""How a wrong word, date, list or expression relates to the reference."""

import calendar
import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime
from difflib import SequenceMatcher

from probewidgets.core.parsing.amounts import amounts_in, as_amount
from probewidgets.core.parsing.numerals import FIGURE, figures_in
from probewidgets.methods.attribution.rules.symptoms import Span, Symptom, quoted

_DAYS = [day.lower() for day in calendar.day_name]
_POLAR = {"yes", "no", "true", "false"}
_DATE_FORMS = ("%Y-%m-%d", "%B %d %Y", "%d %B %Y")
_MATHS = re.compile(r"\\[a-z]{2}|sqrt|[√π^]|\d(?!(?<=\d0)s)[a-z]\b")  # 2x, but not 1890s
_LEADING = re.compile(r"""^(?:[ "'`*$]|\.(?!\d))+""")  # The point of .5 stays.
_LONGEST = 400


def plain(text: str) -> str:
    """The text as it is compared: without case, outer punctuation or extra spaces."""
    return _LEADING.sub("", " ".join(text.lower().split()).rstrip(" .\"'`*$"))


def spelling(text: str) -> str:
    """`plain`, with spaces only between digits, where they tell 1 1/2 from 11/2."""
    return re.sub(r"(?<!\d) | (?!\d)", "", plain(text))


def wrong_text(question: str, answer: str, right: str, span: Span | None) -> Iterator[Symptom]:
    """Symptoms of answering `answer` where `right` was wanted, the most telling first."""
    feedback = f"It answers {quoted(answer)}, and the reference is {quoted(right)}."
    ours, theirs, asked = plain(answer[:_LONGEST]), plain(right[:_LONGEST]), plain(question)
    if ours in _POLAR and theirs in _POLAR:
        names = [f"Says “{ours}” when the answer is “{theirs}”"]
    elif ours in _DAYS and theirs in _DAYS:
        names = list(_weekdays(asked, ours, theirs))
    elif (given := _date(ours)) and (wanted := _date(theirs)):
        names = [_dates(given, wanted)]
    elif (one := as_amount(ours)) and (other := as_amount(theirs)) and one.unit != other.unit:
        names = ["Has the right number, in the wrong unit"] if one.value == other.value else []
    elif _MATHS.search(ours + " " + theirs):
        names = list(_expressions(ours, theirs))
    elif "," in theirs:
        names = list(_lists(asked, _items(ours), _items(theirs)))
    else:
        names = list(_words(asked, ours, theirs))
    for name in names:
        label = "Missing Answers" if name == "Drops items from the list" else None
        yield Symptom(name, feedback, label, span)
    kind = "expression" if _MATHS.search(theirs) else "answer"
    yield Symptom(f"Gives a wrong {kind}", feedback, span=span, vague=True)


def _weekdays(question: str, ours: str, theirs: str) -> Iterator[str]:
    if ours in question:
        yield "Answers with the weekday that the question gives"
    if (_DAYS.index(ours) - _DAYS.index(theirs)) % 7 in (1, 6):
        yield "Is off by one day"


def _date(text: str) -> date | None:
    bare = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|,", "", text)
    for form in _DATE_FORMS:
        try:
            return datetime.strptime(bare, form).date()
        except ValueError:
            continue
    return None


def _dates(ours: date, theirs: date) -> str:
    if abs((ours - theirs).days) == 1:
        return "Is off by one day"
    if ours.year != theirs.year:
        return "Lands in the wrong year"
    return (
        "Lands in the wrong month"
        if ours.month != theirs.month
        else "Has the right month, but the wrong day"
    )


def _expressions(ours: str, theirs: str) -> Iterator[str]:
    if as_amount(ours) and not as_amount(theirs):
        if "." in ours:
            yield "Gives a decimal where an exact expression is needed"
        else:
            yield "Gives a plain number where the answer has a root, π or a variable"
    elif as_amount(theirs) and not as_amount(ours):
        yield "Gives an expression where the answer is a plain number"
    elif Counter(figures_in(ours)) == Counter(figures_in(theirs)) and figures_in(ours):
        yield "Has the reference's numbers, in another form or with other signs"
    elif FIGURE.sub("0", ours).replace(" ", "") == FIGURE.sub("0", theirs).replace(" ", ""):
        yield "Has the right form of expression, with wrong numbers in it"


def _items(text: str) -> list[str]:
    pieces = re.split(r",|\band\b", text.strip("[](){}"))
    return [plain(piece) for piece in pieces if piece.strip()]


def _lists(question: str, ours: list[str], theirs: list[str]) -> Iterator[str]:
    extra, missing = Counter(ours) - Counter(theirs), Counter(theirs) - Counter(ours)
    if len(ours) > 1 and ", ".join(ours) in question:
        yield "Copies the list from the question unchanged"
    if not extra and not missing:
        yield (
            "Gives the list backwards"
            if ours == theirs[::-1]
            else "Has the right items in the wrong order"
        )
    elif not extra:
        yield "Drops items from the list"
    elif not missing:
        yield "Adds items that don't belong in the list"
    elif len(missing) < len(theirs):
        yield "Replaces some items of the list"


def _words(question: str, ours: str, theirs: str) -> Iterator[str]:
    def given(text: str) -> bool:
        return bool(text) and re.search(rf"(?<!\w){re.escape(text)}(?!\w)", question) is not None

    if as_amount(theirs) and re.search(r"\d:\d\d", ours):
        yield "Answers with a time of day where a number is needed"
    elif as_amount(theirs) and not amounts_in(ours):
        yield "Answers in words where a number is needed"
    elif given(ours) and given(theirs) and theirs not in ours:
        yield "Picks the wrong one of the names or words given"
    elif given(ours):
        yield "Answers with words copied from the question"
    if theirs in ours and len(theirs) > 2:
        yield "Includes the reference, with more around it"
    elif ours in theirs and len(ours) > 2:
        yield "Gives only a part of the reference"
    elif Counter(ours) == Counter(theirs):
        yield "Has the right letters in the wrong order"
    elif len(theirs) > 3 and SequenceMatcher(None, ours, theirs).ratio() >= 0.75:
        yield "Is a few letters away from the reference"
