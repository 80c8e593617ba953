import pytest
from playwright.sync_api import expect

import probewidgets as pw
from tests.applications import invoices, log


@pytest.fixture(scope="module")
def classifier():
    names = [f"intent_{first}_{second}" for first in "abcdefg" for second in "hijklmnopqr"]
    rows = (
        {"reference": name, "response": names[at - (n < at % 3)], "score": n >= at % 3}
        for at, name in enumerate(names)
        for n in range(4)
    )
    return pw.Study(log(rows)).evaluate()


def test_a_matrix_of_77_classes_is_readable_and_works_from_the_keyboard(classifier, show, axe):
    page = show(classifier, width=700)
    expect(page.locator(".matrix tbody tr")).to_have_count(16)
    assert page.locator(".matrix-box").evaluate("box => box.scrollWidth <= box.clientWidth")
    axe(page)
    page.get_by_label("Draw").select_option("all classes")
    expect(page.locator(".matrix tbody tr")).to_have_count(77)
    page.get_by_label("expected intent_a_j, given intent_a_j").focus()
    side = page.get_by_label("expected intent_a_j, given intent_a_i").bounding_box()["x"]
    is_left = side < page.locator(".matrix :focus").bounding_box()["x"]
    page.keyboard.press("ArrowLeft" if is_left else "ArrowRight")
    page.keyboard.press("Enter")
    expect(page.get_by_text("2 attempts (expected intent_a_j, given intent_a_i)")).to_be_visible()


def test_a_fields_failures_open_on_their_differences(show, axe):
    page = show(pw.Study(invoices()).evaluate(), dark=True, width=700)
    page.get_by_role("button", name="6 failures of due_date").click()
    page.get_by_role("button", name="Request 0").click()
    expect(page.locator(".differences mark")).to_have_text('"2024-01-03"')
    axe(page)
