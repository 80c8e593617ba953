import re
import threading

import pytest
from playwright.sync_api import expect

import probewidgets as pw

SETUP = """
import re, time
import probewidgets as pw

@pw.task(a=range(1, 61), b=range(1, 61))
def addition(a, b):
    return f"Add {a} and {b}.", a + b

@pw.task(a=range(1, 61), b=range(1, 61))
def product(a, b):
    return f"Multiply {a} by {b}.", a * b

def answer(question):
    a, b = map(int, re.findall(r"\\d+", question)[:2])
    return str(a * b if "Multiply" in question else min(a + b, 85))
"""
SLOW_STUDY = """
asked, delay = [], 0.05
def slow(question):
    time.sleep(delay)
    asked.append(question)
    return answer(question)
study = pw.Study([addition, product], model=slow, model_name="slow", path="a.study")
"""


@pytest.fixture
def make_study():
    scope = {}
    exec(SETUP, scope)

    def make(before=lambda: None):
        def model(question):
            before()
            return scope["answer"](question)

        return pw.Study([scope["addition"], scope["product"]], model=model)

    return make


def figure(page, name="answers"):
    return page.locator(f"[data-figure={name}]")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def grows_past(page, count):
    """Waits until more than `count` answers are shown, and gives their number."""
    while (shown := int(figure(page).inner_text().replace(",", ""))) <= count:
        expect(figure(page)).not_to_have_text(f"{shown:,}")
    return shown


@pytest.mark.parametrize(("dark", "width"), [(False, 1100), (True, 700)])
def test_a_saved_tree_is_explored_by_keyboard(make_study, show, axe, screenshot, dark, width):
    tree = make_study().search(budget=120)
    frame = tree.to_frame()
    page = show(tree, dark=dark, width=width)
    axe(page)
    canvas, panel = page.get_by_role("application"), page.locator(".panel")
    canvas.press("n")
    first = frame.query("score == 0").iloc[0]
    expect(panel).to_contain_text(first["question"])
    canvas.press("ArrowDown")
    expect(panel.locator("ins")).not_to_have_count(0)
    expect(panel).to_contain_text("solver")
    canvas.press("ArrowUp")
    canvas.press("Enter")
    expect(button(page, "Expand")).to_be_visible()
    axe(page)
    screenshot(page, f"search-{width}")

    page.get_by_role("slider").fill("30")
    expect(figure(page)).to_have_text("30")
    expect(figure(page, "failures")).to_have_text(str((frame["score"][:30] == 0).sum()))
    button(page, "Replay").click()
    expect(figure(page)).to_have_text("120")


def test_the_mouse_pans_zooms_and_picks(make_study, show):
    page = show(make_study().search(budget=60))
    box = page.get_by_role("application").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 60, y, steps=3)
    page.mouse.up()
    button(page, "Zoom in").click()

    def tip_at(x, y):
        page.evaluate("new Promise(requestAnimationFrame)")
        page.mouse.move(x, y)
        return page.locator(".tip")

    expect(tip_at(x + 60 * 1.6, y)).to_contain_text("All branches")
    button(page, "Fit").click()
    expect(tip_at(x, y)).to_contain_text("All branches")
    page.mouse.click(x + 0.17 * min(box["width"] / 2 - 118, box["height"] / 2 - 36), y + 6)
    expect(page.locator(".panel h3")).to_have_text("addition")


def test_buttons_reach_python(make_study, show, axe):
    gate = threading.Event()
    job = make_study(lambda: gate.wait(60)).start_search(budget=10_000)
    page = show(job.tree, live=True)
    button(page, "Stop").click()
    expect(page.get_by_text("Stopping")).to_be_visible()
    gate.set()
    expect(page.get_by_text("You stopped this search")).to_be_visible()
    page.get_by_label("Answers to add").fill("52")
    button(page, "Add budget").click()
    expect(figure(page)).to_have_text("60")

    canvas = page.get_by_role("application")
    canvas.press("n")
    canvas.press(" ")
    failures = job.wait(60).summary()["failed"]
    button(page, "Not a failure").click()
    expect(figure(page, "failures")).to_have_text(str(failures - 1))
    assert list(job.tree.selection["status"]) == ["correct"]

    button(page, "Try my own question").click()
    page.get_by_label("Your question", exact=True).fill("Add 50 and 51.")
    page.get_by_label("Right answer").fill("101")
    button(page, "Ask").click()
    expect(figure(page, "failures")).to_have_text(str(failures))
    axe(page)


def test_a_blocking_search_grows_and_carries_on_after_an_interrupt(lab):
    check = "assert len(tree.to_frame()) == len(asked) == len(set(asked)) == 900, len(asked)"
    cells = [SETUP + SLOW_STUDY, "tree = study.search(budget=900); tree", "delay = 0", check]
    nb = lab.notebook(cells)
    nb.run(0)
    nb.run(1, wait=False)
    shown = grows_past(nb.page, grows_past(nb.page, 0))
    expect(button(nb.page, "Pause")).to_have_count(0)
    nb.interrupt()
    nb.wait()
    expect(nb.page.get_by_text("Every answer so far is kept")).to_be_visible()
    assert shown <= grows_past(nb.page, 0) < 900
    for cell in (2, 1, 3):
        nb.run(cell)
    nb.assert_no_error()
    expect(figure(nb.page)).to_have_text("900")
    nb.save()
    expect(figure(nb.export())).to_have_text("900")


def test_a_search_is_paused_steered_reloaded_and_resumed(lab, screenshot):
    check = """
frame, calls = tree.to_frame(), len(asked)
assert "product" not in set(frame["task"][-12:])
assert list(study.search(budget=5000).to_frame()["id"]) == list(frame["id"])
assert len(asked) == calls == len(frame)
"""
    nb = lab.notebook([SETUP + SLOW_STUDY, "tree = await study.start_search(budget=5000)", check])
    page = nb.page
    nb.run(0)
    nb.run(1, wait=False)
    grows_past(page, 40)
    screenshot(page, "search-lab")
    button(page, "Pause").click()
    expect(page.get_by_text("Paused", exact=True)).to_be_visible()
    paused_at = grows_past(page, 0)
    page.get_by_role("button", name=re.compile("^product")).click()
    button(page, "Drop this branch").click()
    expect(page.locator(".panel")).to_contain_text("dropped")

    nb.save()
    nb.reload(kernel=False)
    expect(button(page, "Resume")).to_be_visible()
    expect(figure(page)).to_have_text(str(paused_at))
    page.get_by_role("application").press("n")
    button(page, "Dig here").click()
    button(page, "Resume").click()
    grows_past(page, paused_at + 12)
    button(page, "Stop").click()
    expect(page.get_by_text("You stopped this search")).to_be_visible()
    nb.run(2)
    nb.assert_no_error()
