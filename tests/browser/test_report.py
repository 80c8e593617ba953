import pytest
from playwright.sync_api import expect

from tests.browser.conftest import LAYOUT
from tests.report.studies import full_study

SECTIONS = 8
"""Seven results, and the attempts by status."""


@pytest.fixture(scope="module")
def study(tmp_path_factory, word_embedder):
    return full_study(tmp_path_factory.mktemp("report") / "toy.study", word_embedder)[0]


@pytest.mark.parametrize(("dark", "width", "texts"), [(False, 1100, True), (True, 700, False)])
def test_every_section_works_offline(study, pages, axe, screenshot, tmp_path, dark, width, texts):
    page = pages.offline(study.report(tmp_path / "r.html", texts=texts), dark=dark, width=width)
    expect(page.locator(".frame")).to_have_count(SECTIONS)
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.get_by_role("heading", level=1)).to_have_text("toy")
    expect(page.locator(".findings")).to_contain_text("Slips a digit")
    screenshot(page, f"report-{width}")
    assert page.evaluate("document.documentElement.scrollWidth") <= width

    page.get_by_role("link", name="Search").click()
    expect(page.locator("[data-view=search]")).to_be_in_viewport()
    axe(page, "html")

    page.emulate_media(media="print")
    expect(page.get_by_role("searchbox")).to_have_count(0)
    expect(page.locator(".frame").first).to_have_css("background-color", "rgb(255, 255, 255)")


def test_it_reads_on_a_phone(study, pages, screenshot, tmp_path):
    page = pages.offline(study.report(tmp_path / "r.html"), width=390)
    expect(page.locator(".frame")).to_have_count(SECTIONS)
    assert [
        fault for view in page.locator(".frame").all() for fault in view.evaluate(LAYOUT)["faults"]
    ] == []
    screenshot(page, "report-390")
    expect(page.locator("[data-view=attempts] .case")).to_contain_text("pelican")


def test_it_can_be_read_without_scripts(study, pages, tmp_path):
    page = pages.offline(study.report(tmp_path / "r.html"), java_script_enabled=False)
    expect(page.locator(".probewidgets-summary:visible")).to_have_count(SECTIONS)
    expect(page.locator("[data-view=modes]")).to_contain_text("Seen in production too.")
