"""The verb that labels errors."""

from collections import deque
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, get_args

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.applications import Application, Kind
from probewidgets.core.edits import RELABEL, in_force
from probewidgets.core.predictions import Predictor
from probewidgets.core.records import Attempt, digest
from probewidgets.core.results import Result, watch
from probewidgets.errors import CapReached, InputError, require_count
from probewidgets.grading import is_stock_reason
from probewidgets.methods.attribution.diagnoses import Diagnoses
from probewidgets.methods.attribution.judging import Judgements, in_prompts
from probewidgets.methods.attribution.notes import BLANK, RIGHT, Key, Note, key_of, with_consensus
from probewidgets.methods.attribution.prompts import Item
from probewidgets.methods.attribution.result import Attribution, Sources
from probewidgets.methods.attribution.sheet import candidates, corrected, why_lapsed
from probewidgets.methods.attribution.taxonomy import Taxonomy
from probewidgets.study.verbs import other_models
from probewidgets.study.verbs.allowance import Allowance
from probewidgets.study.workspace import Verbs, Workspace
from probewidgets.training import predictor_of

_LATEST = "attribution"
_BATCH = 64
_TRAINED_BATCH = 512


class Attributing(Verbs):
    """The verb that labels errors."""

    def attribute(
        self,
        taxonomy: Mapping[str, Sequence[str] | Mapping[str, str]] | Sequence[str] | None = None,
        *,
        limit: int | None = None,
        judge: Any = None,
    ) -> Attribution:
        """Give each failure feedback, error labels and a grade from 0 to 3.

        Rules give the labels that they can prove. A helper, if the study has one, reads each
        failure, and each response that has no reference. The tested model is not called.

        Parameters
        ----------
        taxonomy : dict or list, optional
            Your own labels: `{"Category": {"Label": "what it means"}}`, `{"Category": ["Label"]}`
            or a list. By default, the 15 labels of the Misattribution Framework, and those that
            rules prove of labels, JSON, tool calls and retrieval, where the data has them.
        limit : int, optional
            The helper reads a random sample of this many responses; 0 uses none.
        judge : optional
            What `train_judge` returned, or its folder. It reads every response, and the helper
            only those of which it is unsure.

        Returns
        -------
        Attribution
            It has `to_frame`, `correct`, `undo`, `suggestions` and `export`.
        """
        predictor = predictor_of(judge)
        if judge is not None and predictor is None:
            raise InputError(
                f"judge={judge!r:.80} is not usable. Pass what pw.train_judge returned, "
                "or its folder."
            )
        chosen = Taxonomy.of(taxonomy)
        if predictor and taxonomy is None:
            standard = chosen.extended(get_args(Kind))
            if not all(map(standard.find, predictor.labels)):
                chosen = Taxonomy.of(list(predictor.labels))
        if limit is not None:
            require_count("limit", limit, at_least=0)
        self._workspace.result_store.put(_LATEST, {"version": 1, "taxonomy": chosen.to_json()})
        return attribution_of(self._workspace, chosen, limit, predictor)


def attribution_of(
    workspace: Workspace,
    taxonomy: Taxonomy | None = None,
    limit: int | None = None,
    trained: Predictor | None = None,
) -> Attribution:
    """The attribution under the taxonomy last used. An offline workspace asks no helper."""
    taxonomy = taxonomy or latest_taxonomy(workspace)
    stored_attempts = workspace.offline().attempts()
    application = Application.of(stored_attempts, workspace.pass_mark, workspace.setup.labels)
    sources = Sources(
        workspace.model,
        lambda: _candidates(workspace.offline()),
        workspace.log,
        workspace.overrule,
        lambda: workspace.case_edits().logged,
        partial(other_models.suspect_references, workspace),
        Diagnoses(workspace.result_store),
        workspace.rubric,
        workspace.helper_is_model,
        application,
        workspace.offline().attempts,
    )
    judged, stopped = Judgements(workspace.result_store, taxonomy), None
    shown = taxonomy.extended(application.kinds)
    if trained or (not workspace.is_offline and workspace.helper is not None):
        attempts = frames.to_attempts(_candidates(workspace))
        if trained:
            attempts = _left_unsure(trained, judged, attempts, shown, workspace.setup.helper_name)
        stopped = judge_within_caps(workspace, judged, attempts, limit=limit)
    # The judge keeps the plain taxonomy, so that its stored notes hold whatever data is added.
    return Attribution(sources, shown, judged, stopped)


