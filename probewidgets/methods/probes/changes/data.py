"""What a change may need to know beyond the one case that it changes."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from probewidgets.core.records import Case, Json


@dataclass(frozen=True)
class StudyData:
    """The study's own cases, and what its model is sent of a case."""

    cases: Sequence[Case] = ()
    labels: Sequence[str] = ()
    """The classes, if the references are labels."""
    reaches_model: Callable[[Case, Case], bool] = lambda probe, parent: True
    """Whether the model would be given what makes a probe differ from its parent."""

    @cached_property
    def fingerprints(self) -> frozenset[str]:
        return frozenset(case.fingerprint for case in self.cases)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        texts = (*(case.question for case in self.cases), *self.passages)
        return frozenset(word for text in texts for word in re.findall(r"\w+", text.lower()))

    @cached_property
    def passages(self) -> list[str]:
        return list(dict.fromkeys(passage for case in self.cases for passage in case.passages))

    @cached_property
    def tools(self) -> list[Mapping[str, Json]]:
        return list({tool_name(t): t for case in self.cases for t in case.tools}.values())


def tool_name(tool: Mapping[str, Json]) -> str:
    return str(tool.get("function", tool).get("name", ""))
