import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import nbformat
import pandas as pd
from playwright.sync_api import expect

import probewidgets as pw
from tests.browser.conftest import Notebook


def test_the_launcher_card_and_a_study_file_open_notebooks(lab, screenshot):
    name = 'it\'s "$&" night.study'
    log = pd.DataFrame({"question": ["One?", "Two?"], "score": [1, 0], "model": "night"})
    study = pw.Study(log, path=lab.folder / name)
    (lab.folder / "pandas.py").write_text("open('ran', 'w')")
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

    page.evaluate(f"jupyterapp.commands.execute('probewidgets:new', {{cwd: '{lab.folder.name}'}})")
    assert 'path="probe1.study"' in nbformat.read(lab.folder / "probe1.ipynb", 4).cells[1].source

    entry.dblclick()
    tabs = page.locator("#jp-main-dock-panel .lm-TabBar-tabLabel")
    expect(tabs).to_have_text(["probe.ipynb", "probe1.ipynb", re.compile(r"night\.study\.ipynb")])
    nb = Notebook(lab, page, lab.folder / f"{name}.ipynb").ready()
    findings = page.get_by_role("list", name="Findings")
    expect(findings).to_contain_text("night scores 50%", timeout=90_000)
    screenshot(page, "overview")
    page.get_by_role("button", name="Accuracy ↓").click()
    expect(page.locator("[data-view=evaluation]")).to_be_focused()
    assert [path.name for path in lab.folder.rglob("*.study")] == [name]
    assert (lab.folder / name).read_bytes() == before

    # Opened again, it shows what the study holds by then. No one else's code has run.
    nb.wait()
    cells = f"{nb.PANEL}.model.sharedModel"
    page.evaluate(f"""{cells}.insertCell(0, {{cell_type: "code", source: "open('ran', 'w')"}})""")
    nb.save()
    nb.command("application:close")
    study.evaluate().overrule(study.to_frame()["id"][1], 1)
    entry.dblclick()
    expect(findings).to_contain_text("night scores 100%", timeout=90_000)
    assert not (lab.folder / "ran").exists()


def test_the_folder_can_be_listed_while_a_study_is_written(lab):
    request, headers = lab.pages.new().request, {"Authorization": f"token {lab.token}"}
    log = pd.DataFrame({"id": ["a"], "question": ["One?"], "score": [0]})
    evaluation = pw.Study(log, path=lab.folder / "a.study").evaluate()
    done = threading.Event()

    def write():
        while not done.is_set():
            evaluation.overrule("a", 1, again=True)

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        try:
            url = f"{lab.url}api/contents/{lab.folder.name}"
            listings = [request.get(url, headers=headers).json() for _ in range(40)]
        finally:
            done.set()
        writing.result()
    # JupyterLab fails on a file that goes while it lists, so each listing must see the same files.
    names = {frozenset(file["name"] for file in listing["content"]) for listing in listings}
    assert names == {frozenset({"a.study", "a.study-journal"})}