def _left_unsure(
    trained: Predictor,
    judged: Judgements,
    attempts: Sequence[Attempt],
    taxonomy: Taxonomy,
    helper: str | None,
) -> list[Attempt]:
    """Have a trained judge read the responses not yet read. Returns those it is unsure of."""
    readable = [a for a in attempts if a.response is not None or a.trace]
    readers = [trained.name, *filter(None, [helper])]
    waiting = [a for a in readable if not any(judged.has(a, name) for name in readers)]
    with watch("Judging", len(waiting)) as progress:
        for start in range(0, len(waiting), _TRAINED_BATCH):
            judged.predict(trained, batch := waiting[start : start + _TRAINED_BATCH], taxonomy)
            progress(start + len(batch))
    notes = ((attempt, judged.of(attempt)) for attempt in readable)
    return [attempt for attempt, note in notes if note and not note.marks and note.grade != RIGHT]


def latest_taxonomy(workspace: Workspace) -> Taxonomy:
    """The taxonomy that `attribute` was last given."""
    latest = workspace.result_store.get(_LATEST)
    return Taxonomy.from_json(latest["taxonomy"]) if latest else Taxonomy.of()


def notes_on(workspace: Workspace, failures: Sequence[Attempt]) -> dict[Key, Note]:
    """What the judge, people and other models say of these failures, without what rules add."""
    taxonomy = latest_taxonomy(workspace)
    judged = Judgements(workspace.result_store, taxonomy)
    taxonomy = taxonomy.extended(get_args(Kind))
    attempts = {key_of(attempt): attempt for attempt in failures}
    notes = {key: note for key, attempt in attempts.items() if (note := judged.of(attempt))}
    for edit in in_force(workspace.log.entries()):
        key = (edit.call.get("id", ""), edit.call.get("repeat", 0))
        if (
            edit.kind == RELABEL
            and key in attempts
            and not why_lapsed(edit, attempts[key], taxonomy)
        ):
            notes[key] = corrected(notes.get(key, BLANK), edit, taxonomy)
    agreed = other_models.suspect_references(workspace, failures)
    return notes | {
        key: with_consensus(notes.get(key, BLANK), agreed[key[0]])
        for key in attempts
        if key[0] in agreed
    }


def _candidates(workspace: Workspace) -> pd.DataFrame:
    """The responses to assess, without the grader's stock reasons, which the rules improve on."""
    table = candidates(workspace.attempts(), workspace.pass_mark)
    stock = [is_stock_reason(feedback) for feedback in table["feedback"].fillna("")]
    return table.assign(feedback=table["feedback"].mask(pd.Series(stock, dtype=bool)))


def judge_within_caps(
    workspace: Workspace,
    judged: Judgements,
    attempts: Sequence[Attempt],
    *,
    limit: int | None,
    share: float = 1.0,
) -> str | None:
    """Have the helper read a random sample of the responses, skipping those that it has read.

    It spends at most `share` of what the caps have left. Returns why some are unread, if any are.
    """
    helper, replaying = workspace.helper, workspace.offline().helper
    if helper is None or replaying is None or workspace.is_offline:
        return None
    # In random order, so that a run that stops early leaves a fair sample.
    shuffled = sorted(attempts, key=lambda a: digest(workspace.seed, a.case.id, a.repeat))
    readable = [a for a in shuffled if a.response is not None or a.trace][:limit]
    if not (waiting := [a for a in readable if not judged.has(a, helper.name)]):
        return None
    passing = other_models.passing_replies(workspace, [attempt.case.id for attempt in waiting])
    items = [Item(a, workspace.rubric, passing.get(a.case.id)) for a in waiting]
    queue, allowance, done = deque(in_prompts(items)), Allowance(workspace, share), 0
    with watch("Explaining failures", len(items)) as progress:
        while queue:
            count = allowance.next_calls(min(_BATCH, len(queue)))
            if not count:
                return (
                    "The helper explained fewer failures than asked, to leave room under max_calls "
                    "and max_cost for sorting them."
                )
            groups = [queue.popleft() for _ in range(count)]
            try:
                judged.ask(helper, replaying, groups)
            except CapReached as cap:
                return str(cap)
            shared = [item for group in groups if len(group) > 1 for item in group]
            missed = [item for item in shared if not judged.has(item.attempt, helper.name)]
            if 2 * len(missed) > len(shared):  # This helper cannot assess several at a time.
                queue = deque([item] for group in queue for item in group)
            queue.extendleft([item] for item in reversed(missed))
            done += sum(map(len, groups)) - len(missed)
            progress(done)
    unusable = sum(not judged.has(attempt, helper.name) for attempt in waiting)
    if unusable:
        return f"The helper gave no usable reply on {unusable:,} of {len(waiting):,}."
    return None


def stored(workspace: Workspace) -> list[Result]:
    """The attribution, if it was ever asked for."""
    return [attribution_of(workspace.offline())] if workspace.result_store.get(_LATEST) else []
