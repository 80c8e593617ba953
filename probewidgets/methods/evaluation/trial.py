"""A person's own questions, tried on the model."""

from collections.abc import Collection

import pandas as pd

from probewidgets.methods.evaluation.result import Reviewable, Sources, status_counts


class Trial(Reviewable):
    """Attempts at questions that a person chose. They enter no rate, so it has no accuracy."""

    def __init__(self, sources: Sources, ids: Collection[str], stopped: str | None = None) -> None:
        super().__init__(sources)
        self._ids, self.stopped = ids, stopped

    def to_frame(self) -> pd.DataFrame:
        """A row per attempt, with overruled verdicts applied."""
        return self._stored()

    def __repr__(self) -> str:
        counts = status_counts(self.to_frame())
        tally = ", ".join(f"{number:,} {status}" for status, number in counts.items())
        return f"Your questions to {self._sources.model}: {tally or 'no answers'}"
