"""Numbers, names and other people's text inside what we write."""

import re
from collections.abc import Iterable

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Such as `1 case` or `1,200 cases`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(lead: str, names: Iterable[object]) -> str:
    """Quoted names after a lead, for an error message, or nothing if there are none."""
    listed = ", ".join(map(repr, names))
    return f"{lead} {listed}" if listed else ""


def xml_safe(text: str) -> str:
    """With U+FFFD for each character that XML, and so a workbook or an SVG, cannot hold."""
    return _NOT_XML.sub("\ufffd", text)
