"""The manual's examples give the output that it shows, and its links and names lead somewhere."""

import ast
import doctest
import io
import re
from contextlib import redirect_stdout
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parent.parent
PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").rglob("*.md")])
BLOCK = re.compile(
    r"(<!-- not run -->\s*)?^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?",
    re.MULTILINE | re.DOTALL,
)
"""An example, and the output that stands directly below it, where `...` stands for any text."""
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def named(page):
    return page.relative_to(ROOT).as_posix()


def output_of(source, names):
    """Runs an example as a notebook's cell: gives what it prints, and its last line's value."""
    *statements, last = ast.parse(source).body
    wide = pd.option_context("display.width", 200, "display.max_columns", None)
    with redirect_stdout(io.StringIO()) as printed, wide:
        exec(compile(ast.Module(statements, []), "example", "exec"), names)
        if not isinstance(last, ast.Expr):
            exec(ast.unparse(last), names)
        elif (value := eval(ast.unparse(last), names)) is not None:
            printed.write(f"{value!r}\n")
    return printed.getvalue()


@pytest.mark.filterwarnings("ignore::probewidgets.errors.ProbeWarning")
@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=named)
def test_examples_run_and_give_the_output_shown(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for not_run, source, shown in BLOCK.findall(page.read_text()):
        compile(source, named(page), "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if not not_run:
            output = output_of(source, names)
            assert not shown or doctest.OutputChecker().check_output(shown, output, LOOSELY), output


def test_the_files_and_names_that_the_manual_mentions_exist():
    """On the pages about the code, each `path`, `Class.method` and other `name` is in it."""
    files = [
        file.relative_to(ROOT).as_posix()
        for folder in ("probewidgets", "js/src", "tests", "scripts", "benchmarks", ".ci")
        for file in (ROOT / folder).rglob("*")
    ]
    code = [file.read_text() for file in (ROOT / "probewidgets").rglob("*.py")]
    lost = []
    for page in [ROOT / "docs/architecture.md", *(ROOT / "docs/methods").glob("*.md")]:
        for name in re.findall(r"`([\w./]+)`", page.read_text()):
            if name.startswith((".venv", "local/", "PROBEWIDGETS_")):
                continue
            if "/" in name or name.endswith(".py"):
                found = any(f"/{name.strip('/')}/" in f"/{file}/" for file in files)
            elif owner := re.fullmatch(r"([A-Z][a-z]\w+)(?:\.(\w+))?", name):
                found = any(
                    re.search(rf"^class {owner[1]}\b", text, re.MULTILINE)
                    and (not owner[2] or f"def {owner[2]}(" in text)
                    for text in code
                )
            else:
                word = re.compile(rf"\b{name.rpartition('.')[2]}\b")
                found = any(word.search(text) for text in (*files, *code))
            if not found:
                lost.append(f"{named(page)}: {name}")
    assert lost == []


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
