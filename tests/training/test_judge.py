import json
import random
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.core.records import Case, Reply
from probewidgets.errors import InputError, ModelError
from probewidgets.training import FolderJudge, calibration, encoder, network
from probewidgets.views.view import Options, view_of

needs_extra = pytest.mark.skipif(not find_spec("peft"), reason="needs the extra `train`")
STYLES = {"kindly": None, "rudely": "Rude", "vaguely": "Vague"}
WORDS = "rules correct wrong question reference response feedback labels grade none it is right"


def examples(size=240, first=0):
    """Every answer has the right number, so the rules pass all. People also mind the manner."""
    rng = random.Random(first)
    rows = []
    for n in range(first, first + size):
        style = rng.choice(list(STYLES))
        row = {"question": f"Say {n}", "reference": str(n), "response": f"{style}: {n}"}
        rows.append(row | {"score": float(style == "kindly"), "label": STYLES[style]})
    return pd.DataFrame(rows)


def tiny(folder):
    """A model with random weights, small enough to train in seconds."""
    import tokenizers
    import transformers

    known = [
        "<pad>",
        "<unk>",
        *WORDS.split(),
        *STYLES,
        "Rude",
        "Vague",
        "Labels",
        "Grade",
        *"0123:\n",
    ]
    words = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({w: n for n, w in enumerate(known)}, "<unk>")
    )
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, pad_token="<pad>", unk_token="<unk>"
    ).save_pretrained(folder)
    size = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1}
    transformers.set_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(known), num_attention_heads=2, initializer_range=0.2, **size
    )
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return tiny(tmp_path_factory.mktemp("base"))


@pytest.fixture(scope="module")
def judge(base, tmp_path_factory):
    return pw.train_judge(examples(), tmp_path_factory.mktemp("trained") / "tone", base=base)


@needs_extra
def test_it_learns_what_the_rules_miss_and_says_so(judge):
    table = judge.to_frame().query("measure != 'label'").set_index(["measure", "who"]).agreement
    assert table["verdict", "judge"] > 0.9 > 0.6 > table["verdict", "rules"]
    assert table["labels", "judge"] > 0.9 > table["labels", "commonest"]
    assert "too few examples" in repr(judge)  # For its labels.
    assert view_of(judge).model(judge, Options())["rows"][0]["rates"][0]["size"] == 30


@needs_extra
def test_its_folder_is_standard_and_grades_and_is_not_trained_again(judge, base, monkeypatch):
    files = {file.name for file in judge.folder.iterdir()}
    assert {"config.json", "model.safetensors", "README.md"} <= files
    assert all(name.endswith((".json", ".safetensors", ".md")) for name in files)
    assert "180 by the data's source" in (judge.folder / "README.md").read_text()
    new = examples(30, first=500)
    graded = pw.grade(new.drop(columns=["score", "label"]), grader=str(judge.folder))
    assert graded.score.tolist() == new.score.tolist() and "tone@" in graded.feedback[0]
    monkeypatch.setattr(encoder, "train", None)
    assert pw.train_judge(examples(), judge.folder, base=base).to_frame().equals(judge.to_frame())
    with pytest.raises(InputError, match="other examples"):
        pw.train_judge(examples(200), judge.folder, base=base)


@needs_extra
def test_it_labels_a_studys_failures_which_reopen_without_it(judge, tmp_path):
    new = examples(30, first=500).rename(columns={"label": "truth"})
    study = pw.Study(new.drop(columns="score"), grader=judge, path=tmp_path / "a.study")
    attribution = study.attribute(judge=judge)
    found = attribution.to_frame()
    assert len(found) == new.truth.notna().sum() and (found.label == found.truth).all()
    assert view_of(attribution).model(attribution, Options())["least_sure"]
    report = pw.Study.open(tmp_path / "a.study").report().read_text(encoding="utf-8")
    assert "the fine-tuned judge tone@" in report and str(judge.folder) not in report


@needs_extra
def test_where_it_is_unsure_the_helper_decides(judge, tmp_path, monkeypatch):
    for name in ("SURE_PASS", "SURE_FAILURE"):
        monkeypatch.setattr(f"probewidgets.training.calibration.{name}", 1.1)
    new = examples(3, first=500).drop(columns=["score", "label"])
    assert set(pw.grade(new, grader=judge).status) == {"unsure"}

    def helper(prompt):
        return json.dumps({"reason": "Fine.", "answer": "", "verdict": "correct"})

    assert set(pw.Study(new, grader=judge, helper=helper).to_frame().status) == {"correct"}


@needs_extra
def test_an_interrupted_training_carries_on(base, tmp_path, monkeypatch):
    run, steps = network.run_trainer, []

    def watched(*given, progress, **named):
        def step(done):
            steps.append(done)
            if len(steps) == 55:
                raise KeyboardInterrupt

        run(*given, progress=step, **named)

    monkeypatch.setattr(network, "run_trainer", watched)
    with pytest.raises(KeyboardInterrupt):
        pw.train_judge(examples(120), tmp_path / "j", base=base)
    with pytest.raises(InputError, match="no finished judge"):
        pw.grade(examples(2), grader=tmp_path / "j")
    pw.train_judge(examples(120), tmp_path / "j", base=base)
    assert steps[55:] == list(range(51, 61))


def test_an_attribution_gives_corrections_overruled_verdicts_and_passes():
    from probewidgets.core.frames import rows_of
    from probewidgets.methods.judges.examples import of_rows
    from probewidgets.study.verbs.training import _table

    rows = [{"id": n, "question": f"Say {n}", "reference": n, "response": "1"} for n in "123"]
    study = pw.Study(rows)
    attribution = study.attribute()
    attribution.correct("2", ["Typos"], grade=2)
    study.evaluate().overrule("3", 1)
    found = {e.case.id: (e.right, e.labels, e.by) for e in of_rows(rows_of(_table(attribution, 0)))}
    assert found == {
        "1": (True, None, "rule"),
        "2": (False, ("Typos",), "person"),
        "3": (True, None, "person"),
    }


def test_it_says_what_it_lacks(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="needs 10 questions"):
        pw.train_judge(examples(5), tmp_path)
    monkeypatch.setattr(network, "find_spec", lambda name: None)
    with pytest.raises(ModelError, match=r"probewidgets\[train\]"):
        pw.train_judge(examples(), tmp_path)


def test_nothing_else_imports_torch():
    code = (
        "import sys, probewidgets as pw; pw.train_judge;"
        "pw.Study([{'question': 'q', 'reference': '1', 'response': '2'}]).attribute();"
        "sys.exit(bool({'torch', 'transformers', 'peft'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_judge_with_no_labels_to_calibrate_on_is_sure_of_none(tmp_path):
    scale = calibration.fit(np.zeros(0), np.zeros(0, bool))
    facts = {"digest": "d", "labels": ["Rude", "Vague"], "gives_verdicts": True}
    facts |= {"gives_grades": False, "calibration": {"right": scale, "labels": scale}}
    judge = FolderJudge(tmp_path, facts)
    judge.network = lambda _: network.Output(np.array([-3.0]), np.array([[2.0, -4.0]]), [1], [None])
    [prediction] = judge.predict([(Case("1", "Say 1"), Reply("rudely: 1"))])
    assert (prediction.right, prediction.labels, prediction.best_label) == (None, (), "Rude")
