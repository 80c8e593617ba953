"""Take the README's screenshot from the example study, in real JupyterLab.

    pytest scripts/make_screenshot.py

It is written as a test, to borrow the browser tests' server and Chromium.
"""

from pathlib import Path

from scripts.make_example import PROBES
from tests.browser.conftest import chromium, jupyter_server, lab, pages  # noqa: F401

OPEN = "import probewidgets as pw\nstudy = pw.example()"


def test_screenshot(lab):  # noqa: F811
    cards = lab.write([f'{OPEN}; study.save("my.study")\nstudy.failure_modes()'], "modes.ipynb")
    search = lab.write([f"{OPEN}\nstudy.search(budget={PROBES})"], "search.ipynb")
    notebook = lab.open(search, width=1920, height=900)
    page = notebook.page
    notebook.command("application:toggle-left-area")
    notebook.run_all()
    beside = {"path": f"{lab.folder.name}/{cards.name}", "options": {"mode": "split-right"}}
    notebook.command("docmanager:open", beside)
    page.wait_for_function(f"{notebook.PANEL}.title.label === 'modes.ipynb'")
    notebook.ready().run_all()
    for view, part in (("search", "h2"), ("modes", ".card")):
        top = page.locator(f"[data-view={view}] {part}").first
        top.evaluate("(element) => element.scrollIntoView({ block: 'start' })")
    page.wait_for_timeout(2000)
    page.screenshot(path=Path(__file__).parent.parent / "docs/screenshot.png")
