import pandas as pd
import pytest
from playwright.sync_api import expect

import probewidgets as pw


@pytest.fixture(scope="module")
def study(word_embedder):
    rows = [
        {
            "id": f"c{n}",
            "question": f"Count the stars in box {n}.",
            "topic": ["comets", "moons", "planets"][n % 3],
            "score:new": n % 3 > 0,
            "score:weak": n % 3 > 1,
            "score:strong": n % 6 > 0,
        }
        for n in range(90)
    ]
    return pw.Study(pd.DataFrame(rows), model="new", embedder=word_embedder)


@pytest.mark.parametrize("dark", [False, True])
def test_an_estimate_is_read_by_keyboard(study, show, axe, screenshot, dark):
    estimate = study.estimate(30)
    page = show(estimate, dark=dark, width=700)
    expect(page.locator(".figure").first).to_have_text(f"{estimate.accuracy:.1%}")
    expect(page.get_by_role("img", name="from 30 cases")).to_be_visible()
    axe(page)
    screenshot(page, f"estimate-{'dark' if dark else 'light'}")
    page.get_by_role("tab", name="Cases").press("ArrowLeft")
    expect(page.get_by_role("button", name="strong")).to_be_visible()
    axe(page)
    assert page.evaluate("document.documentElement.scrollWidth <= 700")


@pytest.mark.parametrize("dark", [False, True])
def test_a_topic_leads_to_its_cases(study, show, axe, screenshot, dark):
    found = study.discover(40)
    page = show(found, dark=dark, width=700)
    page.get_by_role("button", name="comets").press("Enter")
    comets = (found.to_frame()["topic"] == "comets").sum()
    expect(page.get_by_text(f"1–6 of {comets}")).to_be_visible()
    axe(page)
    screenshot(page, f"discovery-{'dark' if dark else 'light'}")
    assert page.evaluate("document.documentElement.scrollWidth <= 700")


RUN = """
import pathlib, time
import pandas as pd, probewidgets as pw

def model(question):
    asked.append(question)
    while len(asked) > 10 and not pathlib.Path("go").exists():
        time.sleep(0.05)
    return "yes" if int(question.split()[1]) % 4 else "no"

asked = []
cases = pd.DataFrame({"question": [f"Is {n} fine?" for n in range(300)], "reference": "yes"})
pw.Study(cases, model=model).estimate(60, prior="none")
"""


def test_the_band_narrows_while_the_cell_runs(lab):
    notebook = lab.notebook([RUN])
    notebook.run_all(wait=False)
    margin = notebook.page.locator(".figure").nth(2)
    expect(notebook.page.get_by_role("img", name="from 10 cases")).to_be_visible(timeout=90_000)
    early = float(margin.inner_text().lstrip("±"))
    (notebook.folder / "go").touch()
    expect(notebook.page.get_by_role("tab", name="Steps")).to_be_visible()
    assert float(margin.inner_text().lstrip("±")) < early / 1.5
