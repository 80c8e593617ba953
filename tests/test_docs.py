"""The manual's examples run, and its links lead somewhere."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").rglob("*.md")])
BLOCK = re.compile(r"(<!-- not run -->\s*)?^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def named(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.filterwarnings("ignore::probewidgets.errors.ProbeWarning")
@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=named)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for not_run, source in BLOCK.findall(page.read_text()):
        code = compile(source, named(page), "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if not not_run:
            exec(code, names)


def test_links_lead_somewhere_and_every_page_is_linked():
    targets = {
        (page.parent / link).resolve()
        for page in PAGES
        for link in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", BLOCK.sub("", page.read_text()))
    }
    assert [target for target in targets if not target.exists()] == []
    assert [named(page) for page in PAGES[1:] if page.resolve() not in targets] == []


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.+)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_to_a_heading_find_it():
    lost = [
        f"{named(page)}: {path}#{anchor}"
        for page in PAGES
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#([^)\s]+)", page.read_text())
        if anchor not in anchors(page.parent / path if path else page)
    ]
    assert lost == []


def test_the_reference_has_every_public_name_with_its_arguments():
    rows = (ROOT / "docs/api.md").read_text().splitlines()
    missing = []
    for entry in (ROOT / "tests/public_api.txt").read_text().splitlines():
        bare = re.sub(r"^pw\.(Study\.)?|=[^,)]+|\*misplaced, \*\*space", "", entry)
        words = set(re.findall(r"[\w-]+", bare.lower()))
        if not any(words <= set(re.findall(r"[\w-]+", row.lower())) for row in rows):
            missing.append(entry)
    assert missing == []
