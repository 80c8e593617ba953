import re
import time
from itertools import product

import pytest

import probewidgets as pw
from probewidgets.core.results import watch
from probewidgets.models import embeddings
from probewidgets.models.vectors import InMemory
from probewidgets.widgets import hook


def test_short_work_is_quiet(capsys, monkeypatch):
    monkeypatch.setattr(hook, "QUIET_SECONDS", 1000)
    with watch("Evaluating", 3) as progress:
        progress(3)
    assert capsys.readouterr() == ("", "")


def test_longer_work_shows_a_bar_on_stderr(capsys, monkeypatch):
    monkeypatch.setattr(hook, "QUIET_SECONDS", 0)
    with watch("Evaluating", 3) as progress:
        progress(5)
    out, err = capsys.readouterr()
    assert out == ""
    assert "Evaluating" in err and "5/5" in err


def test_a_first_tree_shows_and_keeps_its_embeddings_as_they_come(capsys, monkeypatch):
    embedded, kept = [], InMemory()

    def interrupted(texts):
        if len(embedded) >= 256:
            raise KeyboardInterrupt
        embedded.extend(texts)
        time.sleep(0.11)  # The bar is drawn ten times a second at most.
        return [[len(text), 1.0] for text in texts]

    monkeypatch.setattr(hook, "QUIET_SECONDS", 0)
    monkeypatch.setattr(embeddings, "UserCache", lambda name: kept)
    monkeypatch.setattr(embeddings.minilm, "embed", interrupted)
    words = ["".join(letters) for letters in product("abcdefg", repeat=3)]
    study = pw.Study([{"question": f"spell {word}", "score": 1} for word in words])
    with pytest.raises(KeyboardInterrupt):
        study.capabilities()
    assert re.search(r"Embedding.*128/343", capsys.readouterr().err)
    before, embedded[:] = set(embedded), []
    study.capabilities()
    assert embedded and before.isdisjoint(embedded)
