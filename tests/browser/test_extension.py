import json
import re
from importlib.resources import files

import nbformat
import pandas as pd
from playwright.sync_api import expect

import probewidgets as pw
from tests.browser.conftest import Notebook


def test_the_launcher_card_and_a_study_file_open_notebooks(lab, screenshot):
    name = 'it\'s "$&" night.study'
    log = pd.DataFrame({"question": ["One?", "Two?"], "score": [1, 0], "model": "night"})
    pw.Study(log, path=lab.folder / name)
    before = (lab.folder / name).read_bytes()
    page = lab.visit(f"lab/workspaces/{lab.folder.name}/tree/{lab.folder.name}")
    entry = page.locator(".jp-DirListing-item[data-file-type=probewidgets-study]")
    entry.wait_for()
    screenshot(page, "launcher")

    page.locator(".jp-LauncherCard", has_text="Probe a model").click()
    Notebook(lab, page, lab.folder / "probe.ipynb").ready(kernel=False)
    starter = nbformat.read(lab.folder / "probe.ipynb", 4)
    nbformat.validate(starter)
    cells = json.loads((files("probewidgets") / "starter.json").read_text())["new"]
    assert [cell.source for cell in starter.cells] == [cell["source"] for cell in cells]

    entry.dblclick()
    tabs = page.locator("#jp-main-dock-panel .lm-TabBar-tabLabel")
    expect(tabs).to_have_text(["probe.ipynb", re.compile(r"night\.study\.ipynb")])
    nb = Notebook(lab, page, lab.folder / f"{name}.ipynb").ready()
    nb.run_all()
    expect(page.get_by_role("list", name="Findings")).to_contain_text("night scores 50%")
    screenshot(page, "overview")
    page.get_by_role("button", name="Accuracy ↓").click()
    expect(page.locator("[data-view=evaluation]")).to_be_focused()
    assert [path.name for path in lab.folder.rglob("*.study")] == [name]
    assert (lab.folder / name).read_bytes() == before
