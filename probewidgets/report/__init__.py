"""A study as one HTML file that needs no network."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import Environment, PackageLoader, StrictUndefined

from probewidgets.core.paths import output_path
from probewidgets.core.wording import counted
from probewidgets.errors import InputError
from probewidgets.methods.evaluation import Overview
from probewidgets.report.chart import group_chart
from probewidgets.version import __version__
from probewidgets.views import attempts, static
from probewidgets.views.overview import describe
from probewidgets.views.view import Options
from probewidgets.widgets.markup import Snapshot

MAX_BYTES = 2_900_000
"""Cases are left out until the page is smaller than this. Every figure still counts them."""
MAX_ROOM = 7_000_000
"""Characters of case text in the first try, shared among the sections."""
_TRIES = 4


def write_report(overview: Overview, path: Path, *, texts: bool) -> None:
    """Write the fullest page that is small enough to send."""
    with _explained(path):
        file = output_path(path).resolve()
        # Written beside it first, so that a full disk cannot cut off an earlier report.
        folder = TemporaryDirectory(dir=file.parent, prefix=".")
    with folder:
        page = _fullest_page(overview, texts)
        (draft := Path(folder.name, "report")).write_bytes(page)
        with _explained(path):
            draft.replace(file)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"The report cannot be written to {path}: {error.strerror or error}. Pass a file in a "
            "folder that you may write to, such as study.report('~/report.html')."
        ) from error


def _fullest_page(overview: Overview, texts: bool) -> bytes:
    room = MAX_ROOM // max(1, len(overview.parts))
    for _ in range(_TRIES):
        page = _render(overview, Options(texts=texts, room=room, report=True)).encode()
        if len(page) < MAX_BYTES:
            break
        room = int(room * (MAX_BYTES / len(page)) ** 2 * 0.8)
    return page


def _render(overview: Overview, options: Options) -> str:
    snapshots = [Snapshot.of(part, options) for part in overview.parts]
    templates = Environment(
        loader=PackageLoader("probewidgets.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    return templates.get_template("page.html").render(
        study=describe(
            overview,
            [(snapshot.view, snapshot.data) for snapshot in snapshots],
            texts=options.texts,
        ),
        outputs=[snapshot.html() for snapshot in snapshots],
        attempts=Snapshot(
            attempts.VIEW, attempts.VIEW.model(overview, options), options.texts
        ).html(),
        chart=next((group_chart(s.data) for s in snapshots if s.view.name == "evaluation"), None),
        texts=options.texts,
        today=date.today(),
        version=__version__,
        count=counted,
        dollars=static.dollars,
        with_code=static.with_code,
    )
