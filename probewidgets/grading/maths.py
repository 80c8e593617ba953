"""Answers that are formulas, or tuples, intervals, sets and matrices of them."""

import cmath
import re
from fractions import Fraction
from functools import partial
from random import Random

from probewidgets.core.parsing.prose import bare
from probewidgets.grading.expressions import MAX_LENGTH, evaluate
from probewidgets.grading.findings import Check, Finding, Outcome, Target, best

_LOOKS_LIKE_MATHS = re.compile(
    r"\\[a-zA-Z{]|\w\^|[√π∞]|sqrt|^[(\[][^a-zA-Z]{1,99},[^a-zA-Z]{1,99}\)$|^\([^a-zA-Z]{1,99}\]$"
    r"|^(?=.{0,99}[a-z])(?=.{0,99}(?:[+*/=<>≤≥]| - |\d[a-z]))"
    r"(?:[-+*/=<>≤≥()\d .]|[a-z](?![a-zA-Z])|, ?(?=[a-z] ?=))+$|^-[xy]$|^[nxy]-[xy\d]$"
)
_LAYOUT = re.compile(
    r"\\(?:left|right|displaystyle|quad|[,;!$%()\[\]])|(?<!\\)\\ |\$|\^\{?\\circ\}?|°|%"
    r"|(?<=[\d}]) ?\\(?:text|mbox|mathrm)\{ ?[a-z /]{2,20}\}(?:\^\d)?$"
    r"| ?\+ ?C$"  # A constant of integration.
)
_TEXT = re.compile(r"\\(?:text|textbf|mathrm|mathbf|mbox)\{([^{}]{0,200})\}")
_MATRIX = re.compile(r"\\(begin|end)\{[pb]?matrix\}")
_THOUSANDS = re.compile(r"(?<![\d,(\[])(?<!\\\{)\d{1,3}(?:,\d{3}){1,9}(?![\d,)\]])")
_RECURRING = re.compile(r"(\d{0,9}\.(\d{0,9}))\\(?:overline|bar)\{(\d{1,20})\}")
_NAMED = re.compile(r"^([a-zA-Z])(?:\([a-z]\))? ?(?:=|\\in\b) ?")
_INLINE = re.compile(r"\$\$?([^$]{1,400})\$|\\[(\[](.{1,400}?)\\[)\]]", re.S)
_LAST_CLAUSE = re.compile(r"(?:=|\bis\b|\bare\b|:) ?([^=:\n]{1,400})$")


def _tidy(text: str) -> str:
    """One spelling for each piece of notation, with no layout or units."""
    text = _MATRIX.sub(lambda edge: "(" if edge[1] == "begin" else ")", bare(text))
    text = _TEXT.sub(r"\1", _LAYOUT.sub("", text.replace("\\\\", ",").replace("&", ",")))
    text = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), text.replace("{,}", ","))
    text = _RECURRING.sub(lambda m: f"({m[1]}0+{m[3]}/{'9' * len(m[3])}{'0' * len(m[2])})", text)
    text = re.sub(r"\\leq?\b|<=", "≤", re.sub(r"\\geq?\b|>=", "≥", text))
    text = re.sub(r"\\infty|∞|\binf(?:inity)?\b", "z_{inf}", text.replace("∪", "\\cup"))
    text = re.sub(r"(?<![\d.^])(\d{1,9}) ?(\\[dt]?frac\{\d{1,9}\}\{\d{1,9}\})", r"(\1+\2)", text)
    return re.sub(r",? (?:and|or) ", ",", text).strip()


def _no_variable(name: str) -> complex:
    raise ValueError(name)


def constant(text: str) -> complex | None:
    """The value of a formula that has no variables."""
    return evaluate(_NAMED.sub("", _tidy(text)), _no_variable)


def has_variables(text: str) -> bool:
    """Whether a text is a formula, such as `p - 2`, that no number can equal."""
    formula = _tidy(text)
    is_formula = "=" not in formula and re.search(r"[a-z] ?[-+^]|[-+] ?\d{0,9}[a-z]\b", formula)
    return bool(is_formula and not re.search("[a-zA-Z]{2}", formula) and _values(formula))


def compare_constant(value: complex, wanted: Fraction, places: int) -> Outcome:
    """Compare a formula's value with a number that was written to so many decimal places."""
    if abs(wanted) > 10**300:
        return "unsure"
    if cmath.isclose(value, wanted, rel_tol=1e-13, abs_tol=1e-13):
        return "correct"
    return "correct" if places > 1 and abs(value - float(wanted)) <= 0.5 / 10**places else "wrong"


def compare(answer: str, reference: str) -> Outcome:
    """Formulas are equal if they agree at several points. What cannot be read is unsure."""
    if max(len(answer), len(reference)) > MAX_LENGTH:
        return "correct" if answer.split() == reference.split() else "unsure"
    outcome = _compare(_tidy(answer), _tidy(reference), depth=0)
    in_other_unit = re.search(r"°|\\circ\b", answer) and re.search(r"pi\b|π", reference)
    return "unsure" if outcome == "wrong" and in_other_unit else outcome


