"""A study as a whole: its overview in a cell, and its report."""

from os import PathLike
from pathlib import Path

from probewidgets.core.results import Result, display
from probewidgets.errors import InputError
from probewidgets.methods.evaluation import Overview
from probewidgets.methods.evaluation.overview import Contents
from probewidgets.study.verbs import (
    attributing,
    capabilities,
    estimating,
    evaluating,
    explaining,
    failure_modes,
    searching,
    slicing,
    trees,
)
from probewidgets.study.workspace import Verbs, Workspace

MAX_RUNS = 3
"""Of several runs of one verb, only the latest are shown."""

# In reading order.
_SHOWN = {
    "evaluate": evaluating,
    "estimate": estimating,
    "slices": slicing,
    "capabilities": capabilities,
    "explain": explaining,
    "failure_modes": failure_modes,
    "attribute": attributing,
    "search": searching,
}


class Reporting(Verbs):
    """Showing and sharing all that a study has found."""

    def report(self, path: str | PathLike[str] | None = None, *, texts: bool = True) -> Path:
        """Write what the study has found as one HTML file, which needs no network.

        It holds the results of the verbs that have been run, with all edits. No model is called.

        Parameters
        ----------
        path
            By default the study file's name with ``.html``, or else ``report.html``.
        texts
            With False, only figures, ids, names and your notes stay. Questions, conversations,
            responses, pictures, prompts, your own columns and login names are withheld.
        """
        own = self._workspace.setup.store.database.path
        default = own.with_suffix(".html") if own else "report.html"
        file = Path(default if path is None else path).expanduser()
        if file.suffix.lower() not in {".html", ".htm"}:
            raise InputError(f"{str(file)!r} is not a name for a report. Pass one ending in .html.")
        display().report(overview_of(self._workspace), file, texts=texts)
        return file

    def _ipython_display_(self) -> None:
        overview_of(self._workspace)._ipython_display_()

    def _display_(self) -> object:
        return overview_of(self._workspace)._display_()


def overview_of(workspace: Workspace) -> Overview:
    """What is stored about the workspace's model."""
    offline = workspace.offline()
    return Overview(
        lambda: _contents(workspace, offline),
        revision=offline.revision,
        attempts=offline.attempts,
        spending=workspace.spending,
    )


def _contents(workspace: Workspace, offline: Workspace) -> Contents:
    found = {verb: offline.once(module.stored) for verb, module in _SHOWN.items()}
    results = [result for results in found.values() for result in results]
    parts = _latest_of_each_kind(results)
    facts = workspace.describe() | {
        "size": len(workspace.setup.store.cases.ids()),
        "runs_left_out": len(results) - len(parts),
        "tree_outdated": not found["capabilities"] and trees.was_built(offline),
    }
    done = {verb for verb in found if found[verb]}
    return Contents(parts, facts, _next_step(workspace, offline, done))


def _latest_of_each_kind(results: list[Result]) -> list[Result]:
    from probewidgets.methods.estimation.discovery import Discovery

    kinds: dict[type, list[Result]] = {}
    for result in results:
        kinds.setdefault(type(result), []).append(result)
    latest = [result for runs in kinds.values() for result in runs[-MAX_RUNS:]]
    # A discovery looks for failures, so it is shown last, with the search and after the rates.
    return sorted(latest, key=lambda result: isinstance(result, Discovery))


def _next_step(workspace: Workspace, offline: Workspace, done: set[str]) -> tuple[str, str]:
    if not done and not workspace.live:
        return "study = study.with_model(...)", "names a model to ask: a function or an endpoint"
    if "evaluate" not in done and workspace.live:
        return "study.evaluate(budget=200)", "measures accuracy on a random sample"
    failed = (offline.attempts()["score"] < workspace.pass_mark).any()
    steps = [
        (failed, "failure_modes", "", "groups the failures by how they went wrong"),
        (failed, "slices", "", "finds conditions on the input under which the model does worse"),
        ("evaluate" in done, "capabilities", "", "finds the skills in which the model is weak"),
        (failed and workspace.live, "explain", "budget=300", "proves causes by experiment"),
        (workspace.live, "search", "budget=200", "looks for new failures beyond the data"),
        (failed, "attribute", "", "labels each failure with its kind of error"),
    ]
    for useful, verb, arguments, purpose in steps:
        if useful and verb not in done:
            return f"study.{verb}({arguments})", purpose
    return "study.report()", "writes all this as one file to send"
