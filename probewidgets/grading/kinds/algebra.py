"""The program that `formulas` runs: each line in is a JSON pair, each line out an outcome.

It imports nothing of the package, so that it starts quickly.
"""

import json
import sys
from dataclasses import replace
from typing import Any

import sympy
from math_verify import LatexExtractionConfig, parse, verify

_DIGITS = 1_000
"""Inside sets and equations, math-verify takes a difference past this many digits as none."""
_USUAL = LatexExtractionConfig()
# Units are gone already, and this would take the m of "2 m" for one.
_LATEX = replace(_USUAL, normalization_config=replace(_USUAL.normalization_config, units=False))


def compare(answer: str, reference: str) -> str:
    """Decimals are exact fractions here, so one that only rounds the other side is unsure."""
    ours, theirs = _parsed(answer), _parsed(reference)
    if isinstance(ours, sympy.Eq) and not isinstance(theirs, sympy.Eq):
        ours = ours.rhs
    if _is_same(_exact(ours), _exact(theirs)):
        return "correct"
    if not ours.has(sympy.Float) and not theirs.has(sympy.Float):
        return "wrong"
    if _is_expression(ours) and _is_expression(theirs) and ours.is_number and theirs.is_number:
        return "unsure" if abs(sympy.N(ours - theirs)) <= abs(sympy.N(theirs)) / 100 else "wrong"
    return "unsure" if verify(theirs, ours, float_rounding=1, timeout_seconds=None) else "wrong"


def _is_same(ours: Any, theirs: Any) -> bool:
    if not _is_expression(ours) or not _is_expression(theirs):
        options = {"numeric_precision": _DIGITS, "allow_set_relation_comp": True}
        return bool(verify(theirs, ours, timeout_seconds=None, **options))
    if ours == theirs or (difference := ours.doit() - theirs.doit()) == 0:
        return True
    # One point where the two differ is a proof, and much quicker than simplifying.
    symbols = sorted(difference.free_symbols, key=str)
    for sign in (1, -1):
        point = {
            s: sympy.Rational(7 + 4 * at, 13) * sign ** (at + 1) for at, s in enumerate(symbols)
        }
        size = abs(difference.subs(point).evalf(30, chop=True))
        if size.is_comparable and size > 0:
            return False
    sympy.core.random.seed(0)  # It tries random points, and a verdict must not depend on luck.
    same = difference.equals(0)
    if same is None:
        raise ValueError("sympy cannot tell")
    return bool(same)


def _parsed(formula: str) -> Any:
    options = {"fallback_mode": "no_fallback", "extraction_mode": "first_match"}
    [value] = parse(rf"$\boxed{{{formula}}}$", [_LATEX], parsing_timeout=None, **options)
    # The parser makes symbols real or complex, formula by formula.
    usual = {
        s: sympy.I if str(s) == "i" else sympy.Symbol(str(s), real=True) for s in value.free_symbols
    }
    return value.xreplace(usual) if _is_expression(value) else value


def _exact(value: Any) -> Any:
    decimals = {number: sympy.Rational(str(number)) for number in value.atoms(sympy.Float)}
    return value.xreplace(decimals) if decimals else value


def _is_expression(value: Any) -> bool:
    return isinstance(value, sympy.Expr) and not value.is_Matrix


if __name__ == "__main__":
    for line in sys.stdin:
        try:
            outcome = compare(*json.loads(line))
        except Exception:  # What the libraries cannot read or decide, they raise on in many ways.
            outcome = "unsure"
        sys.stdout.write(outcome + "\n")
        sys.stdout.flush()
