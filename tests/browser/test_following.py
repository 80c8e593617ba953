"""A notebook of several views agrees with itself, on screen and once it is saved."""

from playwright.sync_api import expect

from tests.methods.modes.logs import SIGN, small_study

SETUP = """
import probewidgets as pw

@pw.task(a=range(1, 500))
def doubling(a):
    return f"Double {a}.", 2 * a

@pw.task(a=range(1, 500))
def negating(a):
    return f"Negate {a}.", -a

def model(question):
    number = int(question.split()[1][:-1])
    return str(2 * number if "Double" in question else number)

study = pw.Study([doubling, negating], model=model, model_name="m", path="s.study")
study.evaluate(budget=40)
modes, labels = study.failure_modes(), study.attribute()
tree = study.capabilities(hierarchy="task")
"""


def view(page, name):
    return page.locator(f"[data-view={name}]").last


def test_edits_and_a_buttons_search_reach_every_view_and_the_saved_notebook(lab):
    correct = "labels.correct(modes.to_frame()['id'][0], 'Hallucination')"
    nb = lab.notebook([SETUP, "study", "tree", correct + "\nfound = study.slices()"])
    page = nb.page
    for cell in range(3):
        nb.run(cell)
    tree = view(page, "capabilities")
    tree.get_by_role("list", name="Weaknesses").get_by_role("button").click()
    view(page, "modes").get_by_role("button", name="Rename", exact=True).first.click()
    view(page, "modes").locator("form input").fill("Keeps the plus")
    page.keyboard.press("Enter")
    nb.run(3)
    for name in ("modes", "overview", "capabilities"):
        expect(view(page, name)).to_contain_text("Keeps the plus")
    expect(view(page, "overview").get_by_role("list", name="Findings")).to_contain_text(
        "Weak slices"
    )
    for name in ("attribution", "capabilities"):
        expect(view(page, name)).to_contain_text("Hallucination")

    tree.get_by_label("Budget").fill("12")
    tree.get_by_role("button", name="Probe this").dblclick()
    search = page.locator("[data-view=search]")
    expect(search).to_contain_text("Finished")
    expect(view(page, "overview").get_by_role("list", name="Findings")).to_contain_text("Search")
    nb.save()
    expect(search).to_have_count(1)

    nb.reload()
    expect(search.locator(".frame")).to_have_attribute("data-kernel", "ready")
    exported = nb.export()
    view(exported, "capabilities").get_by_role("list", name="Weaknesses").get_by_role(
        "button"
    ).click()
    for name in ("modes", "overview", "capabilities"):
        expect(view(exported, name)).to_contain_text("Keeps the plus")
    expect(view(exported, "search").locator(".figure").first).to_have_text("12")


def test_a_double_click_makes_one_edit(show):
    modes = small_study().failure_modes()
    page = show(modes, live=True)
    cards = page.get_by_role("article")

    def double_click(name, within, *, once_answered):
        """The second click may come before the first is answered, or after."""
        within.get_by_role("button", name=name, exact=True).hover()
        for count in (1, 2):
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
            if count == 1:
                once_answered()

    cards.first.get_by_role("button", name="Rename", exact=True).click()
    page.locator("form input").fill("Flips it")
    double_click("Save", page, once_answered=lambda: None)
    expect(cards.first.get_by_role("heading")).to_have_text("Flips it")
    # By the second click, the next card's button has moved under the pointer.
    double_click("Dismiss", cards.first, once_answered=lambda: expect(cards).to_have_count(2))
    page.get_by_role("button", name="Undo", exact=True).click()
    expect(cards).to_have_count(3)
    assert list(modes.history()["state"]) == ["stands", "undone"]
    page.get_by_role("button", name="Undo", exact=True).click()
    expect(cards.first.get_by_role("heading")).to_have_text(SIGN)
