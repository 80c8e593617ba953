from playwright.sync_api import expect

SETUP = """
import probewidgets as pw

def shop(question, messages):
    n, prompt = int(question.split()[-1][:-1]), messages[0]["content"]
    if n > 20:
        return 10 * n
    return -n if n % 2 and "Owe" in prompt and "Never negate" not in prompt else n

rows = [{"question": f"What is the price of item {n}?", "reference": n} for n in range(1, 25)]
study = pw.Study(rows, model=pw.Function(shop, system="Be brief.\\nOwe the customer."))
study.evaluate()
study.failure_modes()
"""


def test_a_cards_buttons_and_their_errors_are_on_screen_in_jupyterlab(lab, screenshot):
    notebook = lab.notebook([SETUP], dark=True, height=700)
    notebook.run(0)
    page = notebook.page
    cards = page.get_by_role("article")
    for card in (cards.last, cards.first):
        box = card.get_by_role("checkbox")
        box.evaluate("box => box.scrollIntoView({block: 'center'})")
        box.check()
    expect(page.get_by_role("button", name="Merge m1 into")).to_be_in_viewport()
    page.get_by_role("button", name="Cancel").click()

    cards.first.get_by_role("button", name="Experiment", exact=True).click()
    fix = page.get_by_role("button", name="Try this fix")
    fix.click()
    expect(page.get_by_role("alert")).to_contain_text("The fix must be a text")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    screenshot(page, "lab-error")

    # The browser refuses this budget itself, where Python would answer "budget=0".
    budget = page.get_by_label("Budget for the fix")
    page.get_by_label("A line to add").fill("Never negate.")
    budget.fill("0")
    fix.click()
    expect(budget).to_be_focused()
    budget.fill("60")
    fix.click()
    tried = page.locator("[data-view=explanation]")
    expect(tried).to_contain_text("10 of 10 other failures pass")
    expect(tried.get_by_role("heading")).to_be_in_viewport()
    screenshot(page, "lab-fix")

    page.get_by_role("button", name="Explain", exact=True).click()
    expect(page.get_by_text("9 of 13 other failures pass")).to_be_visible()
    expect(page.locator("mark", has_text="Owe the customer.")).to_be_visible()
    screenshot(page, "lab-explained")
