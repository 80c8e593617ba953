"""Run the notebooks in notebooks/ again, each in an empty folder, and save their outputs.

python scripts/run_notebooks.py
"""

import re
import tempfile
from pathlib import Path

from probewidgets.cli import notebooks

for path in sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb")):
    notebook = notebooks.read(path)
    with tempfile.TemporaryDirectory() as folder:
        notebooks.execute(notebook, Path(folder))
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if output.output_type == "stream":  # A warning starts with a path of this machine.
            output.text = re.sub(r"(?m)^\S+\.py:\d+: ", "", output.text)
    notebooks.write(notebook, path)
    print(f"{path.name}: {path.stat().st_size / 1000:.0f} KB")
