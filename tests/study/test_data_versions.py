import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.errors import StoreError

CASES = pd.DataFrame({"id": ["a", "b"], "question": ["A?", "B?"], "reference": "4"})


@pytest.mark.parametrize(
    "other", [CASES.assign(reference="5"), CASES[:1], CASES.assign(question=["C?", "D?"])]
)
def test_a_study_never_switches_to_data_that_another_put_in_its_file(other, tmp_path):
    made = {"model": lambda question: "4", "model_name": "v1", "path": tmp_path / "a.study"}
    first = pw.Study(CASES, **made)
    first.evaluate()
    opened = pw.Study.open(made["path"])
    assert len(pw.Study(other, **made).evaluate().to_frame()) == len(other)
    for verb in (first.evaluate, first.to_frame, first.failure_modes, opened.evaluate):
        with pytest.raises(StoreError, match="other data"):
            verb()
    pw.Study(CASES[::-1], **made)
    assert first.evaluate().accuracy == 1


def test_logs_of_the_same_cases_share_a_file_unless_one_replaces_the_other(tmp_path):
    path = tmp_path / "a.study"
    old = pw.Study(CASES.assign(model="old", score=1, seconds=2), path=path)
    new = pw.Study(CASES.assign(model="new", score=0, seconds=3), path=path)
    assert pw.compare(old, new).difference == -1
    pw.Study(CASES.assign(model="old", score=0), path=path)
    assert new.evaluate().accuracy == 0
    with pytest.raises(StoreError, match="other data"):
        old.evaluate()
