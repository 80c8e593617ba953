"""What the kit promises in a real notebook, shown with the evaluation's view."""

import nbformat
from nbclient import NotebookClient
from playwright.sync_api import expect

SETUP = """
import pathlib, time
import pandas as pd
import probewidgets as pw

def parrot(question):
    parrot.calls = getattr(parrot, "calls", 0) + 1
    while parrot.calls > 2 and pathlib.Path("hold").exists():
        time.sleep(0.05)
    time.sleep(0.1)
    return "Squawk. The answer is 1."

rows = [(f"c{n}", f"Say {n}.", str(n)) for n in range(1, 21)]
cases = pd.DataFrame(rows, columns=["id", "question", "reference"]).assign(set="all")
study = pw.Study(cases, model=parrot, model_name="parrot", path="s.study")
"""


def overrule(page, question):
    page.get_by_role("button", name=question).click()
    page.get_by_role("button", name="Mark correct").press("Enter")


def assert_explorable(page, figure):
    expect(page.locator(".figure")).to_have_text(figure)
    page.get_by_role("searchbox", name="Search the cases").fill("c17")
    page.get_by_role("button", name="Say 17.").click()
    expect(page.locator(".case")).to_contain_text("Squawk")
    expect(page.get_by_role("button", name="Mark correct")).to_have_count(0)


def test_a_view_grows_takes_edits_and_outlives_its_kernel(lab, axe, screenshot):
    (lab.folder / "hold").touch()
    nb = lab.notebook([SETUP, "study.evaluate()"], dark=True)
    page = nb.page
    nb.run_all(wait=False)
    expect(page.get_by_text("Evaluating: 2 of 20")).to_be_visible(timeout=90_000)
    expect(page.locator(".frame")).to_have_attribute("data-kernel", "busy")
    (lab.folder / "hold").unlink()
    nb.wait()
    expect(page.locator(".frame")).to_have_attribute("data-kernel", "ready")
    expect(page.locator(".figure")).to_have_text("5.0%")
    assert len(nb.outputs(1)) == 1

    # The output is replaced after the edit, and the reader keeps their place in it.
    before = nb.outputs(1)
    overrule(page, "Say 2.")
    expect(page.locator(".figure")).to_have_text("10.0%")
    nb.save()
    assert nb.outputs(1) != before
    expect(page.get_by_role("button", name="Mark correct")).to_be_focused()
    expect(page.locator("[data-theme=dark]")).to_have_count(1)
    axe(page)
    screenshot(page, "lab-dark")

    # Letters typed in a view are not the notebook's shortcuts.
    page.get_by_role("searchbox", name="Search the cases").press_sequentially("ddab")
    expect(page.get_by_text("No case matches")).to_be_visible()
    expect(page.locator(".jp-Cell")).to_have_count(2)

    # Ctrl+S is the exception.
    page.evaluate(f"{nb.PANEL}.model.setMetadata('mark', 'saved by key')")
    page.wait_for_function(f"{nb.PANEL}.model.dirty")
    page.keyboard.press("Control+s")
    page.wait_for_function(f"!{nb.PANEL}.model.dirty", timeout=30_000)
    assert nbformat.read(nb.path, 4).metadata["mark"] == "saved by key"

    nb.reload()
    overrule(page, "Say 3.")
    expect(page.locator(".figure")).to_have_text("15.0%")
    expect(page.get_by_text("run the cell again before you share")).to_be_in_viewport()

    nb.restart()
    expect(page.locator(".frame")).to_have_attribute("data-kernel", "none")
    nb.run_all()
    nb.save()
    expect(page.locator(".frame")).to_have_attribute("data-kernel", "ready")
    nb.shut_down()
    expect(page.locator(".frame")).to_contain_text("no kernel is connected")
    nb.reopen_without_kernel()
    expect(page.locator(".frame")).to_contain_text("no kernel is connected")
    nb.reload(kernel=False)
    assert_explorable(page, "15.0%")
    assert_explorable(nb.export(), "15.0%")


def test_an_executed_notebook_holds_the_final_state_once_and_reads_untrusted(lab, screenshot):
    cells = [SETUP, "result = study.evaluate(); result", "result.overrule('c2', 1)"]
    path = lab.write(cells)
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, resources={"metadata": {"path": lab.folder}}).execute(env=lab.env)
    nbformat.write(notebook, path)
    [output] = notebook.cells[1].outputs
    assert "0.10" in output.data["text/plain"]

    nb = lab.open(path, kernel=False)
    summary = nb.page.locator(".probewidgets-summary")
    expect(summary).to_contain_text("parrot scores 10%")
    expect(summary).to_contain_text("To explore it, trust this notebook")
    summary.get_by_text("wrong: Say 3.").click()
    expect(summary.get_by_text("Squawk").first).to_be_visible()
    expect(nb.page.locator(".frame")).to_have_count(0)
    screenshot(nb.page, "lab-untrusted")
    assert_explorable(nb.export(), "10.0%")

    nb.command("notebook:trust", wait=False)
    nb.page.locator(".jp-Dialog .jp-mod-accept").click()
    assert_explorable(nb.page, "10.0%")


def test_notebook_7_keeps_outputs_and_the_plain_widget_in_step(lab, axe, screenshot):
    cells = [
        f"%load_ext probewidgets\n{SETUP}",
        "result = study.evaluate()",
        "pw.view(result)",
        "%%probe\nSay seven. => 7",
        "study.evaluate()",
        "pw.view(study.capabilities(hierarchy='set'))",
    ]
    nb = lab.notebook(cells, app="notebook", height=3600)
    nb.run_all()
    frames = nb.page.locator(".frame[data-kernel=ready]")
    expect(frames).to_have_count(5)
    overrule(frames.first, "Say 2.")
    expect(nb.page.locator(".figure")).to_have_text(["10.0%"] * 3)
    overrule(frames.nth(1), "Say 3.")
    expect(nb.page.locator(".figure")).to_have_text(["15.0%"] * 3)
    expect(frames.last).to_contain_text("accuracy 15%")

    expect(frames.nth(2).locator(".case")).to_contain_text("Squawk")
    frames.nth(2).get_by_role("button", name="Mark correct").click()
    expect(frames.nth(2)).to_contain_text("by a person")
    axe(nb.page)
    screenshot(nb.page, "notebook-7")

    nb.restart_from_elsewhere()
    expect(nb.page.locator(".frame[data-kernel=none]")).to_have_count(5)
