import pandas as pd
from playwright.sync_api import expect

import probewidgets as pw
from tests.methods.comparison.conftest import calculator, sums_and_products, versions  # noqa: F401


def test_a_comparison_clicks_through_to_both_responses(versions, show, axe, screenshot):  # noqa: F811
    page = show(pw.compare(*versions))
    expect(page.get_by_text("+25.0 points", exact=True)).to_be_visible()
    page.get_by_role("button", name="Multiplying").click()
    page.get_by_role("button", name="What is").first.click()
    expect(page.locator(".earlier")).to_contain_text("correct")
    screenshot(page, "comparison")
    axe(page)
    page.get_by_role("tab", name="Failure modes").click()
    expect(page.get_by_role("img", name="60, then 0")).to_be_visible()
    screenshot(page, "comparison-modes")
    axe(page)


def test_a_recheck_answers_whether_the_fix_worked(versions, show, axe, screenshot):  # noqa: F811
    page = show(versions[0].failure_modes().recheck(calculator(), model_name="v3"), dark=True)
    expect(page.get_by_text("1 of 1 mode fixed")).to_be_visible()
    screenshot(page, "recheck")
    axe(page)


def test_a_version_that_crashes_is_untested_and_opens_on_its_errors(
    word_embedder, show, axe, screenshot
):
    def crashing(question):
        return f"It is {calculator()(question)}." if "+" in question else 1 / 0

    graders = {"right": None, "brief": lambda response: len(response) < 5}
    old = pw.Study(
        sums_and_products(),
        model=calculator(),
        model_name="v1",
        grader=graders,
        embedder=word_embedder,
    )
    new = old.with_model(crashing)
    page = show(old.evaluate(repeats=2))
    page.get_by_role("button", name="Cases that pass every repeat").click()
    expect(page.get_by_text("1–8 of 240").first).to_be_visible()
    screenshot(page, "measures")
    axe(page)
    new.evaluate()
    page = show(pw.compare(old, new), dark=True)
    expect(page.get_by_text("Untested", exact=True)).to_be_visible()
    expect(page.get_by_role("tab", name="No score (60)")).to_have_attribute("aria-selected", "true")
    page.get_by_role("tab", name="Metrics").click()
    page.get_by_role("button", name="brief").click()
    expect(page.get_by_role("tab", name="60 lower")).to_be_visible()
    screenshot(page, "comparison-untested")
    axe(page)


def test_each_count_of_a_mode_opens_its_own_cases(show, axe, screenshot):
    def study(name, wrong):
        rows = [
            (
                f"c{n}",
                f"What is {n} + 100?",
                str(n + 100),
                str((n + 100) * (-1 if n in wrong else 1)),
            )
            for n in range(30)
        ]
        frame = pd.DataFrame(rows, columns=["id", "question", "reference", "response"])
        return pw.Study(frame.assign(model=name), embedder=lambda texts: [[1.0, 0.0]] * len(texts))

    page = show(pw.compare(study("old", range(9)), study("new", range(9, 29))))
    page.get_by_role("tab", name="Failure modes").click()
    for name, size in (("old", 9), ("new", 20)):
        page.get_by_role("button", name=str(size), exact=True).click()
        expect(page.get_by_text(f"1–8 of {size}")).to_be_visible()
        expect(page.get_by_text(f"The answers of {name}.")).to_be_visible()
    screenshot(page, "comparison-counts")
    axe(page)
