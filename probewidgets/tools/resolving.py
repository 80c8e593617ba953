"""Turns what the user passed as `tools` into look-ups."""

import inspect
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import urlsplit

from probewidgets.errors import InputError, ProbeError
from probewidgets.tools.documents import Documents
from probewidgets.tools.web import WIKIPEDIA, Searxng, Wiki

_RESERVED = ("python", "reasoning", "none")
"""The planner's other choices."""


class OwnTool:
    """A user's function from a query to a passage, or to a list of them."""

    inspires = False

    def __init__(self, function: Callable[[str], Any], name: str) -> None:
        self.name, self._function = name, function
        self.description = " ".join((inspect.getdoc(function) or "Looks facts up.").split())[:500]

    def __call__(self, query: str) -> list[tuple[str, str]]:
        try:
            found = self._function(query)
            passages = found if isinstance(found, list | tuple) else [found]
            return [(self.name, str(text)) for text in passages if text is not None and text != ""]
        except Exception as error:
            # The message could hold a key, and this text is stored as evidence.
            raise ProbeError(
                f"{self.name}({query!r}) raised {type(error).__name__}. Call it to see why."
            ) from error


LookUpTool: TypeAlias = Documents | Wiki | Searxng | OwnTool


def look_ups(tools: Iterable[object]) -> Sequence[LookUpTool]:
    """A look-up for each tool, under a name of its own. Reads no document and sends no request."""
    resolved: list[LookUpTool] = []
    for tool in map(_resolve, tools):
        if tool.name.casefold() in (*_RESERVED, *(other.name.casefold() for other in resolved)):
            tool.name += f"_{len(resolved) + 1}"
        resolved.append(tool)
    return resolved


def _resolve(tool: object) -> LookUpTool:
    if callable(tool) and not inspect.iscoroutinefunction(tool):
        name = getattr(tool, "__name__", "")
        return OwnTool(tool, name if name.isidentifier() else "look_up")
    if isinstance(tool, str) and tool == "wikipedia":
        return Wiki(WIKIPEDIA, "wikipedia")
    if isinstance(tool, str) and tool.startswith(("http://", "https://")):
        parts = urlsplit(tool)
        if parts.username or parts.password or parts.query or parts.fragment:
            raise InputError(
                f"The address of {parts.hostname} in tools has a login or a query. "
                "Pass the bare address, or a function that does the search."
            )
        address = tool.rstrip("/").removesuffix("/search")
        return Wiki(address, "wiki") if address.endswith("api.php") else Searxng(address, "web")
    # Path.is_dir would raise for a long text, such as a document passed in place of its folder.
    if isinstance(tool, str | Path) and os.path.isdir(os.path.expanduser(tool)):  # noqa: PTH111, PTH112
        return Documents(Path(tool).expanduser())
    raise InputError(
        f"{tool!r:.200} in tools is not usable. Pass a folder of documents, 'wikipedia', the "
        "address of a SearXNG server, or a plain function from a query to text."
    )
