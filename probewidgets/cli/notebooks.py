"""Writing, running and opening notebooks."""

import json
import os
import shlex
import sys
import webbrowser
from collections.abc import Iterable
from importlib.resources import files
from itertools import count
from pathlib import Path
from subprocess import Popen
from tempfile import TemporaryDirectory
from typing import Any

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_LAB = (sys.executable, "-m", "jupyterlab")


def make(cells: Iterable[tuple[str, str]]) -> Any:
    """A notebook from (`code` or `markdown`, source) pairs."""
    from nbformat import v4

    kinds: dict[str, Any] = {"code": v4.new_code_cell, "markdown": v4.new_markdown_cell}
    made = [kinds[kind](source) for kind, source in cells]
    return v4.new_notebook(cells=made, metadata={"kernelspec": _KERNEL})  # type: ignore[no-untyped-call]


def starter(path: Path) -> Any:
    """The starter notebook to be written at this path, with a study file of its own."""
    names = (f"{path.stem}{number or ''}.study" for number in count())
    name = next(name for name in names if not path.with_name(name).exists())
    in_cell = {"markdown": name, "code": json.dumps(name, ensure_ascii=False)[1:-1]}
    cells = json.loads(files("probewidgets").joinpath("starter.json").read_bytes())["new"]
    return make(
        (cell["cell_type"], cell["source"].replace("probe.study", in_cell[cell["cell_type"]]))
        for cell in cells
    )


def read(path: Path) -> Any:
    import nbformat

    return nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]


def write(notebook: Any, path: Path) -> None:
    import nbformat

    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)  # type: ignore[no-untyped-call]


def execute(notebook: Any, folder: Path) -> None:
    """Run its cells, and trust it, so that JupyterLab shows the views and not just summaries."""
    from nbclient import NotebookClient
    from nbformat.sign import NotebookNotary
    from traitlets.config import Config

    with TemporaryDirectory() as private:
        # Over TCP the kernel warns that its traffic is not encrypted.
        sockets = {"transport": "ipc", "ip": f"{private}/kernel"} if os.name == "posix" else {}
        config = Config({"KernelManager": sockets})
        client = NotebookClient(
            notebook, config=config, store_widget_state=False, record_timing=False
        )
        client.execute(cwd=str(folder))
    NotebookNotary().sign(notebook)  # type: ignore[no-untyped-call]


def lab_command(path: Path) -> str:
    """The command that opens a notebook in this environment's JupyterLab."""
    return shlex.join([*_LAB, str(path)])


def open_in_lab(path: Path) -> bool:
    """Serve a notebook until the user quits, if there is a terminal and a graphical browser."""
    desktop = (
        sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys()
    )
    if not (sys.stdin.isatty() and sys.stdout.isatty() and desktop):
        return False
    try:
        webbrowser.get()
    except webbrowser.Error:
        return False
    with Popen([*_LAB, str(path)]) as server:
        while server.poll() is None:
            try:
                server.wait()
            except KeyboardInterrupt:  # JupyterLab gets it too, and asks whether to quit.
                continue
    return server.returncode == 0
