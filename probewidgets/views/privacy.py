"""What a view-model may keep with `texts=False`. Every text that is not listed is withheld.

Numbers stay, and so does the shape, so that a view needs no care to survive. To let a text stay,
add its path to the view's `public`: the keys that lead to it, without places in lists, such as
`"nodes.name"`. Keys are taken to be the code's own words, so never key a dict by a user's text.
"""

import re
from collections.abc import Collection

from probewidgets.core.records import Json

WITHHELD = "(withheld)"

PUBLIC_EVERYWHERE = frozenset(
    {
        *("id", "parent", "model", "task", "capability"),
        *("status", "origin", "verification", "graded_by", "named_by"),
    }
)
"""Fields whose text stays wherever they are."""

# A case does without these, which is tidier than blanking them. One that is missing from this
# list is still withheld.
_LEFT_OUT_OF_A_CASE = frozenset(
    {
        *("question", "reference", "response", "reasoning", "extracted", "feedback", "evidence"),
        *("messages", "passages", "tools", "images", "trace", "reference_calls", "notes"),
        *("differences", "marks", "extra", "change"),
    }
)
_STAND_INS = {
    "stopped": "The run ended early. The reason is withheld, as it may quote a case.",
    "description": "",
    "boundary_words": "",
}
_FIELD_NAME = re.compile(r"[a-z0-9_]{1,32}")
_HOME_FOLDER = re.compile(r"[/\\](?:home|Users)[/\\][^/\\]+")


def withhold(value: Json, public: Collection[str], path: str = "") -> Json:
    """A copy of plain JSON values, with only the texts that may stay."""
    field = path.rpartition(".")[2]
    if isinstance(value, str):
        if path in public or field in PUBLIC_EVERYWHERE:
            return without_login(value)
        return value and _STAND_INS.get(field, WITHHELD)
    if isinstance(value, list):
        return [withhold(item, public, path) for item in value]
    if not isinstance(value, dict):
        return value
    kept, is_case = {}, "id" in value and ("status" in value or "question" in value)
    for key, item in value.items():
        inner = path if key.isdecimal() else f"{path}.{key}".removeprefix(".")
        is_dropped = is_case and key in _LEFT_OUT_OF_A_CASE and inner not in public
        if not is_dropped and (path in public or _FIELD_NAME.fullmatch(key)):
            kept[key] = withhold(item, public, inner)
    return kept


def without_login(text: str) -> str:
    """With `~` for a home folder, which a local model's name may hold."""
    return _HOME_FOLDER.sub("/~", text)
