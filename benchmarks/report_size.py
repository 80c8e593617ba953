"""The size of a report on many cases, beside the size of their texts, and of each view's script.

The rows of every model in a table of responses are pooled as the cases of one model.
"""

import argparse
import tempfile
import time
from importlib.resources import files
from pathlib import Path

from sklearn.feature_extraction.text import HashingVectorizer

import probewidgets as pw


def embed(texts):
    """Sizes do not depend on the embedder, so a quick one will do."""
    return HashingVectorizer(n_features=64, alternate_sign=False).transform(texts).toarray() + 1e-3


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("responses", help="a table with questions, responses and scores")
    parser.add_argument("--quick", action="store_true", help="1,000 cases instead of 10,000")
    arguments = parser.parse_args()

    rows = pw.load(arguments.responses).head(1_000 if arguments.quick else 10_000)
    rows = rows.assign(id=rows["id"] + "/" + rows["model"], model="pooled")
    study = pw.Study(rows, embedder=embed)
    study.capabilities()
    study.failure_modes()
    study.attribute()
    characters = rows["question"].str.len().sum() + rows["response"].str.len().sum()
    print(f"{len(rows):,} cases, {characters / 1e6:.1f} million characters of text")

    with tempfile.TemporaryDirectory() as folder:
        for texts in (True, False):
            started = time.process_time()
            size = study.report(Path(folder) / "report.html", texts=texts).stat().st_size
            print(f"texts={texts}: {size / 1e6:.2f} MB, {time.process_time() - started:.1f} CPU s")

    for script in sorted((files("probewidgets.widgets") / "static").iterdir(), key=str):
        print(f"{script.name}: {len(script.read_bytes()) / 1000:.0f} KB")


if __name__ == "__main__":
    main()
