"""Whether two whole values are the same, each read by its kind."""

import re
from math import isclose

from probewidgets.core.parsing.amounts import UNITS, Amount, as_amount
from probewidgets.core.parsing.dates import same_moment
from probewidgets.core.parsing.prose import bare, fold
from probewidgets.core.records import Json

TRUTH = {"yes": True, "true": True, "no": False, "false": False}

_ARTICLE = re.compile(r"^(?:the|an?) (?=[a-z]{2})")
_CODE = re.compile(r"0\d+")
"""Leading zeros show that digits are a code, such as a postcode, and not a number."""


def same_value(a: Json, b: Json) -> bool:
    """Whether two JSON values mean the same. It is symmetric, and a part is not the whole.

    Numbers, amounts, dates and truth values are compared by value, also when written as text.
    Other text may differ in letter case, accents and spacing. Lists are compared in order.
    """
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same_value(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(same_value, a, b))
    if not isinstance(a, str | int | float) or not isinstance(b, str | int | float):
        return bool(a == b)
    if isinstance(a, float) and isinstance(b, float):
        return isclose(a, b, rel_tol=1e-14) or str(a) == str(b)
    return a is b or _same_text(str(a), str(b))


def _same_text(a: str, b: str) -> bool:
    if (first := _spelling(a)) == (second := _spelling(b)):
        return True
    if first in TRUTH:
        return TRUTH[first] == TRUTH.get(second)
    a, b = bare(a), bare(b)
    if (y := as_amount(b)) and (x := as_amount(a)):
        counted = {a[x.end :].strip().removesuffix("s"), b[y.end :].strip().removesuffix("s")}
        if not x.unit and not y.unit and len(counted) > 1 and all(map(str.isalpha, counted)):
            return False  # 12 apples are not 12 pears.
        return _same_amount(x, y) and not (_CODE.fullmatch(a) or _CODE.fullmatch(b))
    return same_moment(a, b)


def _same_amount(a: Amount, b: Amount) -> bool:
    if a.unit and b.unit:
        return a.unit.measures == b.unit.measures and a.value * a.unit.size == b.value * b.unit.size
    a, b = (a, b) if a.unit else (b, a)
    return a.value == b.value or (a.unit == UNITS["%"] and a.value / 100 == b.value)


def _spelling(text: str) -> str:
    return _ARTICLE.sub("", " ".join(fold(bare(text)).replace("’", "'").split()))
