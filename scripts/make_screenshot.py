"""Take the README's screenshot from the example study, in real JupyterLab.

    pytest scripts/make_screenshot.py

It is written as a test, to borrow the browser tests' server and Chromium.
"""

from pathlib import Path

from probewidgets.cli import demo
from tests.browser.conftest import chromium, jupyter_server, lab, pages  # noqa: F401

OPEN = "import probewidgets as pw; study = pw.example()\n"


def test_screenshot(lab):  # noqa: F811
    cells = [f"{OPEN}study.search(budget={demo.BUDGET})", "study.failure_modes()"]
    notebook = lab.notebook(cells, width=1200, height=1400)
    notebook.command("application:toggle-left-area")
    notebook.run_all()
    notebook.page.locator("[data-view=modes]").get_by_role("heading").first.wait_for()
    notebook.page.locator(".jp-Cell").first.scroll_into_view_if_needed()
    notebook.page.wait_for_timeout(3000)
    notebook.page.screenshot(path=Path(__file__).parent.parent / "docs/screenshot.png")
