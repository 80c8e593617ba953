"""The result of `study.failure_modes()`."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Self

import pandas as pd

from probewidgets import frames
from probewidgets.edits import OVERRULE, UNDO, Edit, in_force
from probewidgets.errors import CapReached, ModelError, ProbeWarning, require_count
from probewidgets.modes import confirming, sharing
from probewidgets.modes.clustering import Clustering
from probewidgets.modes.curation import PREFIX
from probewidgets.modes.editing import Editing, look_up
from probewidgets.modes.evidence import Evidence, Key
from probewidgets.modes.mode import Mode
from probewidgets.modes.state import Analysis, Sources, State
from probewidgets.records import Case, Json
from probewidgets.results import Result, watch


class Modes(Editing):
    """A model's failures, grouped by how they went wrong.

    Iterate over it for each `Mode` that is not dismissed, or look one up: ``modes["m2"]``.

    Attributes
    ----------
    selection : pandas.DataFrame or None
        The failures that were last selected on the cards or the map.
    stopped : str or None
        Why naming or confirming ended early.
    """

    def __init__(self, sources: Sources, evidence: Evidence, clustering: Clustering) -> None:
        self._sources = sources
        self._state = State(Analysis(evidence), clustering, sources.log.entries())
        self.selection: pd.DataFrame | None = None
        self.stopped = clustering.stopped

    def __getitem__(self, mode: str) -> Mode:
        return look_up(self._now(), mode)

    def __iter__(self) -> Iterator[Mode]:
        return iter(self._now().active)

    def __contains__(self, mode: object) -> bool:
        state = self._now()
        return (
            state.curation.resolve(mode.id if isinstance(mode, Mode) else str(mode)) in state.modes
        )

    def __len__(self) -> int:
        return len(self._now().active)

    def __repr__(self) -> str:
        state = self._now()
        modes, failures = state.active, len(state.evidence.failures)
        sizes = [mode.size for mode in modes]
        spread = f" of {min(sizes):,} to {max(sizes):,}" if len(set(sizes)) > 1 else ""
        loose = len(state.curation.unassigned)
        head = f"{len(modes)} mode{'s' * (len(modes) != 1)}{spread} in {failures:,} failures"
        head += f", {loose:,} unassigned ({loose / failures:.0%})" if loose else ""
        if offered := sum(len(card.suggested) for card in state.curation.cards.values()):
            head += f", of which {offered:,} fit an edited mode: accept(mode) takes them in"
        more = [f"... and {len(modes) - 5} more"] if len(modes) > 5 else []
        return "\n  ".join([head, *map(repr, modes[:5]), *more, *filter(None, [self.stopped])])

    def to_frame(self) -> pd.DataFrame:
        """A row per failure: the standard columns, `mode`, `name`, `dismissed` and `suggested`.

        `mode` is missing when the failure is unassigned. `suggested` is then the edited mode, if
        any, that it resembles.
        """
        state = self._now()
        return _frame(state, list(state.evidence.failures))

    def summary(self) -> pd.DataFrame:
        """A row per mode, with its boundary, a mode that it is `like`, and what `confirm` found."""
        state = self._now()
        tested = self._trials(state)
        like = {other.id: into.id for into, other, _ in state.likely_merges}
        rows = [
            {name: getattr(mode, name) for name in ("name", "size", "description", "boundary")}
            | {name: getattr(mode, name) for name in ("note", "tags", "severity")}
            | {"mode": mode.id, "like": like.get(mode.id), "only_probing": mode._facts.only_probing}
            | next((_trial_row(trial) for trial in tested.get(mode.id, ())), {})
            for mode in state.active
        ]
        return pd.DataFrame(rows, columns=_SUMMARY)

    def history(self) -> pd.DataFrame:
        """A row per edit, oldest first, with its `state`: stands, undone or no longer applies."""
        rows = [
            (
                edit.number,
                edit.time,
                edit.author,
                edit.kind.removeprefix(PREFIX),
                dict(edit.call),
                fate,
            )
            for edit, fate in history_of(self._now())
        ]
        return pd.DataFrame(
            rows, columns=["edit", "time", "author", "action", "arguments", "state"]
        )

    def export_edits(self, path: str | PathLike[str]) -> None:
        """Write the edits to a JSON file, for `apply_edits` on another copy of the study."""
        sharing.write(self._now().entries, Path(path))

    def apply_edits(self, path: str | PathLike[str]) -> list[Edit]:
        """Make those of a file's edits that are not yet here, matching modes by their failures."""
        made = sharing.apply(Path(path), self._now(), self._sources)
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
        state, sources, self.stopped = self._now(), self._sources, None
        store = sources.confirmations()
        steps = store.read()
        if sources.evaluate is None:
            if sum(step["case"]["id"] in state.evidence.failed for step in steps) >= budget:
                return self
            raise ModelError(
                f"Confirming needs new answers, but {sources.model!r} is a recording, which is "
                "never called. Use study.with_model(...), evaluate it, and confirm its modes."
            )
        rounds = confirming.rounds(steps, state.active, state, sources)
        done = 0
        with watch("Testing boundaries", budget) as progress:
            try:
                while done < budget:
                    if done == len(steps) and (planned := next(rounds, None)):
                        steps += store.write(done, planned)
                    if not (batch := steps[done:budget]):
                        self.stopped = (
                            f"No more fresh probes could be made after {done} of {budget}."
                        )
                        warnings.warn(self.stopped, ProbeWarning, stacklevel=2)
                        break
                    cases = [Case.from_json(step["case"]) for step in batch]
                    for count, _ in enumerate(sources.evaluate(cases), 1):
                        progress(done + min(count, len(batch)))
                    done += len(batch)
            except CapReached as cap:
                self.stopped = str(cap)
        evidence = sources.evidence()
        clustering = sources.cluster(evidence, state.clustering.options)
        self._state = State(Analysis(evidence), clustering, sources.log.entries())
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
        if len(entries) != len(state.entries):
            analysis = self._analysis_after(state, _overrules(entries))
            state = self._state = State(analysis, state.clustering, entries)
        return state

    def _analysis_after(self, state: State, overrules: list[Edit]) -> Analysis:
        before = _overrules(state.entries)
        if overrules == before:
            return state.analysis
        added = [edit.call for edit in overrules[len(before) :]]
        cleared = {(call["id"], call["repeat"]) for call in added if call["score"] == 1}
        # "Not a failure" is the common case, and need not wait for the study to be read again.
        only_cleared = overrules[: len(before)] == before and len(cleared) == len(added)
        if only_cleared and cleared <= state.evidence.failures.keys():
            return Analysis(state.evidence.with_passes(cleared))
        return Analysis(self._sources.evidence())

    def _trials(self, state: State) -> dict[str, list[confirming.Trial]]:
        return confirming.trials(self._sources.confirmed(), state)

    def _select(self, keys: Iterable[Key]) -> pd.DataFrame:
        state = self._now()
        self.selection = _frame(state, [key for key in keys if key in state.evidence.failures])
        return self.selection


