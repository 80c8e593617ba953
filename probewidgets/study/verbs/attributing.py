"""The verb that labels errors."""

from collections.abc import Mapping, Sequence

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.ports import Helper
from probewidgets.core.records import digest
from probewidgets.core.results import Result, watch
from probewidgets.errors import CapReached, require_count
from probewidgets.grading import is_stock_reason
from probewidgets.methods.attribution.judging import Judgements
from probewidgets.methods.attribution.result import Attribution, Sources
from probewidgets.methods.attribution.sheet import candidates
from probewidgets.methods.attribution.taxonomy import Taxonomy
from probewidgets.study.workspace import Verbs, Workspace

_LATEST = "attribution"
_BATCH = 64


class Attributing(Verbs):
    """The verb that labels errors."""

    def attribute(
        self,
        taxonomy: Mapping[str, Sequence[str] | Mapping[str, str]] | Sequence[str] | None = None,
        *,
        limit: int | None = None,
    ) -> Attribution:
        """Give each failure feedback, error labels and a grade from 0 to 3.

        Rules give the labels that they can prove. A helper, if the study has one, reads each
        failure, and each response that has no reference. The tested model is not called.

        Parameters
        ----------
        taxonomy : dict or list, optional
            Your own labels: `{"Category": {"Label": "what it means"}}`, `{"Category": ["Label"]}`
            or a list. By default, the 15 labels of the Misattribution Framework.
        limit : int, optional
            The helper reads a random sample of this many responses; 0 uses none.

        Returns
        -------
        Attribution
            It has `to_frame`, `correct`, `undo`, `suggestions` and `export`.
        """
        chosen = Taxonomy.of(taxonomy)
        if limit is not None:
            require_count("limit", limit, at_least=0)
        self._workspace.result_store.put(_LATEST, {"version": 1, "taxonomy": chosen.to_json()})
        return attribution_of(self._workspace, chosen, limit)


def attribution_of(
    workspace: Workspace, taxonomy: Taxonomy | None = None, limit: int | None = None
) -> Attribution:
    """The attribution under the taxonomy last used. An offline workspace asks no helper."""
    if taxonomy is None:
        latest = workspace.result_store.get(_LATEST)
        taxonomy = Taxonomy.from_json(latest["taxonomy"]) if latest else Taxonomy.of()
    sources = Sources(
        workspace.model,
        lambda: _candidates(workspace.offline()),
        workspace.log,
        workspace.overrule,
        workspace.rubric,
        workspace.helper_is_model,
    )
    judged, stopped = Judgements(workspace.result_store, taxonomy), None
    if not workspace.is_offline and workspace.helper is not None:
        stopped = _judge(workspace, workspace.helper, judged, limit)
    return Attribution(sources, taxonomy, judged, stopped)


def _candidates(workspace: Workspace) -> pd.DataFrame:
    """The responses to assess, without the grader's stock reasons, which the rules improve on."""
    table = candidates(workspace.attempts(), workspace.pass_mark)
    stock = [is_stock_reason(feedback) for feedback in table["feedback"].fillna("")]
    return table.assign(feedback=table["feedback"].mask(pd.Series(stock, dtype=bool)))


def _judge(
    workspace: Workspace, helper: Helper, judged: Judgements, limit: int | None
) -> str | None:
    """Have the helper read what it has not yet read. Returns why some are left, if any are."""
    attempts = frames.to_attempts(_candidates(workspace))
    # In random order, so that a run that stops early leaves a fair sample.
    attempts.sort(key=lambda attempt: digest(workspace.seed, attempt.case.id, attempt.repeat))
    readable = [attempt for attempt in attempts if attempt.response is not None][:limit]
    waiting = [attempt for attempt in readable if not judged.has(attempt, helper.name)]
    if not waiting:
        return None
    unusable = 0
    with watch("Attributing", len(waiting)) as progress:
        for start in range(0, len(waiting), _BATCH):
            batch = waiting[start : start + _BATCH]
            try:
                unusable += judged.ask(helper, batch, workspace.rubric)
            except CapReached as cap:
                judged.salvage(workspace.offline().helper or helper, batch, workspace.rubric)
                return str(cap)
            progress(start + len(batch))
    return (
        f"The helper gave no usable reply on {unusable:,} of {len(waiting):,}."
        if unusable
        else None
    )


def stored(workspace: Workspace) -> list[Result]:
    """The attribution, if it was ever asked for."""
    return [attribution_of(workspace.offline())] if workspace.result_store.get(_LATEST) else []
