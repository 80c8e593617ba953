"""Write the fixture for the current format of the study file. Never replace an older format's.

python -m scripts.make_format_fixture
"""

import gzip
import json
import os
import re
import tempfile
from pathlib import Path

import probewidgets as pw
from probewidgets.store.migrations import MIGRATIONS
from tests.store.test_formats import FIXTURES, contents


@pw.task(a=range(1, 1000), b=range(1, 1000))
def total(a: int, b: int) -> tuple[str, int]:
    """Adding two numbers."""
    return f"What is {a} plus {b}?", a + b


@pw.task(a=range(1, 1000), b=range(1, 1000))
def product(a: int, b: int) -> tuple[str, int]:
    """Multiplying two numbers."""
    return f"What is {a} times {b}?", a * b


def careless(question: str) -> str:
    a, b = map(int, re.findall(r"\d+", question))
    right = a + b if "plus" in question else a * b
    return str(-right if a > 700 else 10 * right if b < 200 else right)


def main(path: Path) -> None:
    """Every verb that stores something, and every kind of edit."""
    study = pw.Study([total, product], model=careless, model_name="v1", path=path, max_calls=900)
    study.estimate(budget=15)
    study.discover(budget=10)
    study.discover(budget=10, strategy="topics")
    evaluation, tree = study.evaluate(budget=60), study.capabilities(budget=60)
    job = study.start_search(budget=40)
    job.wait()
    job.ask("What is 900 plus 900?", reference="1800")
    job.wait()
    modes = study.failure_modes().confirm(budget=20)
    modes.recheck(lambda question: "0", model_name="v2", fresh=2)
    failed = list(evaluation.to_frame().query("score == 0")["id"])
    evaluation.overrule(failed[0], 1)
    study.attribute().correct(failed[1], ["Result Error"], feedback="The sign is lost.")
    tree.rename(tree.root.children[0], "Renamed node")
    modes.rename("m1", "Renamed mode")
    modes.annotate("m1", "A note, with <b>marks</b>.")
    modes.tag("m1", "sign")
    modes.set_severity("m1", "high")
    modes.merge("m1", "m2")
    modes.split("m1")
    modes.create(failed[2:4], "Made by hand")
    modes.move(failed[4], "m3")
    dismissed = modes.dismiss("m4")
    modes.undo(dismissed)
    modes.redo(dismissed)

    name = FIXTURES / f"format-{len(MIGRATIONS)}"
    name.with_suffix(".study.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
    name.with_suffix(".json").write_text(json.dumps(contents(pw.Study.open(path)), indent=1) + "\n")


if __name__ == "__main__":
    os.environ["LOGNAME"] = "fixture"
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "fixture.study"))
