import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

SETUP = """
import probewidgets as pw

def shop(question, messages):
    n = int(question.split()[-1][:-1])
    return -n if n % 2 and "Owe" in messages[0]["content"] else n

rows = [{"question": f"What is the price of item {n}?", "reference": n} for n in range(1, 21)]
study = pw.Study(rows, model=pw.Function(shop, system="Be brief.\\nOwe the customer."))
study.evaluate()
study.failure_modes()
"""


def test_a_cards_explain_button_shows_the_guilty_line_in_jupyterlab(lab):
    notebook = lab.notebook([SETUP])
    notebook.run(0)
    page = notebook.page
    page.get_by_role("button", name="Experiment", exact=True).first.click()
    page.get_by_role("button", name="Explain", exact=True).first.click()
    expect(page.get_by_text("9 of 9 other failures pass, and 0 of 10 passes fail")).to_be_visible()
    expect(page.locator("mark", has_text="Owe the customer.")).to_be_visible()
    page.get_by_text("9 of 9 other failures pass").scroll_into_view_if_needed()
