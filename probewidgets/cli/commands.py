"""The commands, their options and their exit codes."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import probewidgets as pw
from probewidgets.cli import demo as demonstration
from probewidgets.cli import notebooks
from probewidgets.core.paths import is_database, output_path

if TYPE_CHECKING:
    import pandas as pd

    from probewidgets.methods.comparison import Comparison

app = typer.Typer(
    help="Find out how good a language model is, where it is weak, what else breaks it and why.",
    epilog="Exit codes: 0 done, 1 could not be done, 2 wrong usage, 3 compare found a regression, "
    "130 interrupted.",
    no_args_is_help=True,
    add_completion=False,
    # A pretty traceback shows local variables, and one of them may be a key.
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_REGRESSED, _INTERRUPTED = 3, 130


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"probewidgets {pw.__version__}")
        raise typer.Exit


def _share(value: float | None) -> float | None:
    if value is not None and not 0 <= value < 1:
        raise typer.BadParameter("Pass a share from 0 to under 1: 0.02 means 2 points.")
    return value


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Take the options that come before a command."""


@app.command()
def demo(
    out: Annotated[
        Path, typer.Option(metavar="DIR", file_okay=False, help="The folder to write into.")
    ] = Path("demo"),
    budget: Annotated[
        int, typer.Option(metavar="N", min=1, help="How many questions to ask the model.")
    ] = demonstration.BUDGET,
    no_open: Annotated[bool, typer.Option("--no-open", help="Don't start JupyterLab.")] = False,
) -> None:
    """Probe SmolLM2-360M-Instruct on the CPU, with no key.

    Writes demo.study, an executed demo.ipynb and demo.html. The first run downloads 0.8 GB, and a
    second run calls no model.
    """
    with _explained():
        study = demonstration.run(out, budget)
        _print_findings(study)
    typer.echo(f"\nWrote demo.study, demo.ipynb and demo.html in {out}")
    if no_open or not notebooks.open_in_lab(out / "demo.ipynb"):
        typer.echo(f"To edit the failure modes: {notebooks.lab_command(out / 'demo.ipynb')}")


@app.command()
def report(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A study, a log or table, or a folder of logs.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Where to write. [default: <stem>.html]")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which model, if FILE records several.")
    ] = None,
) -> None:
    """Write a study or an evaluation log as one HTML file. No model is called."""
    with _explained():
        study = _recorded(file, model)
        written = study.report(out or Path(f"{file.resolve().stem}.html"))
        _print_findings(study)
    typer.echo(f"\nWrote {written}")


@app.command()
def compare(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The baseline: a log or a study.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The version to check.")],
    old_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which model, if OLD records several.")
    ] = None,
    new_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which model, if NEW records several.")
    ] = None,
    max_drop: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE",
            callback=_share,
            help="Also fail if a rate drops by more than this, even by chance. 0.02 is 2 points.",
        ),
    ] = None,
    max_error_rise: Annotated[
        float,
        typer.Option(metavar="SHARE", callback=_share, help="How far failed calls may rise."),
    ] = 0.0,
    markdown: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Write a summary for a pull request.")
    ] = None,
    junit: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Write the checks as JUnit XML.")
    ] = None,
) -> None:
    """Fail if NEW is worse than OLD: a gate for pull requests. No model is called.

    It fails on a drop beyond chance in the accuracy or any metric, on more failed calls, and on
    clearly more answers that cannot be graded.
    """
    from probewidgets.cli.gate import GateReport
    from probewidgets.methods.comparison.gate import checks

    with _explained():
        for path in filter(None, (markdown, junit)):
            if path.resolve() in (old.resolve(), new.resolve()) or markdown == junit:
                raise pw.ProbeError(f"{path} is named twice, and would be overwritten.")
        comparison = _versions(old, new, old_model, new_model)
        pairing = comparison._now().pairing
        gate = GateReport(
            comparison, checks(pairing, max_drop=max_drop, max_error_rise=max_error_rise)
        )
        if not comparison.size and gate.state != "failed":
            raise pw.ProbeError(
                f"No case has a score in both {old} and {new}. They need the same ids or "
                "questions, with scores, or with responses and references."
            )
        typer.echo(gate.text())
        if markdown:
            output_path(markdown).write_text(gate.markdown(), encoding="utf-8")
        if junit:
            output_path(junit).write_bytes(gate.junit())
    if gate.state == "failed":
        raise typer.Exit(_REGRESSED)


