"""The built-in tasks. Each parameter but `seed` is a dimension of difficulty, easiest first."""

from probewidgets.tasks.builtin import arithmetic, measures, reasoning, text
from probewidgets.tasks.family import Task, is_task


def builtin_tasks() -> list[Task]:
    """The built-in tasks, each with an exact solver and several wordings.

    They cover arithmetic, word problems, units, dates, comparison, strings, logic, reading a given
    passage and following a format, from trivial to hard for a frontier model.

    Returns
    -------
    list
        Pass it, or any part of it, to `Study` as the data. Each task has a `name`.
    """
    modules = (arithmetic, measures, text, reasoning)
    return [value for module in modules for value in vars(module).values() if is_task(value)]
