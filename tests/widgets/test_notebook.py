import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import probewidgets as pw
from probewidgets.widgets.notebook import MAX_LIVE, Notebook


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}), user_ns={})
    shell.published = []
    shell.display_pub.publish = lambda bundle, transient, update: shell.published.append(
        (bundle["text/html"], update)
    )
    result = pw.Study(pd.DataFrame({"question": ["A?"], "score": [1]})).evaluate()
    shell.user_ns.update(notebook=Notebook(shell), result=result)
    return shell


def test_a_bar_appears_only_for_long_work_and_then_goes(shell):
    for delay in (1000, 0):
        with shell.user_ns["notebook"].bar("<Embedding>", 4, delay) as progress:
            progress(1)
    [(bar, is_update), cleared] = shell.published
    assert "&lt;Embedding&gt;: 1 of 4" in bar and not is_update
    assert cleared == ("", True)


def test_a_watched_result_shows_once_in_its_cell_and_again_in_another(shell):
    shell.run_cell("with notebook.watch(result): pass\nnotebook.show(result)").raise_error()
    assert len(shell.published) == 1
    shell.run_cell("with notebook.watch(result): pass")
    shell.run_cell("notebook.show(result)")
    assert len(shell.published) == 3


def test_old_outputs_let_go_of_their_result(shell):
    listeners = shell.user_ns["result"]._listeners
    for _ in range(3):
        shell.run_cell("notebook.show(result)", cell_id="same")
    assert len(listeners) == 1
    shell.run_cell(f"for _ in range({MAX_LIVE + 2}): notebook.show(result)")
    assert len(listeners) == MAX_LIVE
