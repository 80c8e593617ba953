"""Amounts in a text, however they are written: with signs, fractions, words and units."""

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from probewidgets.core.parsing.numerals import ORDINALS, SMALL, TENS, WORD_VALUES

_SCALES = {
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
_MULTIPLES = _SCALES | {"dozen": 12, "k": 10**3, "m": 10**6, "b": 10**9, "bn": 10**9}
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
        "mcg µg μg microgram": "0.000001",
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
        "month": "2629746",  # On average.
        "year": "31556952",
    },
    "dollars": {"cent ¢": "0.01", "$ dollar usd": "1"},
    "euros": {"€ euro eur": "1"},
    "yen": {"¥ yen jpy": "1"},
    "rupees": {"₹ rupee inr": "1"},
    "speed": {"kph": "5/18", "mph": "0.44704"},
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
    r"\d{1,3}(?:(?:,|\{,\}|,\\!|\\,|[\u202f\u00a0\u2009'_])\d{3}){1,30}"
    r"|\d{1,3}(?:\ \d{3}){1,9}(?!-[a-z])|\d\d?(?:,\d\d){1,9},\d{3}"
)
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
_TEN, _DIGIT = "|".join(TENS), "|".join(SMALL[:10])
_UNDER_100 = rf"(?:(?:{_TEN})(?:[ -](?:{_DIGIT})\b)?|{'|'.join(SMALL)})\b"
_SCALED = rf"{_SCALE}(?:(?:,?\ (?:and\ )?|-){_UNDER_100})?"
_PART = "|".join(_PARTS)
_AMOUNT = re.compile(
    rf"""(?=[-−–$€£¥₹\\\d.¼-¾⅐-⅞]|\b[a-z])  # Skips most places quickly.
    (?P<minus>(?<![\w)%}}-])(?<![\d)%]\ )[-−–]|(?<==\ )[-−]\ |\bnegative\ |(?<![\d)]\ )\bminus\ )?
    (?:\\?(?P<currency>[$€£¥₹])\ ?(?P<minus2>[-−])?)?
    (?:
      # 1\frac{{1}}{{2}} or 1½
      (?:(?P<whole>\d{{1,9}})\ ?)?(?:
          \\[dt]?frac\{{(?P<top>-?\d{{1,40}})\}}\{{(?P<bottom>\d{{1,40}})\}}|(?P<vulgar>[¼-¾⅐-⅞]))
      # 1 1/2
     |(?<![\d./])(?:(?P<whole2>\d{{1,9}})\ )?(?P<top2>\d{{1,40}})[/⁄](?P<bottom2>\d{{1,40}})
          (?![\d/]|\.\d)
      # Digits that are no subscript or exponent: 1.234,5 or 1,234.5
     |(?<![\da-z^])(?<!\d\.)(?<![^\s_]_)(?:0b(?=[01]))?(?:
          (?P<comma>(?:\d{{1,3}}(?:\.\d{{3}}){{1,9}},\d{{1,9}}|(?<!,)(?:\d{{1,9}},\d\d?|0,\d{{3,9}}))
              (?!\d|[,.]\d))
         |(?P<digits>(?:{_GROUPED}|\d{{1,1000}})(?!\d)(?:\.\d{{1,1000}})?|(?<!\.)\.\d{{1,1000}}))
       (?:e(?P<power>[-+]?\d{{1,3}})\b
         |\ ?(?:[x×*]|\\times|\\cdot)\ ?10
          (?:\^[{{(]?(?P<power2>[-−]?\d{{1,3}})(?!\d)[}})]?|(?P<power3>⁻?[⁰¹²³⁴-⁹]{{1,3}})))?
       # Without a currency, K is for kelvins and m for metres.
       (?:(?P<suffix>(?(currency)(?:bn|[kmb])(?!\$)|(?-i:k|bn)))\b|(?:st|nd|rd|th)\b)?
     |\b(?P<ordinal>(?:{_TEN})-(?:{"|".join(list(ORDINALS)[:9])}))\b
     |\b(?P<words>(?:(?:half\ )?a\ |{_UNDER_100}[ -])?{_SCALED}(?:[ -]{_SCALED}){{0,8}}
         |{_UNDER_100})
       # "Three fifths" is a fraction, and "three fifth graders" is not.
       (?:(?:-|(?<=one)\ |\ (?=[a-z]{{4,12}}s\b))(?P<part>{_PART})s?\b
         |\ point(?P<places>(?:\ {_UNDER_100}){{1,9}}))?
    )
    (?P<half>\ and\ a\ half)?
    (?:(?:\ |\ ?\\text\{{\ ?)(?P<scale>{_SCALE}|dozen\b)\}}?)?""",
    re.I | re.X,
)
_UNIT = re.compile(
    r"\$?\\?[ ,\xa0]?(?:\\text\{ ?|degrees |(?P<before>square|sq|cubic) )?\\?"
    r"(?P<name>%|¢|€|°[CF]|[a-zA-Zµμ]{1,12})(?P<after>\}?\^[23]|[²³]| squared| cubed)?"
    r"(?:(?:/| per )(?P<per>h|hr|hour|s|second))?(?![\w/^'’])"
)
_PRONOUN = re.compile(r"\b(?:the|this|that|no|each|which|any|every|\w{1,9}e(?:r|st)) $", re.I)
_BEFORE = re.compile(r"(?:[a-z] ?= ?|about |approximately |around |~)?", re.I)
_AFTER = re.compile(
    r" ?(?:°[CF]?|\^\{?\\circ\}?|[¢€]|\\text\{[ a-z/]{1,20}\}(?:\^[23])?)?"
    r"| ?(?:square |sq |cubic |degrees )?(?!squared|cubed)(?P<word>[a-zA-Zµμ/]{1,12})"
    r"(?:[²³]|\^[23]| squared| cubed)?"
)


