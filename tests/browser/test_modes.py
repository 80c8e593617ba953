import pytest
from playwright.sync_api import expect

import probewidgets as pw
from tests.methods.modes.logs import POWER, SIGN, log, members, small_study
from tests.methods.modes.scripted import Reader, worked_log


class Hands:
    """Works the cards by mouse, or with no mouse at all."""

    def __init__(self, page, keyboard):
        self.page, self.keyboard = page, keyboard

    def card(self, mode):
        return self.page.get_by_role("article", name=f"Mode {mode}", exact=True)

    def reach(self, control):
        """Tab to a control, which shows that the keyboard can get there."""
        control.wait_for()
        focused = "(element) => element.getRootNode().activeElement === element"
        after = "(e) => !!(e.getRootNode().activeElement?.compareDocumentPosition(e) & 2)"
        key = "Shift+Tab" if control.evaluate(after) else "Tab"
        for _ in range(90):
            if control.evaluate(focused):
                return
            self.page.keyboard.press(key)
        pytest.fail("The keyboard never reached the control.")

    def use(self, control, key="Enter"):
        if self.keyboard:
            self.reach(control)
            self.page.keyboard.press(key)
        else:
            control.click()

    def press(self, name, within=None):
        self.use((within or self.page).get_by_role("button", name=name, exact=True))

    def write(self, text, key="Enter"):
        expect(self.page.locator("form :focus")).to_be_visible()
        self.page.keyboard.insert_text(text)
        if self.keyboard:
            self.page.keyboard.press(key)
        else:
            self.press("Save")
        expect(self.page.locator("form")).to_have_count(0)

    def choose(self, control, value):
        if self.keyboard:
            self.reach(control)
            self.page.keyboard.type(value)
        else:
            control.select_option(value)

    def open_case(self, mode):
        self.use(self.card(mode).locator("header button"))
        self.use(self.card(mode).locator(".cases > li > button").first)


@pytest.fixture
def modes(tmp_path):
    return small_study(tmp_path / "x.study").failure_modes()


@pytest.fixture(params=["mouse", "keyboard"])
def hands(request, show, modes):
    return Hands(show(modes, live=True), request.param == "keyboard")


def test_describing_a_card(hands, modes):
    card = hands.card("m1")
    hands.press("Rename", card)
    hands.write("Flips it")
    expect(card.get_by_role("heading")).to_have_text("Flips it")
    expect(card.get_by_text("by a person")).to_be_visible()
    hands.press("Note", card)
    hands.write("Seen last week too", "Control+Enter")
    hands.press("Tags", card)
    hands.write("maths, urgent")
    hands.choose(card.get_by_label("Severity"), "critical")
    expect(card.get_by_text("critical severity")).to_be_visible()
    mode = modes["m1"]
    assert (mode.name, mode.note) == ("Flips it", "Seen last week too")
    assert (mode.tags, mode.severity) == (("maths", "urgent"), "critical")


def test_merging_undoing_and_the_history(hands, modes):
    cards = hands.page.get_by_role("article")
    for mode in ("m2", "m1"):
        hands.use(hands.page.get_by_label(f"Select {mode}"), "Space")
    hands.press("Merge m1 into m2")
    expect(cards).to_have_count(2)
    assert modes["m1"].id == "m2"
    hands.press("Undo")
    expect(cards).to_have_count(3)
    hands.press("Redo")
    expect(cards).to_have_count(2)
    hands.press("History")
    expect(hands.page.get_by_role("table")).to_contain_text("Merged m1 into m2")
    hands.press("Undo edit 1")
    expect(cards).to_have_count(3)
    assert list(modes.history()["state"]) == ["undone"]


