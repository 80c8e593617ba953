"""The verb that finds conditions on the input under which the model does worse."""

from typing import Any

import pandas as pd

from probewidgets import readers
from probewidgets.core.results import Result
from probewidgets.errors import InputError
from probewidgets.methods.slices import Slices, Sources
from probewidgets.methods.slices.result import KEY
from probewidgets.study.workspace import Verbs, Workspace


class Slicing(Verbs):
    """The verb that finds conditions on the input under which the model does worse."""

    def slices(self) -> Slices:
        """Find conditions, alone or in pairs, under which the model does worse.

        They come from your own columns and from the input: its words, numbers, length, options,
        turns, passages and tools. Each passes a test that noise fails. No model is called, so run
        `evaluate` first if the data has no scores.
        """
        self._workspace.catch_up()
        return Slices(_sources(self._workspace))


def stored(workspace: Workspace) -> list[Result]:
    """The slices, if they have been asked for."""
    return [Slices(_sources(workspace))] if workspace.result_store.get(KEY) else []


def _sources(workspace: Workspace) -> Sources:
    from probewidgets.study.verbs.searching import search_from

    offline = workspace.offline()
    return Sources(
        model=workspace.model,
        pass_mark=workspace.pass_mark,
        cases=offline.cases,
        sample=offline.sample,
        revision=offline.log.revision,
        result_store=workspace.result_store,
        load=_cases_in,
        search=(lambda start, budget: search_from(workspace, start, budget).tree)
        if workspace.live
        else None,
    )


def _cases_in(source: Any) -> pd.DataFrame:
    """One row for each that was given, so that the answers line up with them."""
    cases = readers.load(source)
    if isinstance(source, pd.DataFrame) and len(cases) != len(source):
        raise InputError(
            f"The frame has {len(source):,} rows, which load as {len(cases):,} cases. "
            "Pass pw.load(frame), so that each row is one case."
        )
    return cases