class Amount(NamedTuple):
    """A number in a text."""

    start: int
    end: int
    value: Fraction
    places: int = 0
    """The decimal places that were written."""
    unit: Unit | None = None
    scale: Fraction | int = 1
    """The "million" of "2 million" or the "quarters" of "three quarters". It is in the value."""


def as_amount(text: str) -> Amount | None:
    """The amount that a text is, if it is nothing more than a number and perhaps a unit."""
    if text.isdecimal() and len(text) < 100:  # The commonest answer needs no pattern.
        return Amount(0, len(text), Fraction(int(text)))
    if len(text) > 2_000 or text.count(" ") > 24 or len(found := amounts_in(text)) != 1:
        return None
    amount = found[0]
    after = _AFTER.fullmatch(text, amount.end)
    if not after or not _BEFORE.fullmatch(text, 0, amount.start):
        return None
    # "2x" and "3 Idiots" are not amounts.
    word = after["word"]
    counts = not word or amount.unit or (text[amount.end] == " " and word.islower() and word[1:])
    return amount if counts else None


@lru_cache(maxsize=64)
def amounts_in(text: str) -> tuple[Amount, ...]:
    """Every number in a text, in digits or in words."""
    found = []
    for match in _AMOUNT.finditer(text):
        try:
            if not _is_pronoun(match):
                found.append(_amount(match))
        except (ZeroDivisionError, KeyError):
            continue  # 1/0, or a word that matched only through Unicode's letter cases.
    return tuple(found)


def _is_pronoun(match: re.Match[str]) -> bool:
    """Whether it is the "one" of "the larger one" or "one of them"."""
    text, (start, end) = match.string, match.span()
    return match[0].lower() == "one" and bool(
        _PRONOUN.search(text, max(start - 16, 0), start) or text.startswith(" of ", end)
    )


def _amount(match: re.Match[str]) -> Amount:
    scale: Fraction | int = _MULTIPLES.get((match["scale"] or match["suffix"] or "").lower(), 1)
    if match["part"]:
        scale = Fraction(scale, _PARTS[match["part"].lower()])
    value = _magnitude(match) + Fraction(1, 2) if match["half"] else _magnitude(match)
    if scale != 1:
        value *= scale
    if match["minus"] or match["minus2"]:
        value = -value
    places = len((match["digits"] or "").partition(".")[2])
    after = _UNIT.match(match.string, match.end())
    unit = _unit(after) if after else None
    end = after.end() if after and after["name"] == "%" else match.end()
    # A dollar sign on both sides is LaTeX, not money.
    if match["currency"] and not match.string.startswith("$", match.end()):
        unit = UNITS.get(match["currency"])
    return Amount(match.start(), end, value, places, unit, scale)


def _unit(match: re.Match[str]) -> Unit | None:
    unit, power = UNITS.get(match["name"].lower()), match["before"] or match["after"]
    if unit and match["per"] and unit.measures == "length":
        return Unit("speed", unit.size / UNITS[match["per"]].size)
    if not unit or not power:
        return unit
    if unit.measures != "length":
        return None
    is_cubic = power.endswith(("cubic", "cubed", "3", "³"))
    return Unit("volume", unit.size**3 * 1000) if is_cubic else Unit("area", unit.size**2)


def _magnitude(match: re.Match[str]) -> Fraction:
    """The value without its sign and scale."""
    if words := match["words"] or match["ordinal"]:
        places = "".join(str(WORD_VALUES[word]) for word in (match["places"] or "").lower().split())
        return _value_of_words(words.lower()) + Fraction(f"0.{places}0")
    whole = int(match["whole"] or match["whole2"] or 0)
    if match["vulgar"]:
        return whole + Fraction(unicodedata.numeric(match["vulgar"])).limit_denominator(10)
    if top := match["top"] or match["top2"]:
        return whole + Fraction(int(top), int(match["bottom"] or match["bottom2"]))
    digits = match["digits"] or match["comma"].replace(".", "").replace(",", ".")
    exponent = match["power"] or match["power2"] or match["power3"] or "0"
    if exponent == "0" and digits.isdecimal():
        return Fraction(int(digits))
    power = int(unicodedata.normalize("NFKC", exponent).replace("−", "-"))
    return Fraction(re.sub(r"[^\d.]", "", digits) + f"e{power}")


def _value_of_words(words: str) -> Fraction:
    total = group = 0
    for word in re.findall(r"\w+", words):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in _SCALES and 0 < total < _SCALES[word]:  # "Two thousand million"
            total, group = (total + group) * _SCALES[word], 0
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        else:
            group += WORD_VALUES.get(word) or ORDINALS.get(word, 0)
    return Fraction(total + group, 2 if words.startswith("half") else 1)