def test_splitting_dismissing_and_finding_cards(hands, modes):
    page, cards = hands.page, hands.page.get_by_role("article")
    hands.press("Split", hands.card("m2"))
    expect(hands.card("m4")).to_contain_text("100 times too much")
    hands.press("Dismiss", hands.card("m1"))
    expect(cards).to_have_count(3)
    hands.choose(page.get_by_label("Show"), "dismissed")
    hands.press("Restore", hands.card("m1"))
    expect(cards).to_have_count(4)
    assert len(modes) == 4
    hands.choose(page.get_by_label("Sort"), "name")
    expect(cards.first).to_contain_text("Answers 100 times")
    hands.use(page.get_by_role("searchbox"))
    page.keyboard.insert_text("sorry")
    expect(cards).to_have_count(1)


def test_moving_overruling_and_starting_a_mode_from_cases(hands, modes):
    card = hands.card("m1")
    hands.open_case("m1")
    hands.choose(card.get_by_label("Move to"), "m3")
    hands.press("Move", card)
    expect(hands.card("m3").locator("header")).to_contain_text("5 failures")
    hands.open_case("m1")
    hands.press("Not a failure", card)
    expect(card.locator("header")).to_contain_text("4 failures")
    hands.open_case("m1")
    hands.press("Select", card)
    hands.press("New mode")
    hands.write("Odd one out")
    expect(hands.card("m4").get_by_role("heading")).to_have_text("Odd one out")
    assert {mode.id: mode.size for mode in modes} == {"m1": 3, "m2": 5, "m3": 5, "m4": 1}


@pytest.mark.parametrize("keyboard", [False, True])
def test_accepting_suggestions_and_a_likely_merge(show, tmp_path, keyboard):
    first = pw.Study(log(sign=5, refusal=4), path=tmp_path / "x.study").failure_modes()
    first.split("m2", ["refusal0", "refusal1"])
    first.rename("m1", "Flips it")
    modes = pw.Study(log(sign=7, refusal=4), path=tmp_path / "x.study").failure_modes()
    hands = Hands(show(modes, live=True), keyboard)
    hands.press("Accept all")
    expect(hands.card("m1").locator("header")).to_contain_text("7 failures")
    hands.use(hands.page.get_by_text("1 likely merge"))
    hands.press("Merge m3 into m2")
    expect(hands.page.get_by_role("article")).to_have_count(2)
    assert [mode.size for mode in modes] == [7, 4]


def test_dragging_merges_and_a_lasso_starts_a_mode(show, modes):
    page = show(modes, live=True, height=1400)
    hands = Hands(page, keyboard=False)
    refusals = members(modes)["m3"]
    hands.card("m2").locator("header").drag_to(hands.card("m1"))
    expect(hands.card("m1")).to_contain_text(f"Includes m2 “{POWER}”")
    box = page.locator("path[data-mode=m3]").evaluate("e => e.getBoundingClientRect().toJSON()")
    left, top = box["x"] - 1, box["y"] - 1
    right, bottom = left + box["width"] + 2, top + box["height"] + 2
    page.mouse.move(left, top)
    page.mouse.down()
    for corner in [(right, top), (right, bottom), (left, bottom)]:
        page.mouse.move(*corner, steps=3)
    page.mouse.up()
    hands.press("New mode")
    hands.write("Lassoed")
    expect(hands.card("m4")).to_contain_text("Lassoed")
    assert members(modes)["m4"] == refusals


