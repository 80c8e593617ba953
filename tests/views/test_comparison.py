import pandas as pd

import probewidgets as pw
from probewidgets.views.comparison import VIEW
from probewidgets.views.view import Options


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
