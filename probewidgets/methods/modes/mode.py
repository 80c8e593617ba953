"""One failure mode, as it stands after the edits."""

from collections.abc import Sequence

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.wording import counted
from probewidgets.methods.modes.analysis import Facts
from probewidgets.methods.modes.curation import Card
from probewidgets.methods.modes.evidence import Basis, Failure


class Mode:
    """Failures that went wrong in the same way. After an edit, look the mode up again.

    Attributes
    ----------
    id : str
        Such as ``"m2"``. It stays with the mode when failures are clustered again.
    name, note : str
    tags : tuple of str
    severity : str or None
    size : int
        The number of failures.
    basis : str
        Why its failures are together. ``"experiment"``: one proved the cause. ``"definition"``:
        the helper checked each against the description. ``"rule"``: a rule showed the same of
        each. ``"resemblance"``: they are only alike. ``"test"``: the test may be at fault.
        ``"hand"``: a person picked them.
    fix : str
        A change that is worth trying, or empty. It is untested, unless by an experiment.
    """

    def __init__(self, id: str, card: Card, facts: Facts) -> None:
        self.id, self.name, self.size = id, card.name, len(card.members)
        self.note, self.severity = card.settings.note, card.settings.severity
        self.tags = tuple(card.settings.tags)
        heading = card.heading
        self.basis: Basis = heading.basis or ("rule" if heading.clue else "resemblance")
        self.fix = heading.fix
        self._card, self._facts = card, facts

    @property
    def description(self) -> str:
        """The definition, or else how the error comes about."""
        heading = self._card.heading
        return heading.description or self._facts.description(heading.clue)

    @property
    def boundary(self) -> str:
        """Where it holds, as a short rule or in the helper's words. Empty if nothing tells."""
        rules = "; ".join(str(each.rule) for each in self._facts.boundaries)
        return rules or self._card.heading.boundary

    def to_frame(self) -> pd.DataFrame:
        """A row per failure, the most central first."""
        attempts = frames.from_attempts(failure.attempt for failure in self._members)
        return attempts.assign(mode=self.id, name=self.name)

    @property
    def _members(self) -> Sequence[Failure]:
        return self._facts.members

    def __repr__(self) -> str:
        return f"{self.id}: {self.name} ({counted(self.size, 'failure')})"
