"""The result of `study.failure_modes()`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

import pandas as pd

from probewidgets.core.edits import OVERRULE, RELABEL, Edit, in_force
from probewidgets.core.paths import AnyPath, writing
from probewidgets.core.results import Result
from probewidgets.core.wording import counted
from probewidgets.errors import require_count
from probewidgets.methods.modes import confirming, sharing, tables
from probewidgets.methods.modes.analysis import Analysis
from probewidgets.methods.modes.arguments import id_of, look_up
from probewidgets.methods.modes.clustering import Clustering
from probewidgets.methods.modes.evidence import Evidence, Key
from probewidgets.methods.modes.mode import Mode
from probewidgets.methods.modes.own_modes import Defining
from probewidgets.methods.modes.state import Sources, State


class Modes(Defining):
    """A model's failures, grouped by how they went wrong.

    Iterate over it for each `Mode` that is not dismissed, or look one up: ``modes["m2"]``.

    Attributes
    ----------
    selection : pandas.DataFrame or None
        The failures that were last selected on the cards or the map.
    stopped : str or None
        Why the helper's work or confirming ended early.
    """

    _state: State
    _read: tuple[Evidence, list[Edit]]
    """The evidence as last read from the study, and `_of_evidence` as it was then."""
    _arrived: set[Key]
    """Failures that other work has found since the evidence was read. Open cards mention them."""
    _applied: list[Edit]
    """`_of_evidence` as it was when `_state` was made."""

    def __init__(self, sources: Sources, evidence: Evidence, clustering: Clustering) -> None:
        self._sources = sources
        self._begin(evidence, clustering)
        self.selection: pd.DataFrame | None = None
        self.stopped = clustering.stopped

    def __getitem__(self, mode: str) -> Mode:
        return look_up(self._now(), mode)

    def __iter__(self) -> Iterator[Mode]:
        return iter(self._now().active)

    def __contains__(self, mode: object) -> bool:
        state = self._now()
        return state.curation.resolve(id_of(mode)) in state.modes

    def __len__(self) -> int:
        return len(self._now().active)

    def __repr__(self) -> str:
        state = self._now()
        modes, failures = state.active, len(state.evidence.failures)
        sizes = [mode.size for mode in modes]
        spread = f" of {min(sizes):,} to {max(sizes):,}" if len(set(sizes)) > 1 else ""
        loose = len(state.curation.unassigned)
        head = f"{counted(len(modes), 'mode')}{spread} in {counted(failures, 'failure')}"
        head += f", {loose:,} unassigned ({loose / failures:.0%})" if loose else ""
        if offered := sum(len(card.suggested) for card in state.curation.cards.values()):
            head += f", of which {offered:,} fit an edited mode: accept(mode) takes them in"
        more = [f"... and {len(modes) - 5} more"] if len(modes) > 5 else []
        notes = [self._sources.spending(state.evidence), self.stopped]
        return "\n  ".join([head, *map(repr, modes[:5]), *more, *filter(None, notes)])

    def to_frame(self) -> pd.DataFrame:
        """A row per failure: the standard columns, `mode`, `name`, `dismissed` and `suggested`.

        `mode` is missing when the failure is unassigned. `suggested` is then the edited mode, if
        any, that it resembles. `quote` and `mechanism` are the helper's, where it explained one.
        """
        state = self._now()
        return tables.failures(state, list(state.evidence.failures))

    def summary(self) -> pd.DataFrame:
        """A row per mode, with its boundary, a mode that it is `like`, and what `confirm` found."""
        state = self._now()
        return tables.summary(state, self._confirmations(state))

    def history(self) -> pd.DataFrame:
        """A row per edit, oldest first, with its `state`: stands, undone or no longer applies."""
        return tables.history(self._now())

    def export_edits(self, path: AnyPath) -> None:
        """Write the edits to a JSON file, label corrections too, for `apply_edits` elsewhere."""
        entries = self._now().entries
        with writing(path) as file:
            sharing.write(entries, file)

    def apply_edits(self, path: AnyPath) -> list[Edit]:
        """Make those of a file's edits that are not yet here, matching modes by their failures.

        Both people's notes and tags are kept. Where other edits disagree yours stands, and the
        cards and `history` show the conflict.
        """
        entries, state = sharing.read(Path(path).expanduser()), self._now()
        with self._sources.result_store.transaction():
            made = sharing.apply(entries, state, self._sources)
        self._changed()
        return made

    def confirm(self, budget: int) -> Self:
        """Test the modes' boundaries on fresh probes, inside and outside each.

        Parameters
        ----------
        budget : int
            Answers of the model, stored or new. The modes take turns at 20 each, from the first.

        Returns
        -------
        Modes
            These modes, with the new failures clustered in, and both rates on each tested card.
        """
        budget = require_count("budget", budget)
        state, sources = self._now(), self._sources
        self.stopped = confirming.confirm(budget, state, sources)
        if sources.evaluate is None:
            return self
        self._begin(*sources.regroup(state.clustering.options))
        self._changed()
        return self

    def recheck(self, model: object, *, model_name: str | None = None, fresh: int = 10) -> Result:
        """Did my fix work? Ask each mode's failures of another model, or with another prompt.

        Parameters
        ----------
        model, model_name
            As for `Study.with_model`.
        fresh : int
            New probes per mode. They are asked of both models where this one can be called.
        """
        return self._sources.recheck(list(self), model, model_name, fresh)

    def _now(self) -> State:
        """The state after all edits so far, including those of other views and kernels."""
        state, entries = self._state, self._sources.log.entries()
        edits = self._of_evidence(entries)
        if len(entries) != len(state.entries) or edits != self._applied:
            analysis = state.analysis if edits == self._applied else self._analysis_after(edits)
            state = self._state = State(analysis, state.clustering, entries)
            self._applied = edits
        return state

    def _catch_up(self) -> None:
        arrived = self._sources.failing() - self._now().evidence.failures.keys()
        if arrived != self._arrived:
            self._arrived = arrived
            self._changed()

    def _of_evidence(self, entries: Sequence[Edit]) -> list[Edit]:
        """The standing edits that change what is a failure, or what is said of one."""
        own = [edit for edit in in_force(entries) if edit.kind in (OVERRULE, RELABEL)]
        return sorted([*own, *self._sources.case_edits()], key=lambda edit: edit.number)

    def _analysis_after(self, edits: list[Edit]) -> Analysis:
        evidence, before = self._read
        added = edits[len(before) :]
        calls = [edit.call for edit in added if edit.kind == OVERRULE]
        cleared = {(call["id"], call["repeat"]) for call in calls if call["score"] == 1}
        # "Not a failure" and its undoing are common, and need not wait for the study to be read.
        only_cleared = edits[: len(before)] == before and len(cleared) == len(added)
        if only_cleared and cleared <= evidence.failures.keys():
            return self._state.analysis.over(evidence.with_passes(cleared))
        self._read = self._sources.evidence(), edits
        return Analysis(self._read[0], self._sources.result_store)

    def _begin(self, evidence: Evidence, clustering: Clustering) -> None:
        analysis = Analysis(evidence, self._sources.result_store)
        self._state = State(analysis, clustering, self._sources.log.entries())
        self._applied = self._of_evidence(self._state.entries)
        self._read = evidence, self._applied
        self._arrived = set()

    def _confirmations(self, state: State) -> dict[str, list[confirming.Confirmation]]:
        return confirming.confirmations(self._sources.confirmed(), state)

    def _select(self, keys: Iterable[Key]) -> pd.DataFrame:
        state = self._now()
        self.selection = tables.failures(
            state, [key for key in keys if key in state.evidence.failures]
        )
        return self.selection
