"""What is worked out from the members of each mode, kept from one edit to the next."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from functools import cache, cached_property, partial

from probewidgets.core.ports import ResultStore
from probewidgets.core.records import Attempt, Json
from probewidgets.methods.modes import layout, naming
from probewidgets.methods.modes.boundaries import Boundaries, Boundary
from probewidgets.methods.modes.contrasts import Contrasts
from probewidgets.methods.modes.evidence import Evidence, Failure, Key, key_of
from probewidgets.methods.modes.stored_facts import StoredFacts


class Analysis:
    """Evidence and what has been worked out from it, so that an edit redoes only its modes."""

    def __init__(self, evidence: Evidence, result_store: ResultStore) -> None:
        self.evidence, self.stored = evidence, StoredFacts(evidence, result_store)
        self.boundaries, self.contrasts = Boundaries(evidence), Contrasts(evidence)
        self._known: dict[tuple[Key, ...], Facts] = {}

    def facts(self, groups: Sequence[Sequence[Key]]) -> list["Facts"]:
        wanted = [tuple(keys) for keys in groups]
        known = {keys: self._known.get(keys) or Facts(keys, self) for keys in wanted}
        self._known = known
        return [known[keys] for keys in wanted]

    def over(self, evidence: Evidence) -> "Analysis":
        """For the same attempts under other verdicts. All but the boundaries is reused."""
        other = Analysis(evidence, self.stored.result_store)
        other.contrasts = self.contrasts
        other._known = {keys: facts.within(other) for keys, facts in self._known.items()}
        return other


class Facts:
    """What follows from a mode's members. Each is worked out when it is first needed."""

    def __init__(self, keys: Sequence[Key], analysis: Analysis) -> None:
        self.members = [analysis.evidence.failures[key] for key in keys]
        self.description = cache(partial(naming.describe, self.members))
        """Takes the clue that the mode was grouped by."""
        self._keys, self._analysis = keys, analysis

    def within(self, analysis: Analysis) -> "Facts":
        other = copy(self)
        other._analysis = analysis
        vars(other).pop("boundaries", None)
        return other

    @cached_property
    def boundaries(self) -> list[Boundary]:
        def fit() -> Json:
            return [each.to_json() for each in self._analysis.boundaries.of(self.members)]

        rows = self._analysis.stored.get("boundaries", self._keys, fit)
        return [Boundary.from_json(row) for row in rows]

    @cached_property
    def pairs(self) -> list[tuple[Failure, Attempt]]:
        """The two failures that come nearest to passing, each with the pass most like it."""

        def find() -> Json:
            return [[failure.key, key_of(passed)] for failure, passed in self.nearest(2)]

        evidence = self._analysis.evidence
        rows = self._analysis.stored.get("pairs", self._keys, find)
        return [(evidence.failures[*ours], evidence.passes_by_key[*other]) for ours, other in rows]

    def nearest(self, count: int) -> list[tuple[Failure, Attempt]]:
        return self._analysis.contrasts.of(self.members, count)

    @cached_property
    def origins(self) -> Counter[str]:
        return Counter(failure.attempt.case.origin for failure in self.members)

    @cached_property
    def labels(self) -> Counter[str]:
        return Counter(label for failure in self.members for label in failure.labels)

    @cached_property
    def vocabulary(self) -> Counter[str]:
        return layout.vocabulary(self.members)

    @property
    def only_probing(self) -> bool:
        """The data was evaluated, and none of its cases shows this mode."""
        evaluated = self._analysis.evidence.sampled
        return bool(self.members and evaluated) and "data" not in self.origins
