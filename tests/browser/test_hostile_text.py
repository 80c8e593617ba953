"""Whatever a user or a model wrote stays text, in every view and wherever the view is shown."""

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from nbconvert import HTMLExporter
from playwright.sync_api import expect
from traitlets.config import Config

from probewidgets.widgets.notebook import Notebook
from tests.browser.hostile import FILE, PAYLOAD, studies_and_results

CASE = "id question context reference response capability column cell"
IN_COMPONENT = {
    "Study": "model other_model helper_name mode label",
    "Accuracy": f"{CASE} model reasoning feedback",
    "Estimated accuracy": f"{CASE} model other_model feedback",
    "Discovered failures": f"{CASE} model feedback",
    "Capabilities": f"{CASE} model other_model node helper_name helper_description mode label",
    "Search tree": "question response model task parameter",
    "Failure modes": f"{CASE} model helper_name helper_description helper_boundary mode note tag",
    "Error attribution": f"{CASE} category label helper_feedback correction",
    "Comparison": f"{CASE} model later_model helper_name mode",
    "Did the fix work?": f"{CASE} model later_model helper_name mode",
    "Your questions": "question reference response",
}
"""The fields that each view, by its title, is known to show. Any others must be harmless too."""
IN_SUMMARY = {
    "Study": "model other_model helper_name mode label",
    "Accuracy": "question reference response model feedback column cell",
    "Estimated accuracy": "model other_model",
    "Discovered failures": "question reference response model feedback",
    "Capabilities": "node",
    "Search tree": "question response task",
    "Failure modes": "question reference response model helper_name helper_description mode note",
    "Error attribution": "question reference response category label helper_feedback correction",
    "Comparison": "model later_model helper_name mode",
    "Did the fix work?": "model later_model helper_name mode",
    "Your questions": "question reference response",
}

# What the payload would become as HTML, as Markdown and as maths.
INTRUDERS = "img[src=x], a[href=x], .probewidgets mjx-container, .frame mjx-container"

EXPLORE = """async (output, intruders) => {
  const root = output.firstElementChild.shadowRoot, tried = new Set(), texts = new Set();
  // One case of each list will do, and breadcrumbs and the replay hide what has been opened.
  const holders = ":is(.cases > :first-child, :not(.cases > *, .crumbs, .growth))";
  const controls = `option, [role=treeitem], ${holders} > button`;
  const nameOf = (control) => control.closest("[aria-label]")?.ariaLabel + control.textContent;
  for (let before = new Set(); ; await new Promise(setTimeout)) {
    for (const details of root.querySelectorAll("details")) details.open = true;
    const intruder = root.querySelector(`${intruders}, [role=alert]`);
    if (intruder) throw new Error(intruder.outerHTML);
    texts.add(root.querySelector(".frame").textContent);
    // What has just appeared goes first, before another click hides it again.
    const all = [...root.querySelectorAll(controls)];
    const untried = all.filter((control) => !tried.has(nameOf(control)));
    const next = untried.find((control) => !before.has(control)) ?? untried.at(-1);
    if (!next) return [...texts].join("\\n");
    tried.add(nameOf(next));
    before = new Set(all);
    if (next.localName !== "option") next.click();
    else {
      next.selected = true;
      next.parentElement.dispatchEvent(new Event("change"));
    }
  }
}"""
"""Works each control of a view once, and gives all the text that this brought up."""


@pytest.fixture(scope="module")
def made(tmp_path_factory, word_embedder):
    return studies_and_results(tmp_path_factory.mktemp("hostile"), word_embedder)


@pytest.fixture
def notebook(made, tmp_path, monkeypatch):
    """As it would be saved after one cell had shown every result."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}), user_ns={})
    cell = nbformat.v4.new_code_cell()
    shell.display_pub.publish = lambda bundle, **_: cell.outputs.append(
        nbformat.v4.new_output("display_data", bundle)
    )
    shell.user_ns.update(notebook=Notebook(shell), results=made[1])
    shell.run_cell("for result in results: notebook.show(result)", cell_id="a").raise_error()
    shell.run_cell("pass", cell_id="a")  # Running a cell again lets go of its results.
    return nbformat.v4.new_notebook(cells=[cell, nbformat.v4.new_markdown_cell("$x$")])


def read(page, *, scripts):
    """The text of each view in a page, with all opened that can be. Fails on anything but text."""
    outputs = page.locator(".probewidgets")
    if scripts:
        expect(page.locator(".frame")).to_have_count(outputs.count())
        texts = [output.evaluate(EXPLORE, INTRUDERS) for output in outputs.all()]
    else:
        texts = page.locator(".probewidgets-summary").all_text_contents()
    assert page.locator(INTRUDERS).count() == 0
    assert page.evaluate("window.ran") is None
    return dict(zip(outputs.locator("h2").all_text_contents(), texts, strict=True))


def assert_whole(texts, expected):
    """Each field came through as it was written."""
    lost = {
        view: [field for field in fields.split() if f"{PAYLOAD} #{field}" not in texts[view]]
        for view, fields in expected.items()
    }
    assert {view: fields for view, fields in lost.items() if fields} == {}


def test_in_an_exported_notebook(notebook, pages):
    html, _ = HTMLExporter().from_notebook_node(notebook)
    texts = read(pages.offline(html, own=False), scripts=True)
    assert_whole(texts, IN_COMPONENT)
    assert FILE in texts["Study"]


def test_in_the_summaries_of_an_untrusted_notebook(notebook, lab):
    nbformat.write(notebook, lab.folder / "sent.ipynb")
    nb = lab.open(lab.folder / "sent.ipynb", kernel=False)
    nb.page.locator(".probewidgets").last.scroll_into_view_if_needed()
    nb.page.locator(".jp-MarkdownOutput mjx-container").wait_for(state="attached")
    assert_whole(read(nb.page, scripts=False), IN_SUMMARY)


@pytest.fixture(scope="module")
def reports(made, tmp_path_factory):
    return [study.report(tmp_path_factory.mktemp("report") / "r.html") for study in made[0]]


@pytest.mark.parametrize("scripts", [True, False])
def test_in_a_report(reports, pages, scripts):
    recorded, searched = (pages.offline(path, java_script_enabled=scripts) for path in reports)
    texts = read(searched, scripts=scripts) | read(recorded, scripts=scripts)
    assert len(texts) == 8
    shown = IN_COMPONENT if scripts else IN_SUMMARY
    shown = shown | {"Attempts by status": CASE if scripts else ""}
    assert_whole(texts, {view: shown[view] for view in texts})
    around = "".join(
        recorded.locator("title, header, .findings, .method, footer").all_text_contents()
    )
    assert_whole({"page": around}, {"page": "model other_model helper_name mode label"})
    assert FILE in around
    assert recorded.locator(".chart .wide img").evaluate("image => image.naturalWidth") > 0
