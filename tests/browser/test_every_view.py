"""What must hold in every view: it reads on a phone, and its numbers open their cases."""

import pytest
from playwright.sync_api import expect

import probewidgets as pw
from probewidgets.views.view import Options, view_of
from probewidgets.widgets import channel
from tests.browser.conftest import LAYOUT, ROOT
from tests.browser.gallery import NEW, OLD, gallery
from tests.methods.comparison.conftest import calculator, sums_and_products

TABS = """Cases, By group, Overruled, Spending, Confusions, By class, By field, By tool, By stage,
Steps, Earlier models, In the slice, Elsewhere, Weaknesses, Strengths, Weakest fifth, All,
Central failures, Beside the nearest pass, Capabilities, Failure modes, Slices, Metrics, Broken,
Fixed, No score, broken, fixed, lower, higher, Old cases, Fresh probes, Those probes before"""


@pytest.fixture(scope="module")
def results(word_embedder):
    return gallery(word_embedder)


def test_every_view_and_tab_reads_on_a_phone(results, pages, show, screenshot):
    faults, tabs, page = {}, set(), pages.new(width=390)
    for name, result in results.items():
        show(result, page=page)
        found = page.locator(".frame").evaluate(LAYOUT)
        screenshot(page, f"phone-{name}")
        faults |= {name: found["faults"]} if found["faults"] else {}
        tabs.update(found["tabs"])
    assert faults == {}
    assert tabs >= {tab.strip() for tab in TABS.split(",")}
    views = {path.parent.name for path in ROOT.glob("js/src/*/index.tsx")}
    assert views - {view_of(result).name for result in results.values()} == {"attempts"}


def test_the_layout_check_sees_each_kind_of_fault(results, show):
    page = show(results["recheck"], width=390)
    broken = ".frame .name { flex: 0 0 24px !important } .track { margin-left: -50px !important }"
    broken += " h2 { width: 30px; overflow: hidden; white-space: nowrap } .stat { width: 900px }"
    page.locator(".frame").evaluate(
        "(frame, css) => frame.insertAdjacentHTML('beforeend', `<style>${css}</style>`)", broken
    )
    page.locator(".stat .small").first.evaluate("label => label.style.marginBottom = '-20px'")
    told = " ".join(page.locator(".frame").evaluate(LAYOUT)["faults"])
    for fault in ("sideways", "outside", "cut short", "inside a word", "overlaps"):
        assert fault in told


def test_long_names_are_whole_at_a_notebooks_width(results, pages, show):
    cut = """frame => [...frame.querySelectorAll(".name, .models > span, .heads > span")]
        .filter((name) => name.scrollWidth > name.clientWidth).map((name) => name.textContent)"""
    page = pages.new(width=860)
    for name in ("capabilities", "comparison"):
        assert show(results[name], page=page).locator(".frame").evaluate(cut) == []


def number(page, label):
    return page.get_by_title(f"{label}: show the cases", exact=True)


@pytest.mark.parametrize("live", [False, True])
def test_each_number_opens_its_cases(results, show, monkeypatch, live):
    """With a kernel the views are given no room, so that every case must be fetched."""
    monkeypatch.setattr(channel, "Options", lambda: Options(room=0))

    def opens(page, total, first, within=".stack:has(> .cases)"):
        listed = page.locator(within).first
        if total > 8:
            expect(listed).to_contain_text(f"of {total}")
        else:
            expect(listed.locator(".cases > li")).to_have_count(total)
        listed.locator(".cases > li > button").first.click()
        expect(listed.locator(".case")).to_contain_text(first)

    page = show(results["overview"], live=live)
    page.get_by_role("row", name="From the data").get_by_role("button", name="59").click()
    opens(page, 59, "It is -23.")

    show(results["capabilities"], live=live, page=page)
    page.get_by_role("treeitem", name="Multiplying").click()
    number(page, NEW).click()
    opens(page, 30, "0.")

    show(results["estimate"], live=live, page=page)
    page.get_by_role("tab", name="Earlier models").click()
    page.get_by_text("all 90").click()
    opens(page, 180, "It is -")

    show(results["comparison"], live=live, page=page)
    number(page, OLD).click()
    opens(page, 88, "It is -23.")
    expect(page.locator(".earlier")).to_contain_text(f"{NEW}It is 230.")

    show(results["slices"], live=live, page=page)
    page.get_by_text("% elsewhere").click()
    page.get_by_role("tab", name="Elsewhere").click()
    opens(page, 58, "It is 230.")

    show(results["experiments"], live=live, page=page)
    number(page, "Other failures that now pass").click()
    opens(page, 29, "It passed with the change, and failed when asked again as it is.")

    show(results["recheck"], live=live, page=page)
    page.get_by_text("Those probes, before").click()
    page.get_by_role("tab", name="Those probes, before").click()
    opens(page, 6, "It is -")

    show(results["modes"], live=live, page=page)
    number(page, "Failures").click()
    opens(page, 59, "It is -")

    show(results["attribution"], live=live, page=page)
    opens(page, 36, "0.")

    show(results["search"], live=live, page=page)
    failures = int(number(page, "Failures").inner_text())
    number(page, "Failures").click()
    expect(page.locator(".panel .line .failed")).to_have_count(failures)
    page.locator(".panel .line").first.click()
    expect(page.locator(".panel .case")).to_contain_text("Reference")


def test_a_comparison_opens_on_its_most_telling_tab(results, show, word_embedder):
    page = show(results["comparison"])
    expect(page.get_by_role("tab", selected=True)).to_have_text("Capabilities (2)")
    # Where no area got worse, the modes that were fixed say most.
    negating = calculator(plus=lambda x: -x)
    old = pw.Study(sums_and_products(), model=negating, model_name="v1", embedder=word_embedder)
    new = old.with_model(calculator(), model_name="v2")
    old.evaluate(), new.evaluate()
    show(pw.compare(old, new), page=page)
    expect(page.get_by_role("tab", name="Capabilities (1)")).to_be_visible()
    expect(page.get_by_role("tab", selected=True)).to_have_text("Failure modes")


def test_an_open_case_says_each_thing_once_and_shows_no_derived_id(results, show):
    case = show(results["experiments"]).locator(".cases > li").first
    told = case.evaluate("""case_ => {
        case_.querySelector(".sr-only").remove();
        return case_.textContent;
    }""")
    assert told.count("wrong") == told.count("A customer asks") == 1
    assert results["experiments"].to_frame()["id"][0] not in told


def test_a_cause_proved_in_one_model_is_not_lent_to_anothers_mode(results):
    modes = results["comparison"].modes().set_index("name")
    assert modes.filter(like="Misled", axis=0)[f"failures:{NEW}"].tolist() == [1]