@pytest.mark.parametrize("dark", [False, True])
def test_cards_are_accessible_and_fit_a_narrow_page(show, modes, axe, screenshot, dark):
    modes.annotate("m1", "A note")
    page = show(modes, live=True, dark=dark, width=700)
    hands = Hands(page, keyboard=False)
    hands.press("History")
    hands.press("Show cases", hands.card("m1"))
    page.get_by_role("tab", name="Beside the nearest pass").click()
    expect(page.locator(".pair del").first).to_be_visible()
    hands.open_case("m2")
    axe(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 700
    screenshot(page, f"modes-{'dark' if dark else 'light'}")


def test_with_no_kernel_cards_can_be_read_but_not_edited(show, modes):
    page = show(modes)
    Hands(page, keyboard=False).open_case("m1")
    expect(page.locator(".case")).to_contain_text("The answer is -")
    expect(page.get_by_role("button", name="Rename")).to_have_count(0)
    empty = show(pw.Study(log(passes=3)).failure_modes())
    expect(empty.get_by_text("No failures in 3 attempts")).to_be_visible()


def test_a_merge_in_jupyterlab_outlasts_the_kernel_and_reaches_the_export(lab):
    log(sign=6, tenfold=5, refusal=4, passes=3).to_csv(lab.folder / "log.csv", index=False)
    source = "import probewidgets as pw\npw.Study('log.csv', path='x.study').failure_modes()"
    notebook = lab.notebook([source])
    notebook.run_all()
    hands = Hands(notebook.page, keyboard=False)
    for mode in ("m1", "m2"):
        notebook.page.get_by_label(f"Select {mode}").check()
    hands.press("Merge m2 into m1")

    def shows_the_merge(page):
        card = Hands(page, keyboard=False).card("m1")
        expect(card).to_contain_text(SIGN)
        expect(card).to_contain_text("11 failures")
        expect(page.get_by_role("article")).to_have_count(2)

    shows_the_merge(notebook.page)
    keys, other = notebook.page.keyboard, hands.card("m3")
    other.get_by_role("button", name="Rename").press("Enter")
    other.get_by_role("textbox").fill("Typed in Lab")
    keys.press("Enter")
    expect(other.get_by_role("heading")).to_contain_text("Typed in Lab")
    other.get_by_role("button", name="Note").press("Space")
    other.get_by_role("textbox").press_sequentially("a\nb")
    expect(other.get_by_role("textbox")).to_have_value("a\nb")
    keys.press("Escape")
    notebook.save()
    shows_the_merge(notebook.export())
    notebook.restart()
    notebook.command("notebook:clear-all-cell-outputs")
    expect(notebook.page.get_by_role("article")).to_have_count(0)
    notebook.run_all()
    shows_the_merge(notebook.page)


def test_a_person_defines_a_mode_and_corrects_a_reference(show, axe, screenshot, word_embedder):
    frame = worked_log(units=6, twice=4, odd=2, badkey=2, right=1)
    study = pw.Study(frame, helper=Reader(), embedder=word_embedder)
    modes = study.failure_modes()
    page = show(modes, live=True)
    hands = Hands(page, keyboard=False)
    expect(hands.card("m1")).to_contain_text("Suggested fix, untested: Warn of units.")
    expect(hands.card("m1").locator("q").first).to_have_text("Then I slip [units]")
    axe(page)
    screenshot(page, "modes-helper")
    screenshot(show(modes, dark=True, width=720), "modes-helper-dark")

    page.get_by_role("button", name="Change the reference to 401").first.click()
    expect(page.get_by_role("button", name="Change the reference to 401")).to_have_count(1)
    assert "401" in set(study.to_frame()["reference"])

    hands.press("Define a mode")
    hands.write("It is odd.")
    expect(page.get_by_role("heading", name="It is odd")).to_be_visible()
    assert {"odd0", "odd1"} in members(modes).values()


def test_the_merge_button_and_errors_are_on_screen_inside_a_clipping_output(show, screenshot):
    page = show(small_study().failure_modes(), live=True, height=420)
    page.locator(".probewidgets").evaluate("view => view.style.overflow = 'auto'")
    hands = Hands(page, keyboard=False)
    for mode in ("m2", "m1"):
        box = page.get_by_label(f"Select {mode}")
        box.evaluate("box => box.scrollIntoView({block: 'center'})")
        box.check()
    expect(page.get_by_role("button", name="Merge m1 into m2")).to_be_in_viewport()
    hands.press("Rename", hands.card("m1"))
    page.get_by_label("Name", exact=True).fill(" ")
    hands.press("Save")
    expect(page.get_by_role("alert")).to_contain_text("The name is empty.")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    screenshot(page, "modes-error")
