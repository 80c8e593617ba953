"""How a wrong option relates to the right one."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from difflib import SequenceMatcher
from string import ascii_uppercase

from probewidgets.core.parsing.numerals import FIGURE, figures_in, value_of
from probewidgets.core.parsing.options import offered, stem
from probewidgets.core.records import Case
from probewidgets.methods.attribution.rules.quantities import exact_relations
from probewidgets.methods.attribution.rules.symptoms import Span, Symptom, quoted, relation

_LEADING_LETTER = re.compile(r"^\W{0,3}([A-Z])[).:]")
_LEAD_IN = re.compile(r"(?:[Cc]hoice|[Oo]ption)s?[_ ](?=\(?[A-Z]\b)|^Solution: ")
_CATCH_ALL = re.compile(r"\b(?:all|none|both|neither) of (?:the above|these|them)", re.IGNORECASE)
_NO_MATCH = re.compile(
    r"\b(?:closest|nearest) (?:\w{1,12} )?(?:option|answer|choice|match|value|to)"
    r"|\bnone of the (?:\w{1,12} ){0,2}(?:options|choices|answers)"
    r"|\bnot (?:one of|among|listed in|in) the (?:\w{1,12} ){0,2}(?:options|choices)"
    r"|\b(?:does not|doesn['’]t|do not) match any",
    re.IGNORECASE,
)
_NEGATED = re.compile(r"\b(?:NOT|EXCEPT|LEAST|FALSE)\b|\bexcept:?$|\bfollowing (?:\w+ ){0,3}not\b")
_EQUATION = re.compile(r"(?<![=<>!])=(?!=)[^=\n]{0,40}?\d")
_GIVES_RESULT = re.compile(
    r"(?:[=≈]|\\approx|\b(?:is|are|be|get|gives|or|about|approximately))[ $(\\]{0,4}$"
)
_QUALIFIES = re.compile(r"\b(?:not|no|nor|if|unless|than|or|and|whether|to be)\b|n['’]t\b", re.I)


def of_case(case: Case) -> dict[str, str]:
    """The options by letter, from the `choices` column or the question. Empty if it has none."""
    listed = case.extra.get("choices")
    if listed is not None and not isinstance(listed, str | Mapping):
        return dict(zip(ascii_uppercase, map(str, listed), strict=False))
    return offered(case.question)


def letters(answer: str, options: Mapping[str, str]) -> frozenset[str]:
    """The options that an answer names, by their letters or their text."""
    answer = _LEAD_IN.sub("", answer)
    by_text = [letter for letter, text in options.items() if text.lower() == answer.strip().lower()]
    marks = frozenset(re.sub(r"[\s(),.]|and", "", answer))
    if marks and marks <= options.keys():
        return marks
    return frozenset(by_text[:1] or _LEADING_LETTER.findall(answer)) & frozenset(options)


def wrong_choice(
    question: str,
    response: str,
    options: Mapping[str, str],
    picked: frozenset[str],
    right: frozenset[str],
) -> Iterator[Symptom]:
    """Symptoms of picking `picked` where `right` was wanted, the most telling first."""
    feedback = (
        f"It picks {', '.join(sorted(picked))}, and the reference is {', '.join(sorted(right))}."
    )
    if len(picked) == len(right) == 1:
        chosen, wanted = options[min(picked)], options[min(right)]
        feedback = f"It picks {quoted(chosen, 90)}, and the right option is {quoted(wanted, 90)}."
        yield from _from_working(question, response, chosen, wanted)
        yield from (replace(s, feedback=feedback) for s in between_options(chosen, wanted))
    elif picked < right:
        yield Symptom("Picks only some of the right options", feedback, "Missing Answers")
    elif len(picked) > len(right):
        yield Symptom("Picks several options where fewer are right", feedback)
    if _NEGATED.search(stem(question).strip()[-200:]):
        yield Symptom("Fails a question that asks which option does not hold", feedback, vague=True)
    is_short = len(response.split()) < 12
    if len(_EQUATION.findall(response)) >= (1 if is_short else 2):
        name = "Calculates its way to a wrong option"
    elif is_short:
        name = "Picks a wrong option with no working"
    else:
        name = "Argues in words for a wrong option"
    yield Symptom(name, feedback, vague=True)


def _from_working(question: str, response: str, chosen: str, wanted: str) -> Iterator[Symptom]:
    values = figures_in(wanted)
    if len(values) == 1 and values[0] not in figures_in(stem(question)):
        result = _last_result(response)
        if result and value_of(result[0]) == values[0] and values != figures_in(chosen)[:1]:
            feedback = f"It ends at the right value, {result[0]}, but picks {quoted(chosen)}."
            name = "Works out the right value, then picks another option"
            yield Symptom(name, feedback, "Result Error", result.span())
    elif (
        not _holds(chosen, wanted)
        and not _holds(response + wanted, chosen)
        and (span := _conclusion(response, wanted))
    ):
        feedback = f"It concludes with {quoted(wanted)}, but gives the letter of {quoted(chosen)}."
        yield Symptom("Names the right option, then gives another letter", feedback, span=span)
    if admission := _NO_MATCH.search(response):
        name = "Finds no option that matches its result, and picks one anyway"
        yield Symptom(
            name,
            f"It says {quoted(response[admission.start() :].split('. ')[0], 80)}.",
            span=admission.span(),
        )


def _last_result(response: str) -> re.Match[str] | None:
    """The response's last number, if it is given as a result and has more than one digit."""
    last = next(reversed(list(FIGURE.finditer(response, max(0, len(response) - 300)))), None)
    if last is None or len(last[0]) < 2:
        return None
    return last if _GIVES_RESULT.search(response[: last.start()][-30:]) else None


def _conclusion(response: str, option: str) -> Span | None:
    """Where the last sentence before the letter ends by asserting the option's text."""
    if len(option) <= 8:
        return None
    words = re.escape(option.rstrip("."))
    ending = rf"\b({words})\.\s+(?:\w+,? ){{0,4}}answer is \W?[A-Z]\W*\Z"
    found = re.compile(ending, re.IGNORECASE).search(response, max(0, len(response) - 400))
    if found is None:
        return None
    lead_in = response[: found.start()].rpartition(". ")[2]
    return None if _QUALIFIES.search(lead_in[-200:]) else found.span(1)


def _holds(text: str, option: str) -> bool:
    return option.lower().rstrip(".") in text.lower()


def between_options(chosen: str, wanted: str) -> Iterator[Symptom]:
    """How the texts of two options relate. The symptoms have no feedback."""
    if _CATCH_ALL.search(wanted):
        yield Symptom("Picks one option where “all” or “none of the above” is right", "")
    elif _CATCH_ALL.search(chosen):
        yield Symptom("Falls back on “all” or “none of the above”", "")
    ours, theirs = figures_in(chosen), figures_in(wanted)
    if len(ours) == len(theirs) == 1 and len(wanted) < 30:
        signed = [
            -n if text.startswith("-") else n
            for n, text in ((ours[0], chosen), (theirs[0], wanted))
        ]
        yield from exact_relations(*signed)
        if theirs[0] and (ours[0] == 2 * theirs[0] or theirs[0] == 2 * ours[0]):
            yield relation("Is out by a factor of two", "")
    elif not theirs and len(wanted.split()) > 3:
        words = SequenceMatcher(None, chosen.lower().split()[:80], wanted.lower().split()[:80])
        if words.ratio() >= 0.75:
            yield relation("Picks an option that differs from the right one by a word or two", "")
