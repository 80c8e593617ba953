import pandas as pd
import pytest
from playwright.sync_api import expect

import probewidgets as pw


@pytest.fixture
def study(tmp_path):
    def response(n):
        if n % 3 == 0:
            return f"{n} + 2 = {n + 4}\n{n + 4} + 3 = {n + 7}\nThe answer is {n + 7}."
        return "I can't help with that." if n % 3 == 1 else "A great many"

    rows = [
        {
            "id": f"c{n}",
            "question": f"A pen costs ${n} and a pad $5. What do both cost?",
            "reference": str(n + 5) if n % 3 < 2 else "nothing",
            "response": response(n),
            "shop": "market" if n < 15 else "corner",
        }
        for n in range(30)
    ]
    return pw.Study(pd.DataFrame(rows), path=tmp_path / "pens.study")


@pytest.mark.parametrize("dark", [False, True])
def test_the_chart_is_crossed_and_clicked_through_with_no_kernel(study, show, axe, dark):
    page = show(study.attribute(), dark=dark, width=700)
    axe(page)
    page.get_by_label("Cross with").select_option("shop")
    page.get_by_role("button", name="Process Error, 5 failures with corner").press("Enter")
    expect(page.get_by_role("heading", level=3)).to_contain_text("where shop is corner (5)")
    page.get_by_role("button", name="costs $15").press("Enter")
    expect(page.locator("mark.evidence").first).to_contain_text("15 + 2")
    expect(page.get_by_role("button", name="Correct labels")).to_have_count(0)
    axe(page)


def test_corrections_reach_python_and_bring_suggestions(study, show, axe):
    attribution = study.attribute()
    for n in (1, 4, 7, 5, 8):
        attribution.correct(f"c{n}", "Refusal to Answer" if n % 3 == 1 else "Hallucination")
    page = show(attribution, live=True)
    page.get_by_role("button", name="No label").click()
    page.get_by_role("button", name="costs $2 and").click()
    page.get_by_role("button", name="Correct labels").press("Enter")
    page.get_by_label("Hallucination", exact=True).press("Space")
    page.get_by_label("Your feedback").fill("Made up.")
    axe(page)
    page.get_by_role("button", name="Save").press("Enter")

    page.get_by_role("button", name="Suggestions").click()
    assert attribution.to_frame().set_index("id").loc["c2", "feedback"] == "Made up."
    first = page.get_by_role("button", name="What do both cost").first
    question = first.locator(".clip").first.inner_text()
    first.click()
    page.get_by_role("button", name="Accept suggestion").click()
    page.get_by_role("button", name="Corrected 7").click()
    page.get_by_role("button", name=question).click()
    page.get_by_role("button", name="Undo correction").click()
    expect(page.get_by_role("button", name="Corrected 6")).to_be_visible()

    page.get_by_role("button", name="costs $1 and").click()
    page.get_by_role("button", name="Not a failure").click()
    expect(page.locator(".figure").first).to_have_text("29")
    assert study.to_frame().set_index("id").loc["c1", "score"] == 1
