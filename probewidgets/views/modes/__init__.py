"""The failure-mode cards."""

from collections.abc import Sequence

from probewidgets.core.records import Json
from probewidgets.core.results import Result
from probewidgets.methods.modes import Modes
from probewidgets.views.cases import MAX_FETCHED
from probewidgets.views.modes import model, prose
from probewidgets.views.view import View, button


def _fetch(modes: Modes, keys: Sequence[Json]) -> Json:
    rows = model.failures_json(modes._now(), [(id, repeat) for id, repeat in keys[:MAX_FETCHED]])
    return {"rows": rows, "total": len(rows)}


def _explain(modes: Modes, mode: str, budget: int, fix: str | None = None) -> Result:
    return modes._sources.explain(modes[mode], budget, fix)


_PLAIN = (
    *(Modes.rename, Modes.annotate, Modes.set_severity, Modes.dismiss, Modes.restore, Modes.move),
    *(Modes.accept, Modes.create, Modes.split, Modes.not_a_failure, Modes.undo, Modes.redo),
    *(Modes.define, Modes.redefine, Modes.correct_reference, Modes.leave_out),
)

VIEW = View(
    name="modes",
    title="Failure modes",
    result=Modes,
    data=model.data,
    summary=prose.summary,
    findings=prose.findings,
    actions={method.__name__: button(method) for method in _PLAIN}
    | {
        "merge": lambda modes, into, others: modes.merge(into, *others, again=True),
        "tag": lambda modes, mode, tags: modes.tag(mode, *tags, again=True),
    },
    queries={"cases": _fetch, "explain": _explain},
    select=lambda modes, cases: modes._select((id, repeat) for id, repeat in cases),
    public=(
        *("modes.name", "modes.note", "modes.note_parts.text", "modes.tags"),
        *("modes.severity", "modes.described_by", "modes.absorbed"),
        *("modes.origins", "modes.labels", "modes.boundaries.rule"),
        *("modes.boundaries.basis", "modes.boundaries.outcome", "failures"),
        *("merges", "history.time", "history.text"),
        *("history.state", "modes.basis", "spending", "cases.fault"),
    ),
)
