"""What a change may need to know beyond the one case that it changes."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from probewidgets.core.messages import tool_name
from probewidgets.core.records import Case, Json

_STEM = 5


@dataclass(frozen=True)
class StudyData:
    """The study's own cases, and what its model is sent of a case."""

    cases: Sequence[Case] = ()
    labels: Sequence[str] = ()
    """The classes, if the references are labels."""
    reaches_model: Callable[[Case, Case], bool] = lambda probe, parent: True
    """Whether the model would be given what makes a probe differ from its parent."""
    columns_read: Sequence[str] = ()
    """The columns that the model's function or template asks for."""

    def settings_of(self, case: Case) -> dict[str, Json]:
        """The cells that a new question keeps from this case, such as its `locale`.

        They are those that the model reads, and that several cases share. A value of one case
        alone belongs to that case's question.
        """
        return {name: cell for name, cell in self._cells_read(case) if self._uses[name, cell] > 1}

    def _cells_read(self, case: Case) -> list[tuple[str, Json]]:
        cells = ((name, case.extra.get(name)) for name in dict.fromkeys(self.columns_read))
        return [(name, cell) for name, cell in cells if isinstance(cell, str | int | float)]

    @cached_property
    def _uses(self) -> Counter[tuple[str, Json]]:
        return Counter(cell for case in self.cases for cell in self._cells_read(case))

    @cached_property
    def fingerprints(self) -> frozenset[str]:
        return frozenset(case.fingerprint for case in self.cases)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        texts = (*(case.question for case in self.cases), *self.passages)
        return frozenset(word for text in texts for word in re.findall(r"\w+", text.lower()))

    def importance(self, word: str, case: Case) -> float:
        """A guess at how much a model leans on a word: more if it is rare, or marks the class."""
        everywhere, by_class = self._stems
        stem = word[:_STEM]
        rarity = math.log((len(self.cases) + 2) / (everywhere[stem] + 1))
        if not self.labels or not case.reference:
            return rarity**2
        in_name = stem in _stems_of(case.reference[0])
        return rarity**2 * (1 + 8 * (in_name or by_class[case.reference[0], stem] > 1))

    @cached_property
    def _stems(self) -> tuple[Counter[str], Counter[tuple[str, str]]]:
        """In how many questions each word's start occurs, in all and for each reference."""
        pairs = [
            (case.reference[0] if case.reference else "", stem)
            for case in self.cases
            for stem in _stems_of(case.question)
        ]
        return Counter(stem for _, stem in pairs), Counter(pairs)

    @cached_property
    def passages(self) -> list[str]:
        return list(dict.fromkeys(passage for case in self.cases for passage in case.passages))

    @cached_property
    def tools(self) -> list[Mapping[str, Json]]:
        return list({tool_name(t): t for case in self.cases for t in case.tools}.values())


def _stems_of(text: str) -> set[str]:
    return {word[:_STEM] for word in re.findall(r"[^\W\d_]+", text.lower())}
