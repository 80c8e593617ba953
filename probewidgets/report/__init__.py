"""A study as one HTML file that needs no network."""

from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import Environment, PackageLoader, StrictUndefined

from probewidgets.core.paths import output_path
from probewidgets.core.wording import counted
from probewidgets.methods.evaluation import Overview
from probewidgets.report.chart import group_chart
from probewidgets.version import __version__
from probewidgets.views import static
from probewidgets.views.overview import describe
from probewidgets.views.view import Options
from probewidgets.widgets.markup import Snapshot

MAX_BYTES = 2_900_000
"""Cases are left out until the page is smaller than this. Every figure still counts them."""
ROOMS = (7_000_000, 3_500_000, 1_500_000, 200_000)
"""Characters of case text to try, shared among the sections."""


def write_report(overview: Overview, path: Path, *, texts: bool) -> None:
    """Write the fullest page that is small enough to send."""
    for room in ROOMS:
        options = Options(texts=texts, room=room // max(1, len(overview.parts)), report=True)
        page = _render(overview, options).encode()
        if len(page) < MAX_BYTES:
            break
    # Written beside it first, so that a full disk cannot cut off an earlier report.
    file = output_path(path).resolve()
    with TemporaryDirectory(dir=file.parent, prefix=".") as folder:
        (draft := Path(folder, "report")).write_bytes(page)
        draft.replace(file)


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
        chart=next((group_chart(s.data) for s in snapshots if s.view.name == "evaluation"), None),
        texts=options.texts,
        today=date.today(),
        version=__version__,
        count=counted,
        dollars=static.dollars,
    )
