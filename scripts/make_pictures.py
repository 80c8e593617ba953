"""Take the manual's picture of each view, in one session of Chromium.

    python -m scripts.make_pictures [NAME ...]

Each shows an example study, a notebook's result or a guide's own example.
"""

import io
import re
import shutil
import sys
from collections.abc import Callable
from contextlib import chdir
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image
from playwright.sync_api import Page, sync_playwright

import probewidgets as pw
from probewidgets.cli import notebooks
from probewidgets.study.verbs.overview import overview_of
from probewidgets.widgets.markup import standalone
from scripts import make_example, make_prompt_example
from tests.browser.gallery import trained_judge

ROOT = Path(__file__).resolve().parent.parent
WIDTH, MAX_HEIGHT, COLOURS = 900, 640, 256

example = cache(pw.example)


def from_guide(name: str) -> Any:
    """What the last line of a guide's first example gives."""
    text = (ROOT / "docs" / name).read_text(encoding="utf-8")
    code, _, last = re.findall(r"```python\n(.*?)\n```", text, re.S)[0].rpartition("\n")
    names: dict[str, Any] = {}
    exec(code, names)
    return eval(last, names)


@cache
def from_notebook(name: str) -> dict[str, Any]:
    """The variables that a notebook sets."""
    names: dict[str, Any] = {}
    for cell in notebooks.read(ROOT / "notebooks" / name).cells:
        if cell.cell_type == "code":
            # A script cannot `await`, and the blocking search gives the same tree.
            exec(cell.source.replace("await study.start_search", "study.search"), names)
    return names


PAGES: dict[str, Callable[[], str]] = {
    "experiments": lambda: standalone(example("prompt").explain(budget=make_prompt_example.BUDGET)),
    "evaluating": lambda: standalone(example().evaluate(budget=make_example.SAMPLE)),
    "capabilities": lambda: standalone(example().capabilities(budget=make_example.SAMPLE)),
    "searching": lambda: standalone(example().search(budget=make_example.PROBES)),
    "failure-modes": lambda: standalone(example().failure_modes()),
    "attribution": lambda: standalone(example().attribute()),
    "slices": lambda: standalone(from_guide("slices.md")),
    "estimating": lambda: standalone(from_guide("estimating.md")),
    "applications": lambda: standalone(from_notebook("5-your-application.ipynb")["evaluation"]),
    "comparing": lambda: standalone(from_notebook("5-your-application.ipynb")["comparison"]),
    "grading": lambda: standalone(example().evaluate(budget=make_example.SAMPLE)),
    "probes": lambda: standalone(example().search(budget=make_example.PROBES)),
    "discovery": lambda: standalone(from_notebook("4-new-model.ipynb")["found"]),
    "recheck": lambda: standalone(from_notebook("3-your-task.ipynb")["recheck"]),
    "judges": lambda: standalone(trained_judge()),
    "overview": lambda: standalone(overview_of(example("prompt")._workspace)),
    "reports": lambda: example("prompt").report("report.html").read_text(encoding="utf-8"),
}


def open_a_probe(page: Page) -> None:
    page.locator(".line.branch").first.click()
    page.locator(".line.legend").first.click()


BEFORE: dict[str, Callable[[Page], object]] = {
    "capabilities": lambda page: page.get_by_label("Compare with").select_option(index=0),
    "failure-modes": lambda page: page.locator(".card").first.evaluate(
        "card => scrollBy(0, card.getBoundingClientRect().top - 8)"
    ),
    "grading": lambda page: page.locator(".cases > li > button").first.click(),
    "probes": open_a_probe,
    "slices": lambda page: page.get_by_text("The question has a percentage").click(),
}
"""What a reader would do first, where the view does not open on its most telling part."""


def take(page: Page, name: str) -> Path:
    """Save what is in the window, in few colours to keep the file small."""
    file = Path(f"{name}.html").resolve()
    file.write_text(PAGES[name](), encoding="utf-8")
    page.goto(file.as_uri())
    page.locator(".probewidgets-summary").first.wait_for(state="hidden")
    if name in BEFORE:
        BEFORE[name](page)
        page.mouse.move(0, 0)
    page.wait_for_timeout(1000)  # Trees and charts move into place.
    height = min(MAX_HEIGHT, page.evaluate("document.body.scrollHeight") + 16)
    shot = page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": height})
    picture = Image.open(io.BytesIO(shot)).convert("RGB")
    target = ROOT / "docs" / "pictures" / f"{name}.png"
    picture.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=3).save(target, optimize=True)
    return target


def main(names: list[str]) -> None:
    with TemporaryDirectory() as folder, chdir(folder), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": MAX_HEIGHT})
        for name in names:
            print(f"{name}: {take(page, name).stat().st_size / 1000:.0f} KB", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(PAGES))
