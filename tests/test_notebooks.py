from pathlib import Path

import pytest

from probewidgets.cli import notebooks

PATHS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))


def views(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return sum("probewidgets" in output.get("data", {}).get("text/html", "") for output in outputs)


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_is_saved_with_its_views(path, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    notebook = notebooks.read(path)
    saved = views(notebook)
    notebooks.execute(notebook, tmp_path)
    assert views(notebook) == saved >= 3
