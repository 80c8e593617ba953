"""The fixtures are the tools' own output: scripts/make_log_fixtures.py makes them."""

import json
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.errors import InputError, ProbeWarning

FIXTURES = Path(__file__).parent / "fixtures"


def one(pattern):
    [path] = FIXTURES.glob(pattern)
    return path


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.mark.parametrize(
    ("folder", "task", "metric", "filter"),
    [
        ("toy__chat", "sums", "exact_match", "strict"),
        ("toy__chat", "sums", "exact_match", "loose"),
        ("toy__dummy", "picks", "acc", "none"),
        ("toy__dummy", "picks", "acc_norm", "none"),
    ],
)
def test_lm_eval_counts_and_means_are_the_harnesss(folder, task, metric, filter):
    stated = json.loads(one(f"lm_eval/{folder}/results*").read_text())
    frame = pw.load(FIXTURES / "lm_eval" / folder, filter=filter, scorer=metric)
    assert len(frame) == stated["n-samples"][task]["effective"]
    assert frame.score.mean() == stated["results"][task][f"{metric},{filter}"]
    assert set(frame.model) == {stated["model_name"]}
    assert pw.grade(frame[frame.status != "unanswered"]).score.equals(
        frame.score[frame.status != "unanswered"]
    )


def test_lm_eval_says_which_filter_it_used_and_shows_a_failed_extraction():
    frame = pw.load(one("lm_eval/toy__chat/samples*"))
    assert "'strict', 'loose'" in frame.attrs["notes"][0]
    missed = frame.set_index("id").loc["sums/1"]
    assert (missed.status, missed.response) == ("unanswered", "She has 25")
    assert missed.question.startswith("Mina")
    with pytest.raises(InputError, match="'strict', 'loose'"):
        pw.load(one("lm_eval/toy__chat/samples*"), filter="other")


def test_lm_eval_before_filters_had_names(tmp_path):
    samples = [
        json.loads(line) for line in one("lm_eval/toy__chat/samples*").read_text().splitlines()
    ]
    for sample in samples:
        del sample["filter"], sample["metrics"]
        sample["arguments"] = [list(request.values()) for request in sample["arguments"].values()]
    (path := tmp_path / "old.jsonl").write_text(json.dumps(samples, indent=2))
    assert [pw.load(path, filter=name).score.mean() for name in "12"] == [0.5, 0.75]


@pytest.mark.parametrize("scorer", ["match", "working"])
def test_inspect_epochs_keep_their_rows_and_means_are_inspects(scorer):
    frame = pw.load(one("inspect/*.eval"), scorer=scorer)
    assert frame.repeat.tolist() == [0, 1] * 4
    assert frame.score.mean() == {"match": 0.75, "working": 0.875}[scorer]
    assert len(pw.Study(frame)._workspace.scores()) == 4