_SUMMARY = [
    *(
        "mode",
        "name",
        "size",
        "description",
        "boundary",
        "only_probing",
        "like",
        "note",
        "tags",
        "severity",
    ),
    *(
        "outcome",
        "inside",
        "inside_interval",
        "inside_size",
        "outside",
        "outside_interval",
        "outside_size",
    ),
]


def _trial_row(trial: confirming.Trial) -> dict[str, Json]:
    row: dict[str, Json] = {"outcome": trial.outcome}
    if trial.rule:
        row["boundary"] = str(trial.rule)
    for side, rate in (("inside", trial.inside), ("outside", trial.outside)):
        row |= {
            side: rate.value,
            f"{side}_interval": (rate.low, rate.high),
            f"{side}_size": rate.size,
        }
    return row


def _frame(state: State, keys: Sequence[Key]) -> pd.DataFrame:
    cards = state.curation.cards
    suggested = {key: mode for mode, card in cards.items() for key in card.suggested}
    modes = [state.curation.mode_of.get(key) for key in keys]
    return frames.from_attempts(state.evidence.failures[key].attempt for key in keys).assign(
        mode=pd.array(modes, dtype="str"),
        name=pd.array([mode and cards[mode].name for mode in modes], dtype="str"),
        dismissed=[bool(mode and cards[mode].settings.dismissed) for mode in modes],
        suggested=pd.array([suggested.get(key) for key in keys], dtype="str"),
    )


def _overrules(entries: Sequence[Edit]) -> list[Edit]:
    return [edit for edit in in_force(entries) if edit.kind == OVERRULE]


def history_of(state: State) -> list[tuple[Edit, str]]:
    """Each edit, and what has become of it."""
    standing = {edit.number for edit in in_force(state.entries)}
    reasons = dict.fromkeys(state.evidence.lapsed_overrules, "its response has changed")
    reasons |= state.curation.lapsed
    lapsed = {number: f"no longer applies: {why}" for number, why in reasons.items()}
    return [
        (edit, lapsed.get(edit.number, "stands") if edit.number in standing else "undone")
        for edit in sharing.own_edits(state.entries)
        if edit.kind != UNDO
    ]
