import pandas as pd

import probewidgets as pw
from probewidgets.views.comparison import VIEW
from probewidgets.views.view import Options
from tests.methods.comparison.conftest import versions  # noqa: F401


def test_a_case_with_repeats_shows_the_attempts_by_which_it_flipped(word_embedder):
    rows = [
        {"id": "a", "question": "A?", "model": model, "repeat": repeat, "score": score}
        for model, scores in (("old", [0, 1, 1]), ("new", [1, 0, 0]))
        for repeat, score in enumerate(scores)
    ]
    old = pw.Study(pd.DataFrame(rows), model="old", embedder=word_embedder)
    [case] = VIEW.model(pw.compare(old, old.with_model("new")), Options())["cases"]
    assert case["change"] == "broken"
    assert (case["earlier"][0]["status"], case["status"]) == ("correct", "wrong")


def test_the_area_that_got_worse_holds_its_broken_cases_and_a_kernel_gives_the_rest(versions):  # noqa: F811
    comparison = pw.compare(*versions)
    data = VIEW.model(comparison, Options(room=22_000))
    worst, fixed = data["lists"][data["nodes"][0]["broken"]], data["lists"][data["fixed"]]
    assert len(worst["held"]) == worst["total"] == 30
    assert len(fixed["held"]) < fixed["total"] == 60
    pages = [VIEW.queries["cases"](comparison, data["fixed"], start, 24) for start in (0, 24, 48)]
    rows = [row for page in pages for row in page["rows"]]
    assert len({row["id"] for row in rows}) == 60
    assert all(row["earlier"][0]["response"] == "-" + row["response"] for row in rows)


def test_many_failures_are_grouped_only_on_request(versions, monkeypatch):  # noqa: F811
    monkeypatch.setattr("probewidgets.methods.comparison.result.QUICK_FAILURES", 50)
    comparison = pw.compare(*versions)
    waiting = VIEW.model(comparison, Options())
    assert not waiting["modes"] and "modes()" in waiting["lacking"]["modes"]
    VIEW.actions["group"](comparison, "modes")
    assert VIEW.model(comparison, Options())["fates"] == {"fixed": 1, "new": 1}
