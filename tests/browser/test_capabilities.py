import pytest
from playwright.sync_api import expect

from probewidgets.views import capabilities
from tests.methods.capabilities.quiz import node_of, quiz, study, two_models


@pytest.fixture(scope="module")
def tree():
    return study().capabilities()


def row(page, node):
    return page.get_by_role("treeitem").filter(has=page.get_by_text(node.name, exact=True)).first


def heading(page):
    return page.locator(".detail h3")


def test_drilling_down_by_mouse_and_keyboard(show, tree, axe, screenshot):
    page, weak = show(tree), node_of(tree, "fractions")
    page.locator(".tile.level-0", has_text=weak.name).click()
    expect(heading(page)).to_have_text(weak.name)
    expect(page.locator(".tile.level-0")).to_have_count(len(weak.children))
    expect(page.get_by_role("treeitem")).to_have_count(4 + len(weak.children))
    page.locator(".cases button").first.click()
    expect(page.locator(".case")).to_contain_text("In fractions")
    axe(page)
    screenshot(page, "capabilities")

    lowest = min(weak.children, key=lambda node: node.accuracy)
    row(page, weak).focus()
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    crumbs = page.get_by_role("navigation").get_by_role("button")
    expect(crumbs).to_have_text(["All cases", weak.name, lowest.name])
    row(page, weak).press("ArrowLeft")
    expect(page.get_by_role("treeitem")).to_have_count(4)
    crumbs.first.click()
    expect(page.locator(".tile.level-0")).to_have_count(4)


def test_searching_sorting_and_the_slider_need_no_kernel(show, tree):
    page = show(tree)
    names = page.locator(".outline .name")
    page.get_by_label("Sort").select_option("name")
    expect(names).to_have_text(sorted(node.name for node in tree.root.children))
    search = page.get_by_label("Search capabilities")
    search.fill("PLANETS")
    expect(names).to_have_count(1 + len(node_of(tree, "planets").children))
    search.fill("zebra")
    expect(page.get_by_text("No capability matches")).to_be_visible()
    search.fill("")

    listed = page.get_by_role("list", name="Weaknesses").locator(".name")
    for percent in (5, 100, 60):
        page.get_by_role("slider").fill(str(percent))
        found = tree.weaknesses(percent / 100)
        expect(listed).to_have_text([node.name for node in found])
        expect(page.locator(".tile.marked")).to_have_count(len(found))
    page.get_by_role("tab", name="Weakest fifth").click()
    expect(page.locator(".ranking .name")).to_have_text([node.name for node in tree.weakest()])


def test_two_models_are_coloured_by_their_difference(show, axe, screenshot):
    tree = study(two_models(), model="small").capabilities(hierarchy="topic")
    page = show(tree, dark=True, width=560)
    gap = round(100 * (1 - tree["fractions"].accuracy))
    expect(page.locator(".tile", has_text="fractions")).to_contain_text(f"−{gap}")
    colours = page.locator(".tile").evaluate_all(
        "tiles => tiles.map((tile) => getComputedStyle(tile).backgroundColor)"
    )
    assert colours[0] != colours[1] == colours[2] == colours[3]
    assert page.evaluate("document.documentElement.scrollWidth") <= 560
    axe(page)
    screenshot(page, "capabilities-compared")


def test_selecting_renaming_and_fetching_reach_python(show, axe, monkeypatch):
    monkeypatch.setattr(capabilities, "MAX_ROOM", 2_000)
    tree = study().capabilities()
    weak = node_of(tree, "fractions")
    page, original = show(tree, live=True), weak.name
    assert tree.selection.empty
    row(page, weak).click()
    expect(page.get_by_text("1–6 of 60")).to_be_visible()
    assert set(tree.selection["id"]) == set(quiz().query("topic == 'fractions'")["id"])

    page.get_by_role("button", name="Rename").click()
    page.keyboard.type(" ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("The name is empty.")
    page.keyboard.type("Parts")
    page.keyboard.press("Enter")
    expect(heading(page)).to_have_text("Parts")
    assert weak.name == "Parts"
    page.get_by_role("button", name="Undo").click()
    expect(heading(page)).to_have_text(original)

    page.get_by_role("button", name="List failure modes").click()
    expect(page.get_by_role("list", name="Failures by error label")).to_contain_text(
        "Refusal to Answer"
    )
    axe(page)


def test_probe_this_shows_a_search_in_jupyterlab(lab):
    setup = """
import probewidgets as pw

@pw.task(a=range(1, 500))
def doubling(a):
    return f"Double {a}.", 2 * a

@pw.task(a=range(1, 500))
def negating(a):
    return f"Negate {a}.", -a

study = pw.Study([doubling, negating], model=lambda q: str(2 * int(q.split()[1][:-1])))
tree = study.capabilities(budget=40, hierarchy="task")
tree
"""
    check = "print(set(tree.selection['task']), (study.to_frame()['origin'] != 'data').sum())"
    notebook = lab.notebook([setup, check])
    notebook.run(0)
    page = notebook.page
    page.get_by_role("list", name="Weaknesses").get_by_role("button").click()
    page.get_by_label("Budget").fill("12")
    page.get_by_role("button", name="Probe this").click()
    expect(page.get_by_text("Finished", exact=True)).to_be_visible()
    notebook.run(1)
    assert notebook.outputs(1)[0]["text"].strip() == "{'negating'} 12"
