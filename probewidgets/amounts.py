"""Finds numbers in text, however they are written."""

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
CARDINALS = {name: n for n, name in enumerate(_SMALL)} | {
    name: 10 * n for n, name in enumerate(_TENS, 2)
}
ORDINALS = {name: n for n, name in enumerate(_ORDINALS, 1)}
_SCALES = {
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
_PARTS = {"half": 2, "halves": 2, "quarter": 4} | {k: n for k, n in ORDINALS.items() if n > 2}

_SIZES = {
    "length": {
        "mm millimeter millimetre": "0.001",
        "cm centimeter centimetre": "0.01",
        "m meter metre": "1",
        "km kilometer kilometre": "1000",
        "inch inches": "0.0254",
        "ft foot feet": "0.3048",
        "yd yard": "0.9144",
        "mi mile": "1609.344",
    },
    "mass": {
        "mg milligram": "0.001",
        "g gram": "1",
        "kg kilogram kilo": "1000",
        "tonne": "1000000",
        "oz ounce": "28.349523125",
        "lb": "453.59237",
    },
    "volume": {"ml milliliter millilitre": "0.001", "l liter litre": "1"},
    "time": {
        "ms millisecond": "0.001",
        "s sec second": "1",
        "min minute": "60",
        "h hr hour": "3600",
        "day": "86400",
        "week": "604800",
    },
    "calendar": {"month": "1", "year": "12"},
    "dollars": {"cent ¢": "0.01", "$ dollar usd": "1"},
    "euros": {"€ euro eur": "1"},
    "sterling": {"£ gbp": "1"},
    "celsius": {"°c celsius": "1"},
    "fahrenheit": {"°f fahrenheit": "1"},
    "share": {"% percent": "0.01"},
}


class Unit(NamedTuple):
    """What is measured, and how large one of it is."""

    measures: str
    size: Fraction


UNITS = {
    name + plural: Unit(measures, Fraction(size))
    for measures, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
    for plural in (("", "s") if len(name) > 1 else ("",))
}

_GROUPED = (
    r"\d{1,3}(?:(?:,|\{,\}|,\\!|\\,|[\u202f\u00a0\u2009'_])\d{3}){1,30}|\d{1,3}(?:\ \d{3}){1,9}"
    r"|\d\d?(?:,\d\d){1,9},\d{3}"
)
_WORD = "|".join(sorted([*CARDINALS, *_SCALES], key=len, reverse=True))
_NUMBER = re.compile(
    rf"""(?=[-−–$€£¥\\\d.¼-¾⅐-⅞]|\b[a-z])
    (?P<minus>(?<![\w)%}}-])(?<![\d)%]\ )[-−–]|\bnegative\ |(?<![\d)]\ )\bminus\ )?
    (?:\\?(?P<currency>[$€£¥])\ ?(?P<minus2>[-−])?)?
    (?:
      (?:(?P<whole>\d{{1,9}})\ ?)?(?:
          \\[dt]?frac\{{(?P<top>-?\d{{1,40}})\}}\{{(?P<bottom>\d{{1,40}})\}}|(?P<vulgar>[¼-¾⅐-⅞]))
     |(?<![\d./])(?:(?P<whole2>\d{{1,9}})\ )?(?P<top2>\d{{1,40}})[/⁄](?P<bottom2>\d{{1,40}})
          (?![\d/]|\.\d)
     |(?<![\d.])(?<![a-z_^])(?:
          (?P<comma>(?:\d{{1,3}}(?:\.\d{{3}}){{1,9}},\d{{1,9}}|(?<!,)\d{{1,9}},\d{{1,2}})(?!\d|[,.]\d))
         |(?P<digits>(?:{_GROUPED}|\d{{1,1000}})(?!\d)(?:\.\d{{1,1000}})?|\.\d{{1,1000}}))
       (?:e(?P<power>[-+]?\d{{1,3}})\b
         |\ ?(?:[x×*]|\\times|\\cdot)\ ?10\^[{{(]?(?P<power2>[-−]?\d{{1,3}})(?!\d)[}})]?)?
       (?:\ (?P<scale>{"|".join(_SCALES)})\b|(?P<thousands>(?-i:k))\b|(?:st|nd|rd|th)\b)?
     |\b(?P<words>(?:a\ (?=hundred|thousand|million))?(?:{_WORD})
          (?:(?:[ -]|(?<=[dn]),?\ (?:and\ )?)(?:{_WORD})\b){{0,24}})\b
       (?:[ -](?P<part>{"|".join(_PARTS)})s?\b|\ point(?P<places>(?:\ (?:{_WORD})\b){{1,9}}))?
    )(?P<half>\ and\ a\ half)?""",
    re.I | re.X,
)
_UNIT = re.compile(
    r"\$?\\?[ ,\xa0]?(?:\\text\{ ?|degrees )?\\?(%|¢|€|°[CF]|[a-zA-Z]{1,12})(?![\w/^²³'’])"
)
_PRONOUN = re.compile(r"\b(?:the|this|that|no|each|which|any|every|\w{1,9}e(?:r|st)) $", re.I)


class Amount(NamedTuple):
    """A number in a text."""

    start: int
    end: int
    value: Fraction
    places: int = 0
    """The decimal places that were written."""
    unit: Unit | None = None
    scale: int = 1
    """The "million" of "2 million", which is already in the value."""


@lru_cache(maxsize=64)
def amounts_in(text: str) -> tuple[Amount, ...]:
    """Every number in a text, in digits or in words."""
    found = []
    for match in _NUMBER.finditer(text):
        if (match["words"] or "").lower() == "one" and not match["part"]:
            before = _PRONOUN.search(text, max(match.start() - 16, 0), match.start())
            if before or text.startswith(" of ", match.end()):
                continue
        try:
            value = _size(match) + Fraction(bool(match["half"]), 2)
        except (ZeroDivisionError, KeyError):
            continue
        scale = 1000 if match["thousands"] else _SCALES.get((match["scale"] or "").lower(), 1)
        sign = -1 if match["minus"] or match["minus2"] else 1
        places = len((match["digits"] or "").partition(".")[2])
        after = _UNIT.match(text, match.end())
        unit = UNITS.get(after[1].lower()) if after else None
        end = after.end() if after and after[1] == "%" else match.end()
        # A dollar sign on both sides is LaTeX, not money.
        if match["currency"] and not text.startswith("$", match.end()):
            unit = UNITS.get(match["currency"])
        found.append(Amount(match.start(), end, sign * value * scale, places, unit, scale))
    return tuple(found)


def _size(match: re.Match[str]) -> Fraction:
    if match["words"]:
        places = "".join(str(CARDINALS[word]) for word in (match["places"] or "").lower().split())
        value = _spelled(match["words"]) + Fraction(f"0.{places}0")
        return value / _PARTS[match["part"].lower()] if match["part"] else value
    whole = int(match["whole"] or match["whole2"] or 0)
    if match["vulgar"]:
        return whole + Fraction(unicodedata.numeric(match["vulgar"])).limit_denominator(10)
    if top := match["top"] or match["top2"]:
        return whole + Fraction(int(top), int(match["bottom"] or match["bottom2"]))
    digits = match["digits"] or match["comma"].replace(".", "").replace(",", ".")
    power = int((match["power"] or match["power2"] or "0").replace("−", "-"))
    return Fraction(re.sub(r"[^\d.]", "", digits)) * Fraction(10) ** power


def _spelled(text: str) -> int:
    total = group = 0
    for word in re.findall(r"\w+", text.lower()):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        else:
            group += CARDINALS.get(word, 0)
    return total + group
