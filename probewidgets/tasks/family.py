"""The `task` decorator: a function of a few parameters becomes a family of cases."""

import inspect
import itertools
import math
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeGuard

import numpy as np

from probewidgets.core.records import Case, Json, Origin, case_id, probe_id
from probewidgets.errors import InputError

MAX_LISTED_VALUES = 1_000_000
MAX_RANGE = 2**63 - 1
"""The longest range whose length Python can take."""
_EXAMPLE = "@pw.task(a=range(1, 100), unit=['m', 'km'])"


class Task:
    """A family of cases with an exact solver. Calling it calls the user's function."""

    def __init__(self, function: Callable[..., Any], space: Mapping[str, Iterable[Any]]) -> None:
        self.name: str = getattr(function, "__name__", type(function).__name__)
        self.__doc__ = inspect.getdoc(function) if inspect.isroutine(function) else None
        self._function = function
        self._values = {key: _values(key, values) for key, values in space.items()}
        self.space: Mapping[str, Sequence[Json]] = {
            key: values if isinstance(values, range) else tuple(values)
            for key, values in self._values.items()
        }
        try:
            inspect.signature(function).bind(**dict.fromkeys(space))
        except TypeError as error:
            raise InputError(
                f"The task {self.name!r} does not fit its parameters {list(space)}: {error}. "
                f"Give values for each argument of the function, as in {_EXAMPLE}."
            ) from None

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._function(*arguments, **keywords)

    def __repr__(self) -> str:
        return f"<task {self.name}({', '.join(self.space)})>"

    @cached_property
    def wordings(self) -> int:
        """How many ways it has to put the same question."""
        rng = random.Random(0)
        for _ in range(1000):
            posed = self._pose({key: rng.choice(values) for key, values in self.space.items()})
            if posed is not None:
                return len(posed[0])
        return 1

    def case(
        self, parameters: Mapping[str, Json], *, wording: int = 0, origin: Origin = "data"
    ) -> Case | None:
        """The case at one point, or None where the task declines that combination."""
        point = {key: _plain(value) for key, value in parameters.items()}
        posed = self._pose(point)
        if posed is None:
            return None
        questions, reference, extra = posed
        question = questions[wording % len(questions)]
        return Case(
            id=case_id(question) if origin == "data" else probe_id(question),
            question=question,
            reference=reference,
            origin=origin,
            verification="verified",
            evidence=f"Computed by the task's solver: {self._call_text(point)}.",
            capability=(self.__doc__ or self.name.replace("_", " ")).splitlines()[0].rstrip("."),
            task=self.name,
            parameters=point,
            extra=extra,
        )

    def _pose(
        self, point: Mapping[str, Json]
    ) -> tuple[list[str], tuple[str, ...], dict[str, Json]] | None:
        """The wordings, accepted answers and further columns at one point."""
        arguments = {
            key: listed.get(value, value)
            if isinstance(listed := self._values.get(key), dict)
            else value
            for key, value in point.items()
        }
        try:
            returned = self._function(**arguments)
        except Exception as error:
            raise InputError(
                f"The task {self._call_text(point)} raised {error!r}. "
                "Mend it, or return None for combinations that make no question."
            ) from error
        if returned is None:
            return None
        fits = isinstance(returned, tuple | list) and len(returned) in (2, 3)
        parts: list[Any] = [*returned, {}] if fits else [None] * 3
        question, reference, extra = parts[:3]
        questions: list[Any] = list(question) if isinstance(question, list | tuple) else [question]
        answers = reference if isinstance(reference, list | tuple) else [reference]
        worded = all(isinstance(text, str) and text.strip() for text in questions)
        answered = answers and all(answer is not None for answer in answers)
        if not (questions and worded and answered and isinstance(extra, dict)):
            raise InputError(
                f"The task {self._call_text(point)} returned {returned!r:.200}. Return "
                "(question, reference), where either may be a list, or None to decline."
            )
        return questions, tuple(map(_answer_text, answers)), extra

    def _call_text(self, point: Mapping[str, Json]) -> str:
        return f"{self.name}({', '.join(f'{key}={value!r}' for key, value in point.items())})"


def task(*misplaced: object, **space: Iterable[Any]) -> Callable[[Callable[..., Any]], Task]:
    """Turn a function into a family of cases that search can explore.

    The function takes the parameters and returns ``(question, reference)``, or None to decline a
    combination. The question may be a list of wordings, and the reference a list of accepted
    answers. A dict may follow as a third item, with further columns such as
    ``{"match": "exact"}``. The first line of the docstring becomes the cases' capability.

    Parameters
    ----------
    **space
        The values of each parameter: a range of any size, or a list. Order them so that
        neighbours give similar cases. A parameter named ``seed`` is taken to pick an instance and
        to mean nothing else.

    Examples
    --------
    >>> @task(a=range(1, 1000), b=range(1, 1000))
    ... def product(a, b):
    ...     return f"What is {a} times {b}?", a * b
    """
    if misplaced or not space:
        raise InputError(f"task needs the values of each parameter by name, as in {_EXAMPLE}.")
    return lambda function: Task(function, space)


def is_task(candidate: object) -> TypeGuard[Task]:
    """Whether this was made by `task`."""
    return isinstance(candidate, Task)


def _values(key: str, values: Iterable[Any]) -> range | dict[Json, Any]:
    """A range as it is, or each listed value under the label by which it is stored."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"{key}={values!r} is one value. Pass a range or a list: [{values!r}].")
    if isinstance(values, range):
        if not values or values[MAX_RANGE:]:
            raise InputError(f"{key}={values!r} is not usable. Give it 1 to {MAX_RANGE:,} values.")
        return values
    listed = [_plain(value) for value in itertools.islice(values, MAX_LISTED_VALUES + 1)]
    if not 0 < len(listed) <= MAX_LISTED_VALUES:
        raise InputError(f"{key} must list 1 to {MAX_LISTED_VALUES:,} values. Or pass a range.")
    if isinstance(values, set | frozenset):  # Their order changes from one process to the next.
        listed.sort(
            key=lambda value: (0, value) if isinstance(value, int | float) else (1, str(value))
        )
    labelled: dict[Json, Any] = {}
    for value in listed:
        known = labelled.setdefault(_label(value), value)
        if known is not value and known != value:
            raise InputError(
                f"Two values of {key} would both be stored as {_label(value)!r}. "
                "List names for them, and look the names up inside the function."
            )
    return labelled


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _label(value: Any) -> Json:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    return getattr(value, "__name__", None) or str(value)


def _answer_text(answer: Any) -> str:
    if isinstance(answer, float):  # 0.1 + 0.2 should read 0.3.
        return np.format_float_positional(answer, precision=15, fractional=False, trim="-")
    return str(answer)
