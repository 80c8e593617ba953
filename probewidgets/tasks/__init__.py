"""Families of cases with exact solvers."""

from probewidgets.tasks.builtin import builtin_tasks
from probewidgets.tasks.drawing import draw, draw_near
from probewidgets.tasks.family import Task, is_task, task

__all__ = ["Task", "builtin_tasks", "draw", "draw_near", "is_task", "task"]
