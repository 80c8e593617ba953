"""Numbers, names and other people's text inside what we write."""

import re
from collections.abc import Iterable
from typing import Any

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Such as `1 case` or `1,200 cases`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(lead: str, names: Iterable[object]) -> str:
    """Quoted names after a lead, for an error message, or nothing if there are none."""
    listed = ", ".join(map(repr, names))
    return f"{lead} {listed}" if listed else ""


def mended(value: Any) -> Any:
    """JSON values with U+FFFD for each half of a surrogate pair, such as an emoji cut in two.

    JSON can spell such a half, but UTF-8 cannot, so no page or frame could hold it.
    """
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, dict):
        return {mended(key): mended(item) for key, item in value.items()}
    return [mended(item) for item in value] if isinstance(value, list | tuple) else value


def xml_safe(text: str) -> str:
    """With U+FFFD for each character that XML, and so a workbook or an SVG, cannot hold."""
    return _NOT_XML.sub("\ufffd", text)
