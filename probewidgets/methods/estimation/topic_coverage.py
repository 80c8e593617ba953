"""The embeddings and topics of a discovery's cases: a sample of the data, and all that it asks."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from probewidgets.core.ports import Vectors
from probewidgets.core.records import Case, Json
from probewidgets.methods.estimation.surrogate import Floats
from probewidgets.methods.estimation.topics import Topics, Volume


class TopicCoverage:
    """Gives each case that a run picks its topic, and what it adds to the run's coverage."""

    def __init__(
        self,
        cases: Sequence[Case],
        given: Mapping[str, str],
        embed: Callable[[Sequence[Case]], Vectors],
        seed: int,
    ) -> None:
        self._embed = embed
        self.cases = {case.id: case for case in cases}
        self.given_ids = list(self.cases)
        self.vectors: dict[str, Floats] = dict(zip(self.cases, self._of(cases), strict=True))
        matrix = np.array(list(self.vectors.values()))
        self._topics = Topics.of(cases, matrix, given, seed)
        self.topics = {case.id: self._topics(case, self.vectors[case.id]) for case in cases}
        self._volume = Volume(matrix.shape[1])
        self._facts: dict[str, dict[str, Json]] = {}

    def visit(self, cases: Sequence[Case]) -> list[dict[str, Json]]:
        """Each case's `id`, `topic` and `novelty`. Only its first visit counts."""
        new = [case for case in cases if case.id not in self._facts]
        for case, vector in zip(new, self._of(new), strict=True):
            topic = self._topics(case, vector, self.topics.get(case.parent or ""))
            self.cases[case.id], self.vectors[case.id], self.topics[case.id] = case, vector, topic
            novelty = round(self._volume.add(vector), 5)
            self._facts[case.id] = {"id": case.id, "topic": topic, "novelty": novelty}
        return [self._facts[case.id] for case in cases]

    def unvisited(self, steps: Sequence[Json]) -> list[Json]:
        """The steps that were planned elsewhere: before an interruption, or by another kernel."""
        return [step for step in steps if step["id"] not in self._facts]

    def _of(self, cases: Sequence[Case]) -> Floats:
        return self._embed(cases) if cases else np.empty((0, 0))
