"""The whole loop with a small real helper. Run with `-m optin -s` to read its probes."""

import pandas as pd
import pytest

import probewidgets as pw
from tests.models.llama import llama_server

QUESTIONS = {
    "A box holds 12 eggs. How many eggs are in 7 boxes?": 84,
    "Mia has 45 stickers and gives away 18. How many are left?": 27,
    "A train covers 180 km in 3 hours. What is its speed in km per hour?": 60,
}


@pytest.mark.optin
@pytest.mark.timeout(3600)
def test_a_small_helper_gets_only_derived_references_scored(tmp_path, word_embedder):
    data = pd.DataFrame({"question": QUESTIONS.keys(), "reference": QUESTIONS.values()})
    with llama_server("1.7B", context=2048, slots=1) as url:
        helper = pw.Endpoint("smol", base_url=url, max_tokens=160, timeout=900, concurrency=1)
        study = pw.Study(
            data,
            model=lambda question: "The answer is 1000001.",
            helper=helper,
            embedder=word_embedder,
            path=tmp_path / "real.study",
            max_calls=26,
        )
        study.evaluate()
        tree = study.search(budget=3)
    probes = tree.to_frame()
    for row in (*probes.to_dict("records"), *tree.rejected.to_dict("records"), tree.summary()):
        print(row, end="\n\n")  # noqa: T201
    assert len(probes) + len(tree.rejected) >= 3 and (len(probes) == 3 or tree.stopped)
    assert set(probes.verification) <= {"verified"}
    assert all(evidence.count("Answer: ") >= 3 for evidence in probes.get("evidence", ()))
    assert set(tree.rejected.reason) != {"unreadable reply"}
