from playwright.sync_api import expect

import probewidgets as pw
from tests.methods.comparison.conftest import calculator, versions  # noqa: F401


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