@app.command()
def new(
    path: Annotated[Path, typer.Argument(help="The notebook to write.")] = Path("probe.ipynb"),
) -> None:
    """Write a starter notebook."""
    path = path if path.suffix == ".ipynb" else Path(f"{path}.ipynb")
    with _explained():
        if path.exists():
            raise pw.ProbeError(f"{path} exists. Name another: probewidgets new other.ipynb")
        notebooks.write(notebooks.starter(path), path)
    typer.echo(f"Wrote {path}. Open it with: {notebooks.lab_command(path)}")


def _recorded(file: Path, model: str | None) -> "pw.Study":
    """A study file as it stands. A log is analysed first, since nothing is yet stored about it."""
    if is_database(file):
        return _opened(file, model)
    table = _loaded(file, model, "--model")
    study = pw.Study(table, model=model)
    if study.to_frame()["score"].isna().all():
        raise pw.ProbeError(
            f"{file} has no scores, nor responses with references to grade, so there is nothing to "
            "report. To ask a model its questions, start with: probewidgets new"
        )
    if table["question"].notna().all():
        study.capabilities()
    study.failure_modes()
    study.attribute()
    return study


def _versions(old: Path, new: Path, old_model: str | None, new_model: str | None) -> "Comparison":
    from probewidgets.cli.gate import with_ids_of

    if old.resolve() == new.resolve() and is_database(old) and not (old_model and new_model):
        raise pw.ProbeError("OLD and NEW are one study. Pass --old-model and --new-model.")
    studies: list[pw.Study] = []
    for file, model, option in ((old, old_model, "--old-model"), (new, new_model, "--new-model")):
        if is_database(file):
            studies.append(_opened(file, model))
            continue
        table = _loaded(file, model, option)
        table = table if model is None else table[table["model"] == model]
        table = with_ids_of(studies[0]._workspace.cases(), table) if studies else table
        studies.append(pw.Study(table, model=model, model_name=None if model else file.name))
    return pw.compare(*studies)


def _opened(file: Path, model: str | None) -> "pw.Study":
    study = pw.Study.open(file, model)
    _require_recorded(file, model, list(study._workspace.setup.store.model_table.kinds()))
    return study


def _loaded(file: Path, model: str | None, option: str) -> "pd.DataFrame":
    try:
        table = pw.load(file)
    except pw.ProbeError as error:
        if "=" not in str(error):
            raise
        raise pw.ProbeError(f"{error} Such options need Python: try probewidgets new") from error
    _require_recorded(file, model, names := list(table["model"].dropna().unique()))
    if model is None and len(names) > 1:
        raise pw.ProbeError(
            f"{file} records several models. Pass {option} with one of: {', '.join(names)}"
        )
    return table


def _require_recorded(file: Path, model: str | None, names: list[str]) -> None:
    if model is not None and model not in names:
        raise pw.ProbeError(
            f"{file} records no model {model!r}. It has: {', '.join(names) or 'no names'}"
        )


def _print_findings(study: "pw.Study") -> None:
    from probewidgets.study.verbs.overview import overview_of
    from probewidgets.views.overview import VIEW
    from probewidgets.views.view import Options

    typer.echo()
    for section in VIEW.model(overview_of(study._workspace), Options())["sections"]:
        for finding in section["findings"]:
            # A name can quote a model, whose text must not steer the terminal.
            typer.echo("- " + "".join(c if c.isprintable() else " " for c in finding))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: typer.echo(
                f"Warning: {message}", err=True
            )
            yield
    except (pw.ProbeError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from error
    except KeyboardInterrupt as error:
        typer.echo("Interrupted. Answers so far are stored: run it again to carry on.", err=True)
        raise typer.Exit(_INTERRUPTED) from error