def _compare(answer: str, reference: str, depth: int) -> Outcome:
    answer, reference = answer.strip(), reference.strip()
    ours, theirs = _NAMED.match(answer), _NAMED.match(reference)
    if depth and ours and theirs and ours[1] != theirs[1]:
        return "wrong"  # In "x = 2, y = 3" the names say which value is which.
    values = _NAMED.sub("", answer), _NAMED.sub("", reference)
    if "=" not in values[0] + values[1] or (ours and theirs and "," not in reference):
        answer, reference = values
    if answer.replace(" ", "").casefold() == reference.replace(" ", "").casefold():
        return "correct"
    (shape, given), (wanted_shape, wanted) = _items(answer), _items(reference)
    if len(given) == len(wanted) == 1:
        return _compare_formulas(answer, reference)
    if (
        depth > 2
        or len(wanted) > 20
        or (len(given) != len(wanted) and "\\pm" in answer + reference)
    ):
        return "unsure"
    if len(given) != len(wanted):
        return "unsure" if re.search(r"[<>≤≥]|[a-z]{3} ", answer + reference) else "wrong"
    if wanted_shape in ("", "{}"):
        grid = [[_compare(a, b, depth + 1) for a in given] for b in wanted]
        outcomes = [best(list(line)) for line in (*grid, *zip(*grid, strict=True))]
    elif shape not in ("", wanted_shape) and len(wanted) == 2:
        return "wrong"
    else:
        outcomes = [_compare(a, b, depth + 1) for a, b in zip(given, wanted, strict=True)]
    return "wrong" if "wrong" in outcomes else "unsure" if "unsure" in outcomes else "correct"


def _items(text: str) -> tuple[str, list[str]]:
    """The brackets around a collection, and its items. Anything else is one item."""
    text = text.replace("\\{", "{").replace("\\}", "}")
    if len(items := _split(text.replace("\\cup", ","))) > 1:
        return "", items
    if text[:1] in ("(", "[", "{") and len(items := _split(text[1:-1])) > 1:
        return text[0] + text[-1], items
    return "", [text]


def _split(text: str) -> list[str]:
    items, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth == 0:
            items.append("")
        else:
            items[-1] += character
    return [item for item in items if item.strip()]


def _compare_formulas(answer: str, reference: str) -> Outcome:
    if "=" not in reference:
        answer = answer.rpartition("=")[2]
    given, wanted = _values(answer), _values(reference)
    if not given or not wanted:
        return "unsure"
    pairs = list(zip(given, wanted, strict=True))
    if "=" in answer and "=" in reference and all(wanted):
        # An equation says the same when both sides are scaled.
        pairs = [(a / b, given[0] / wanted[0] or 1) for a, b in pairs]
    if all(cmath.isclose(a, b, rel_tol=1e-11, abs_tol=1e-13) for a, b in pairs):
        return "correct"
    rounded = re.search(r"\.\d", answer + reference)
    return "unsure" if rounded and cmath.isclose(*pairs[0], rel_tol=5e-3) else "wrong"


def _values(formula: str) -> list[complex]:
    if formula.count("=") == 1:
        formula = f"({formula.replace('=', ')-(')})"
    values = [evaluate(formula, partial(_point, trial)) for trial in range(3)]
    return [] if None in values else [value for value in values if value is not None]


def _point(trial: int, name: str) -> complex:
    return Random(f"{trial}{name}").uniform(0.3, 1.7)


def is_maths(text: str) -> bool:
    """Whether a short answer is written as mathematics."""
    return len(text) <= MAX_LENGTH and bool(_LOOKS_LIKE_MATHS.search(_TEXT.sub(r"\1", text)))


def last_clause(text: str) -> str | None:
    """What follows "is", a colon or the last equals sign, at the end of a text."""
    clause = _LAST_CLAUSE.search(text[-400:])
    return bare(clause[1]) if clause else None


def without_text_marks(text: str) -> str:
    """`\\text{Tuesday}` as `Tuesday`."""
    match = _TEXT.fullmatch(text)
    return match[1].strip() if match else text


def checker(target: Target) -> Check | None:
    """The check for a reference that is a formula."""
    return partial(_check, target) if is_maths(target.reference) else None


def _check(target: Target, text: str) -> Finding | None:
    finding = Finding(compare(text, target.reference), text)
    if finding.outcome != "unsure":
        return finding
    inline = [match[match.lastindex or 0].strip() for match in _INLINE.finditer(text[-2_000:])]
    clause = last_clause(text)
    for candidate in (*inline[-1:], *([clause] if clause else [])):
        finding = Finding(compare(candidate, target.reference), candidate)
        if finding.outcome == "wrong" and any(
            compare(earlier, target.reference) == "correct" for earlier in inline[-4:]
        ):
            return Finding("unsure", candidate)
        if finding.outcome != "unsure":
            break
    return finding
