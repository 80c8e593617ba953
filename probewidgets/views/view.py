"""What a view is, and which one shows a result."""

import json
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd
from markupsafe import Markup
from pydantic_core import PydanticSerializationError, to_json

from probewidgets.core.records import Json
from probewidgets.core.results import Result
from probewidgets.core.wording import mended
from probewidgets.views.privacy import withhold
from probewidgets.views.shared import Shared

Shown = TypeVar("Shown", bound=Result)

# By the name of the result's class, so that showing one result imports no other method.
_VIEW_NAMES = {
    "Attribution": "attribution",
    "CapabilityTree": "capabilities",
    "Comparison": "comparison",
    "Discovery": "discovery",
    "Estimate": "estimate",
    "Evaluation": "evaluation",
    "Explanation": "explanation",
    "Modes": "modes",
    "Overview": "overview",
    "Recheck": "recheck",
    "SearchTree": "search",
    "Slices": "slices",
    "TrainedJudge": "judge",
    "Trial": "trial",
}


@dataclass(frozen=True, slots=True)
class Options:
    """Where a view-model is going."""

    texts: bool = True
    room: int = 1_500_000
    """How many characters of case text it may hold."""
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
    """Actions that leave this result as it is, so that the view is not made again."""
    select: Callable[[Shown, Json], pd.DataFrame] | None = None
    public: Collection[str] = ()
    """The paths of the texts that may stay with `texts=False`. See `privacy`."""

    def model(self, result: Shown, options: Options) -> Json:
        """The view-model as plain JSON values. What cases have in common is under `shared`."""
        places: dict[Hashable, int] = {}

        def pointer(value: object) -> Json:
            if isinstance(value, Shared):
                return {"$shared": places.setdefault(value.value, len(places))}
            return _plain(value)

        data = json.loads(encode(self.data(result, options), pointer))
        if not options.texts:
            return withhold(data, self.public)
        return data | {"shared": json.loads(encode(list(places)))} if places else data


def button(method: Callable[..., object]) -> Callable[..., object]:
    """An editing method as an action. A click always counts, even if its call is in the log."""
    return partial(method, again=True)


def _plain(value: object) -> Json:
    if isinstance(value, Shared):
        return value.value
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return None if value is pd.NA else str(value)


def encode(value: Json, fallback: Callable[[object], Json] = _plain) -> bytes:
    """JSON that a browser can parse: NaN becomes null, and NumPy values plain ones."""
    write = partial(to_json, inf_nan_mode="null", bytes_mode="base64", fallback=fallback)
    try:
        return write(value)
    except (PydanticSerializationError, UnicodeEncodeError):
        return write(mended(value))


def view_of(result: object) -> View[Any] | None:
    """The view of a result, if it has one."""
    for kind in type(result).__mro__:
        if name := _VIEW_NAMES.get(kind.__name__):
            view: View[Any] = import_module(f"probewidgets.views.{name}").VIEW
            if isinstance(result, view.result):
                return view
    return None
