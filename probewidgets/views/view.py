"""What a view is, and which one shows a result."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd
from markupsafe import Markup
from pydantic_core import to_json

from probewidgets.records import Json
from probewidgets.results import Result

Shown = TypeVar("Shown", bound=Result)

TEXT_KEYS = frozenset(
    {
        *("question", "reference", "response", "reasoning", "context", "extracted"),
        *("feedback", "evidence", "marks", "parameters", "extra"),
    }
)
"""A view-model keeps whatever quotes a case under these keys, so that it can be left out."""

# A result's view is named after its package, unless the package has several kinds of result.
_VIEWS_OF_PACKAGE = {
    "estimation": ("estimate", "discovery"),
    "comparison": ("comparison", "recheck"),
    "evaluation": ("evaluation", "overview", "trial"),
}


@dataclass(frozen=True, slots=True)
class Options:
    """Where a view-model is going."""

    texts: bool = True
    room: int = 1_500_000
    """How many characters of case text it may hold."""
    growing: bool = False
    """The result is still being made, so this view-model will soon be replaced."""
    report: bool = False


@dataclass(frozen=True, kw_only=True)
class View(Generic[Shown]):
    """How one kind of result is shown. `name` is also the name of its component in `js/src`."""

    name: str
    title: str
    result: type[Shown]
    data: Callable[[Shown, Options], Json]
    summary: Callable[[Json], Markup]
    """Static HTML made from the view-model, for readers without scripts."""
    findings: Callable[[Json], list[str]] = lambda _: []
    """Plain sentences made from the view-model, the most important first."""
    actions: Mapping[str, Callable[..., object]] = field(default_factory=dict)
    """Each takes the result, then the browser's arguments by keyword."""
    queries: Mapping[str, Callable[..., object]] = field(default_factory=dict)
    """Actions that change nothing."""
    select: Callable[[Shown, Json], pd.DataFrame] | None = None

    def model(self, result: Shown, options: Options) -> Json:
        """The view-model as plain JSON values."""
        return json.loads(
            encode(self.data(result, options)),
            object_hook=None if options.texts else _without_texts,
        )


def _without_texts(fields: dict[str, Json]) -> dict[str, Json]:
    return {key: value for key, value in fields.items() if key not in TEXT_KEYS}


def _plain(value: object) -> Json:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return None if value is pd.NA else str(value)


def encode(value: Json) -> bytes:
    """JSON that a browser can parse: NaN becomes null, and NumPy values plain ones."""
    return to_json(value, inf_nan_mode="null", bytes_mode="base64", fallback=_plain)


def view_of(result: object) -> View[Any] | None:
    """The view of a result, if it has one. Only the views of its own package are imported."""
    for kind in type(result).__mro__:
        root, _, rest = kind.__module__.partition(".")
        package = rest.partition(".")[0]
        if root != "probewidgets" or not package:
            continue
        for name in _VIEWS_OF_PACKAGE.get(package, (package,)):
            if find_spec(module := f"probewidgets.views.{name}"):
                view: View[Any] = import_module(module).VIEW
                if isinstance(result, view.result):
                    return view
    return None
