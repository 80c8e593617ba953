"""Find out how good a language model is, where it is weak, what else breaks it and why."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from probewidgets.core import results as _results
from probewidgets.errors import ProbeError
from probewidgets.version import __version__ as __version__

if _TYPE_CHECKING:
    from probewidgets.grading import Judge, grade
    from probewidgets.magics import load_ipython_extension as load_ipython_extension
    from probewidgets.models import Endpoint, Function
    from probewidgets.readers import load
    from probewidgets.study import Study
    from probewidgets.study.example import example
    from probewidgets.study.sampler import Sampler
    from probewidgets.study.verbs.comparing import compare
    from probewidgets.study.verbs.training import train_judge
    from probewidgets.tasks import builtin_tasks, task
    from probewidgets.widgets import view
    from probewidgets.writers import export

__all__ = [
    "Endpoint",
    "Function",
    "Judge",
    "ProbeError",
    "Sampler",
    "Study",
    "builtin_tasks",
    "compare",
    "example",
    "export",
    "grade",
    "load",
    "task",
    "train_judge",
    "view",
]

# Each name is imported on first use, so that nobody waits for libraries they don't call.
_HOMES = {
    "Endpoint": "models",
    "Function": "models",
    "Judge": "grading",
    "Sampler": "study.sampler",
    "Study": "study",
    "builtin_tasks": "tasks",
    "compare": "study.verbs.comparing",
    "example": "study.example",
    "export": "writers",
    "grade": "grading",
    "load": "readers",
    "load_ipython_extension": "magics",
    "task": "tasks",
    "train_judge": "study.verbs.training",
    "view": "widgets",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'probewidgets' has no attribute {name!r}")
    return getattr(_import_module(f"probewidgets.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


_results.set_display(lambda: _import_module("probewidgets.widgets.hook").DISPLAY)
