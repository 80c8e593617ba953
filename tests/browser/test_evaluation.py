import pandas as pd
import pytest
from playwright.sync_api import expect

import probewidgets as pw


@pytest.fixture
def study(tmp_path):
    cases = pd.DataFrame(
        {
            "id": f"c{n}",
            "question": f"A pen costs ${n} and a pad $5. What do both cost?",
            "reference": str(n + 5),
            "size": "small" if n < 20 else "large",
        }
        for n in range(40)
    )

    def adder(question):
        n = int(question.split("$")[1].split()[0])
        if n == 3:
            raise RuntimeError("no route")
        return f"{'At last.' if n == 39 else 'Adding up.'} The answer is {n + 5 + (n >= 30)}."

    return pw.Study(cases, model=adder, path=tmp_path / "pens.study")


def test_overruling_moves_every_figure_and_can_be_undone(study, show):
    evaluation = study.evaluate()
    page = show(evaluation, live=True)
    expect(page.locator(".figure")).to_have_text("74.4%")
    page.get_by_role("button", name="wrong 10").click()
    page.get_by_role("button", name="costs $30").press("Enter")
    expect(page.locator("mark.answer")).to_have_text("36")
    page.get_by_role("button", name="Mark correct").press("Enter")

    expect(page.locator(".figure")).to_have_text("76.9%")
    expect(page.get_by_role("button", name="wrong 9")).to_be_visible()
    assert study.to_frame().set_index("id").loc["c30", "score"] == 1
    # With no notebook around it, there is no saved copy to wait for or to warn about.
    assert page.locator(".frame").get_attribute("data-saving") == "false"

    page.get_by_role("tab", name="Cases").press("ArrowRight")
    page.keyboard.press("ArrowRight")
    page.get_by_role("button", name="Undo edit").click()
    expect(page.locator(".figure")).to_have_text("74.4%")


@pytest.mark.parametrize("dark", [False, True])
def test_it_can_be_explored_with_no_kernel(study, show, axe, screenshot, dark):
    page = show(study.evaluate(), dark=dark, width=700)
    page.get_by_role("tab", name="By group").click()
    axe(page)
    screenshot(page, f"evaluation-groups-{dark}")
    page.get_by_role("button", name="large").click()
    page.get_by_role("searchbox").fill("LAST")
    page.get_by_role("button", name="costs $39").click()

    expect(page.locator(".case")).to_contain_text("At last.")
    expect(page.get_by_role("button", name="Mark correct")).to_have_count(0)
    axe(page)
    screenshot(page, f"evaluation-{dark}")


def test_a_kernel_searches_the_cases_left_out_for_size(show):
    rows = pd.DataFrame({"question": [f"item{n}x {'pad ' * 1000}" for n in range(500)], "score": 1})
    evaluation = pw.Study(rows).evaluate()
    page = show(evaluation, live=True)
    expect(page.get_by_text("1\u20138 of 500")).to_be_visible()
    for _ in range(4):
        page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("button", name="item32x")).to_be_visible()
    page.get_by_role("searchbox").fill("item499x")
    expect(page.get_by_role("button", name="item499x")).to_be_visible()
