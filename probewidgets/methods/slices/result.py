"""The result of `slices`."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from probewidgets.core import frames
from probewidgets.core.conditions import Condition, Features, Finder, Found, Mask, described
from probewidgets.core.ports import ResultStore
from probewidgets.core.records import Json, digest
from probewidgets.core.results import Result
from probewidgets.core.statistics import Rate
from probewidgets.core.wording import counted, listing
from probewidgets.errors import InputError

KEY = "slices"
_SHOWN = 5


@dataclass(frozen=True)
class Sources:
    """What slices read. Each is read again after an edit."""

    model: str
    pass_mark: float
    cases: Callable[[], pd.DataFrame]
    sample: Callable[[], pd.DataFrame]
    """The attempts that may enter a rate."""
    revision: Callable[[], object]
    """Changes whenever a score may have."""
    result_store: ResultStore
    load: Callable[[Any], pd.DataFrame]
    search: Callable[["Slice", int], Result] | None


class _State:
    """The slices of one set of scores."""

    def __init__(self, sources: Sources) -> None:
        self.sample = sources.sample()
        cases = sources.cases()
        scores = cases["id"].map(frames.case_scores(self.sample))
        self.features = Features(cases[scores.notna()])
        self.scores = scores.dropna().to_numpy(float)
        self.unscored = self.sample["id"].nunique() - len(self.scores)
        self.found = self._stored_or_found(sources.result_store)

    def _stored_or_found(self, store: ResultStore) -> list[Found]:
        table = self.features.cases
        rows = pd.util.hash_pandas_object(table.astype(frames.TEXT).assign(score=self.scores))
        mark: Json = {"version": 1, "data": digest(list(table), int(rows.sum()))}
        document = store.get(KEY)
        if document is None or not mark.items() <= document.items():
            found = Finder(self.features).find(1 - self.scores)
            document = mark | {"found": [asdict(each) for each in found]}
            store.put(KEY, document)
        return [
            Found(_conditions(each["conditions"]), _conditions(each["twins"]))
            for each in document["found"]
        ]


def _conditions(listed: list[Json]) -> tuple[Condition, ...]:
    return tuple(Condition(**fields) for fields in listed)


@dataclass(frozen=True, repr=False)
class Slice:
    """The cases that meet a condition. Pass it to `study.search` or `pw.export`."""

    id: str
    _found: Found
    _state: _State

    @property
    def name(self) -> str:
        text = described(self._found.conditions)
        return f"T{text[1:]}" if text.startswith("the ") else text

    @property
    def size(self) -> int:
        """How many scored cases it holds."""
        return self._rate.size

    @property
    def accuracy(self) -> float:
        return self._rate.value

    @property
    def interval(self) -> tuple[float, float]:
        """The accuracy's 95% interval, for this slice taken alone."""
        return self._rate.low, self._rate.high

    def to_frame(self) -> pd.DataFrame:
        """A row per attempt at its cases."""
        sample, ids = self._state.sample, self._state.features.cases["id"][self._inside]
        return sample[sample["id"].isin(ids)].reset_index(drop=True)

    @cached_property
    def _inside(self) -> Mask:
        return self._state.features.mask(*self._found.conditions)

    @cached_property
    def _rate(self) -> Rate:
        return Rate.of(self._state.scores[self._inside])

    @cached_property
    def _others(self) -> Rate:
        return Rate.of(self._state.scores[~self._inside])

    def __repr__(self) -> str:
        return f"{self.id} {self.name}: {self._rate}, against {self._others.value:.2f} elsewhere"


class Slices(Result):
    """Conditions under which the model does worse, the most telling first.

    Iterate over it, or index it by id or position, to get a `Slice`.
    """

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._kept: tuple[object, _State, list[Slice]] | None = None
        self._now()

    def _now(self) -> tuple[_State, list[Slice]]:
        revision = self._sources.revision()
        if self._kept is None or self._kept[0] != revision:
            state = _State(self._sources)
            slices = [Slice(f"s{n}", found, state) for n, found in enumerate(state.found, 1)]
            self._kept = (revision, state, slices)
        return self._kept[1:]

    def __iter__(self) -> Iterator[Slice]:
        return iter(self._now()[1])

    def __len__(self) -> int:
        return len(self._now()[1])

    def __getitem__(self, slice: str | int) -> Slice:
        slices = list(self)
        if isinstance(slice, int) and -len(slices) <= slice < len(slices):
            return slices[slice]
        for each in slices:
            if each.id == slice:
                return each
        known = listing("Pass one of", (each.id for each in slices)) or "None was found"
        raise InputError(f"There is no slice {slice!r:.60}. {known}.")

    def to_frame(self) -> pd.DataFrame:
        """A row per slice: `slice`, `name`, `size`, `accuracy`, `low`, `high` and `elsewhere`."""
        rows = [(s.id, s.name, s.size, s.accuracy, *s.interval, s._others.value) for s in self]
        names = ["slice", "name", "size", "accuracy", "low", "high", "elsewhere"]
        return pd.DataFrame(rows, columns=names)

    def locate(self, frame: Any) -> list[list[str]]:
        """For each row of a table of cases, the ids of the slices that it falls into."""
        features = Features(self._sources.load(frame))
        located: list[list[str]] = [[] for _ in range(len(features))]
        for each in self:
            for row in np.flatnonzero(features.mask(*each._found.conditions)):
                located[row].append(each.id)
        return located

    def __repr__(self) -> str:
        state, slices = self._now()
        if not len(state.scores):
            return "No case has a score yet. Run study.evaluate() first."
        among = f"among {counted(len(state.scores), 'scored case')}"
        if not slices:
            return f"No slice is weaker than chance would explain, {among}."
        more = [f"and {len(slices) - _SHOWN} more"] * (len(slices) > _SHOWN)
        lines = [f"{counted(len(slices), 'weak slice')} {among}:", *map(repr, slices[:_SHOWN])]
        return "\n".join(lines + more)