def test_inspect_json_and_deflate_read_alike(tmp_path):
    log = json.loads(one("inspect/*.json").read_text())
    frame = pw.load(one("inspect/*.json"))
    assert frame.score.mean() == log["results"]["scores"][0]["metrics"]["accuracy"]["value"]
    assert frame.question[0] == "Which is a fruit?\nA. granite\nB. pear\nC. copper wire"
    with zipfile.ZipFile(path := tmp_path / "old.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        for sample in log.pop("samples"):
            archive.writestr(f"samples/{sample['id']}_epoch_1.json", json.dumps(sample))
        archive.writestr("header.json", json.dumps(log))
    pd.testing.assert_frame_equal(pw.load(path), frame)


def test_inspect_faults_are_not_the_models(tmp_path):
    log = json.loads(one("inspect/*.json").read_text()) | {"status": "error"}
    crashed, unjudged, cut, attached = log["samples"]
    crashed["error"] = {"message": "Timeout"}
    unjudged["scores"]["choice"] = {
        "value": "I",
        "explanation": "Grade not found in model output: hm",
    }
    cut["output"]["choices"][0]["stop_reason"] = "max_tokens"
    attached |= {"input": "attachment://a", "attachments": {"a": "Which?"}}
    with pytest.warns(ProbeWarning, match="may lack samples"):
        frame = pw.load(write_lines(tmp_path / "log.json", [log]))
    assert frame.status.tolist() == ["error", "unsure", "truncated", "correct"]
    assert frame.score.isna().tolist() == [True, True, False, False]
    assert frame.question[3].startswith("Which?")


def test_a_folder_of_tasks_keeps_their_ids_apart():
    frame = pw.load(FIXTURES / "inspect")
    assert (len(frame), frame.id.nunique()) == (12, 8)


def test_a_damaged_archive_is_named(tmp_path):
    path = Path(shutil.copy(one("inspect/*.eval"), tmp_path / "cut.eval"))
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(InputError, match=r"cut\.eval cannot be read"):
        pw.load(path)


def test_promptfoo_tells_a_failed_assertion_from_a_failed_call(tmp_path):
    document = json.loads(one("promptfoo/results.json").read_text())
    stats, frame = document["results"]["stats"], pw.load(FIXTURES / "promptfoo")
    counts = {"correct": stats["successes"], "wrong": stats["failures"], "error": stats["errors"]}
    assert frame.status.value_counts().to_dict() == counts
    assert frame.reference[0] == "18" and "apiBaseUrl" not in frame.to_json()
    first = {"prompt": {"raw": "Hello?"}, "response": {"output": "Hi"}, "success": True}
    with pytest.warns(ProbeWarning, match="no assertion"):
        pw.load(write_lines(tmp_path / "v1.json", [{"version": 1, "results": [first]}]))


def test_lighteval_means_are_its_own():
    stated = json.loads(one("lighteval/results/**/*.json").read_text())
    frame = pw.load(FIXTURES / "lighteval")
    assert (len(frame), frame.score.mean()) == (4, stated["results"]["picks|0"]["acc"])
    assert set(frame.model) == {"toy/dummy"} and pw.grade(frame).score.equals(frame.score)


def test_lighteval_cells_that_python_printed_are_read_and_not_run(tmp_path):
    row = {"example": "2 + 2?", "gold": "['4']", "predictions": "['5']", "metrics": "{'em': 0}"}
    pd.DataFrame([row]).to_parquet(path := tmp_path / "details_sums.parquet")
    assert pw.load(path)[["reference", "response", "score"]].values.tolist() == [["4", "5", 0]]
    pd.DataFrame([row | {"metrics": f"[open({str(tmp_path / 'ran')!r}, 'w')]"}]).to_parquet(path)
    with pytest.raises(InputError):
        pw.load(path)
    assert not (tmp_path / "ran").exists()


def test_a_batch_is_joined_by_id_with_its_errors_and_references(tmp_path):
    def reply(id, text, finish="stop", **message):
        choice = {"message": {"content": text, **message}, "finish_reason": finish}
        return {"custom_id": id, "response": {"status_code": 200, "body": {"choices": [choice]}}}

    requests = [
        {
            "custom_id": id,
            "body": {"model": "m", "messages": [{"role": "user", "content": f"{id}?"}]},
        }
        for id in "abcde"
    ]
    replies = [reply("e", None, refusal="No."), reply("b", "Let me", "length"), reply("a", "4")]
    write_lines(tmp_path / "out.jsonl", replies)
    with pytest.raises(InputError, match="in one folder"):
        pw.load(tmp_path / "out.jsonl")
    write_lines(tmp_path / "in.jsonl", requests)
    write_lines(
        tmp_path / "errors.jsonl",
        [{"custom_id": "c", "response": None, "error": {"message": "Expired"}}],
    )
    (tmp_path / "answers.csv").write_text(
        "custom_id,answer\n" + "".join(f"{id},4\n" for id in "edcba")
    )
    frame = pw.Study(tmp_path).to_frame()
    assert frame.status.tolist() == ["correct", "truncated", "error", "error", "refused"]
    assert frame.feedback[2] == "Expired"


def test_lm_eval_with_its_keys_in_another_order(tmp_path):
    source = one("lm_eval/toy__dummy/samples*")
    lines = [
        json.loads(line, object_pairs_hook=lambda pairs: dict(pairs[::-1]))
        for line in source.read_text().splitlines()
    ]
    columns = ["question", "reference", "response"]
    assert pw.load(write_lines(tmp_path / "a.jsonl", lines))[columns].equals(
        pw.load(source)[columns]
    )


@pytest.mark.parametrize(
    ("value", "reference"),
    [("{{ want }}", "18"), ("{{ want | upper }}", None), ("file://want.txt", None)],
)
def test_a_promptfoo_template_is_not_taken_for_the_reference(tmp_path, value, reference):
    test = {"vars": {"want": 18}, "testCase": {"assert": [{"type": "equals", "value": value}]}}
    result = {"prompt": {"raw": "Sum?"}, "response": {"output": "18"}, "success": True, **test}
    assert pw.load(write_lines(tmp_path / "a.json", [result])).reference.tolist() == [reference]


def test_odd_batch_lines(tmp_path):
    body = {"messages": [{"role": "user", "content": [{"type": "text"}, "Sum?"]}]}
    filtered = {"choices": [{"message": {"content": None}, "finish_reason": "content_filter"}]}
    lines = [
        *({"custom_id": id, "body": body} for id in (["a"], 2)),
        {"custom_id": ["a"], "response": {"status_code": "200", "body": filtered}},
        {"custom_id": 2, "response": {"status_code": 200, "body": {}}},
    ]
    assert pw.load(write_lines(tmp_path / "a.jsonl", lines)).status.tolist() == ["refused", "error"]
    lines[-1]["response"]["body"] = {"output": [1]}
    with pytest.raises(InputError, match=r"a\.jsonl cannot be read"):
        pw.load(write_lines(tmp_path / "a.jsonl", lines))
