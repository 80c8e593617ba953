"""Run the notebooks in notebooks/ again, each in an empty folder, and save their outputs.

python scripts/run_notebooks.py
"""

import tempfile
from pathlib import Path

from probewidgets.cli import notebooks

for path in sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb")):
    notebook = notebooks.read(path)
    with tempfile.TemporaryDirectory() as folder:
        notebooks.execute(notebook, Path(folder))
    notebooks.write(notebook, path)
    print(f"{path.name}: {path.stat().st_size / 1000:.0f} KB")
