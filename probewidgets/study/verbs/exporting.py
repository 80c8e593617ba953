"""The verb that turns failures into a regression set."""

from pathlib import Path

from probewidgets.core.paths import AnyPath
from probewidgets.study.verbs.choosing import chosen_cases
from probewidgets.study.workspace import Verbs
from probewidgets.writers.regression import write_regression_set


class Exporting(Verbs):
    """The verb that turns failures into a regression set."""

    def regression_set(self, source: object, folder: AnyPath) -> Path:
        """Write some failures as a set that `load`, Inspect and promptfoo can run.

        Parameters
        ----------
        source
            A failure mode, all the modes, any other result or frame, ids, or a list of these.
            Failures of dismissed modes are left out of all the modes.
        folder
            Gets `cases.jsonl`, which holds each case whole, `inspect_task.py` with its
            `requests.json`, and `promptfooconfig.json` with `promptfoo_grader.py`.

        Returns
        -------
        pathlib.Path
            The path of `cases.jsonl`.
        """
        return write_regression_set(
            chosen_cases(self._workspace, source), Path(folder).expanduser()
        )
