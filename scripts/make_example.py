"""Record the study that `pw.example()` opens. It takes about ten minutes on two cores.

    python scripts/make_example.py [WORKING_FILE]

An interrupted run carries on from its working file.
"""

import gzip
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import probewidgets as pw
from probewidgets.cli import demo
from probewidgets.study.example import FILES

PROBES, SAMPLE = 220, 200


def endpoint(size: str) -> pw.Endpoint:
    name = demo.MODEL.replace("360M", size)
    return pw.Endpoint(name, system=demo.SYSTEM, max_tokens=demo.MAX_TOKENS)


def main(path: Path) -> None:
    study = pw.Study(demo.tasks(), model=endpoint("360M"), path=path)
    study.search(budget=PROBES)
    study.capabilities(budget=SAMPLE)
    study.with_model(endpoint("135M")).evaluate(budget=SAMPLE)
    study.failure_modes()
    study.attribute()
    pack(path, FILES["tasks"])


def pack(path: Path, target: Path) -> None:
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("VACUUM")
    target.write_bytes(gzip.compress(path.read_bytes(), mtime=0))
    print(f"Wrote {target}: {target.stat().st_size / 1000:.0f} KB")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "example.study"))
