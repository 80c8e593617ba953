"""The demo: a search of a small local model, as a study, a notebook and a report."""

import textwrap
from itertools import count
from pathlib import Path

import typer

import probewidgets as pw
from probewidgets.cli import notebooks
from probewidgets.core.ports import Task

BUDGET = 130
MODEL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"
SYSTEM = "Answer the question directly in one short sentence."
"""Without it, the model refuses a fifth of simple questions and rambles."""
TASKS = (
    "addition multiplication division decimal_comparison unit_conversion "
    "weekday days_between elapsed_minutes word_position ordering"
)
"""Those with short questions, which a CPU reads quickly. The format tasks are not among them, since
they demand a bare reply and the system prompt would contradict that."""
MAX_TOKENS = 112
"""Room to restate a sum of two 30-digit numbers and answer it, so that our limit fails no case."""


def tasks() -> list[Task]:
    return [task for task in pw.builtin_tasks() if task.name in TASKS.split()]


def cells(budget: int) -> list[tuple[str, str]]:
    """The notebook. Its calls are those of `run`, so running it replays the stored answers."""
    return [
        (
            "markdown",
            "# Where does SmolLM2-360M-Instruct fail?\n\n"
            "Run all cells to make the cards editable. That is free: the model's answers are "
            "replayed from `demo.study`, which also keeps your edits.",
        ),
        (
            "code",
            "import probewidgets as pw\n\n"
            f'model = pw.Endpoint(\n    "{MODEL}",\n    system="{SYSTEM}",\n'
            f"    max_tokens={MAX_TOKENS},\n)\n"
            "# The built-in tasks with short questions, which a CPU reads quickly.\n"
            f'names = """\n{textwrap.fill(TASKS)}\n""".split()\n'
            "tasks = [task for task in pw.builtin_tasks() if task.name in names]\n"
            'study = pw.Study(tasks, model=model, path="demo.study")',
        ),
        (
            "markdown",
            "## The search\n\nMacro probes try new tasks and new regions of them. Micro probes "
            "change a failing question a little, to see how far the failure reaches. Click a node "
            "for its question. Raise the budget to watch the tree grow.",
        ),
        ("code", f"study.search(budget={budget})"),
        (
            "markdown",
            "## The failure modes\n\nEach card groups failures that went wrong in the same way. "
            "Rename them, add notes, and merge those that belong together.",
        ),
        ("code", "modes = study.failure_modes()\nmodes"),
        (
            "markdown",
            "## Next\n\n"
            "- `modes.confirm(budget=100)` tests the cards' boundaries on fresh questions.\n"
            "- `study.evaluate(budget=200)` measures accuracy. Probes are chosen to be hard, so "
            "they say nothing about it.\n"
            '- `study.report("demo.html")` writes the report again, with your edits. The saved '
            "notebook can be sent as it is, too.",
        ),
    ]


def run(folder: Path, budget: int) -> "pw.Study":
    """Search, then write the notebook and the report."""
    folder.mkdir(parents=True, exist_ok=True)
    typer.echo(f"Asking {MODEL} {budget:,} questions, each chosen from the answers so far.")
    model = pw.Endpoint(MODEL, system=SYSTEM, max_tokens=MAX_TOKENS)
    study = pw.Study(tasks(), model=model, path=folder / "demo.study")
    before = _calls(study)
    study.search(budget=budget)
    study.failure_modes()
    typer.echo(f"Made {_calls(study) - before:,} model calls. Writing the notebook and the report.")
    notebook = notebooks.make(cells(budget))
    notebooks.execute(notebook, folder)
    _keep_if_edited(folder / "demo.ipynb")
    notebooks.write(notebook, folder / "demo.ipynb")
    study.report(folder / "demo.html")
    return study


def _calls(study: "pw.Study") -> int:
    return sum(spent.calls for spent in study._workspace.spending())


def _keep_if_edited(path: Path) -> None:
    """Move a notebook aside if its cells are not the demo's own, for any budget."""

    def shape(sources: list[str]) -> list[str]:
        return [source.rstrip("0123456789)") for source in sources]

    own = shape([source for _, source in cells(BUDGET)])
    if path.exists() and shape([cell.source for cell in notebooks.read(path).cells]) != own:
        names = (path.with_name(f"demo-edited-{number}.ipynb") for number in count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        typer.echo(f"Your changed notebook is kept as {kept}.")
