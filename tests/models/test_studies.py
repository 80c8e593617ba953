"""Endpoints and batches, through `pw.Study`."""

import json

import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.errors import InputError, ProbeWarning
from probewidgets.models import batch_files
from tests.models.scripted import completion, failure

DATA = pd.DataFrame({"question": [f"What is {n} + 0?" for n in range(12)], "reference": range(12)})
KEY = "sk-made-up-for-tests-0123456789"


def solve(question):
    return question.split()[2]


def spent(study):
    return [(row.calls, row.cost) for row in study._workspace.spending()]


def test_a_cap_ends_with_a_usable_result_and_a_rerun_asks_only_for_the_rest(serve, tmp_path):
    server = serve(lambda call: solve(call.question))
    options = {"model": server.endpoint(), "path": tmp_path / "s.study"}
    partial = pw.Study(DATA, max_calls=5, **options).evaluate()
    assert list(partial.to_frame()["status"]) == ["correct"] * 5
    assert len(pw.Study(DATA, max_calls=20, **options).evaluate().to_frame()) == 12
    assert len(server.calls) == 12


def test_no_key_reaches_the_file_the_frame_or_the_report(serve, tmp_path):
    def leaky(call):
        echo = call.headers["authorization"]
        return failure(400, f"Bad request with {echo}") if "3" in call.question else "0"

    study = pw.Study(DATA, model=serve(leaky).endpoint(api_key=KEY), path=tmp_path / "s.study")
    result = study.evaluate()
    assert "Bearer [hidden]" in result.to_frame().to_json()
    study.report(tmp_path / "s.html")
    assert KEY not in f"{study!r} {result!r} {study.to_frame().to_json()}"
    assert not [file for file in tmp_path.iterdir() if KEY.encode() in file.read_bytes()]


@pytest.fixture
def batch(serve, monkeypatch, tmp_path):
    """Makes studies of one file, whose model's server must never be called."""
    server = serve(lambda call: failure(401))
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)

    def study(max_tokens=50, **caps):
        model = pw.Endpoint("openai/gpt-6-luna", max_tokens=max_tokens)
        return pw.Study(DATA, model=model, path=tmp_path / "s.study", **caps)

    yield study
    assert not server.calls


def output_for(path):
    """The lines of an output file, in another order than the requests."""
    rows = []
    for line in reversed(path.read_text().splitlines()):
        request = json.loads(line)
        assert (request["method"], request["url"]) == ("POST", "/v1/chat/completions")
        assert request["body"]["model"] == "gpt-6-luna"
        body = completion(solve(request["body"]["messages"][-1]["content"])).body
        response = {"status_code": 200, "body": body}
        rows.append({"custom_id": request["custom_id"], "response": response, "error": None})
    return rows


def save(rows, path):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.mark.filterwarnings("ignore:.*that cap is gone")
def test_a_batch_comes_back_into_the_study_once_and_at_the_batch_price(batch, tmp_path):
    from genai_prices import Usage, calc_price

    assert batch().write_batch(tmp_path / "in.jsonl", budget=8) == 8
    output = save(output_for(tmp_path / "in.jsonl"), tmp_path / "out.jsonl")
    study = batch(max_calls=3)
    for _ in range(2):
        assert list(study.read_batch(output)["status"]) == ["correct"] * 8
    listed = calc_price(Usage(input_tokens=80, output_tokens=40), "gpt-6-luna").total_price
    assert spent(study) == [(8, pytest.approx(float(listed) / 2))]
    assert len(study.evaluate(budget=8).to_frame()) == 8
    assert batch().write_batch(tmp_path / "rest.jsonl") == 4


def test_failed_and_missing_lines_are_errors_that_the_next_batch_asks_again(batch, tmp_path):
    study = batch()
    study.write_batch(tmp_path / "in.jsonl")
    first, expired, refused, _, *rest = output_for(tmp_path / "in.jsonl")
    expired |= {"response": None, "error": {"code": "batch_expired", "message": "Too late."}}
    refused["response"] = {"status_code": 400, "body": failure(400, "Too long.").body}
    files = save([first, *rest], tmp_path / "out.jsonl"), save([expired, refused], tmp_path / "err")
    frame = study.read_batch(*files)
    assert frame["status"].value_counts().to_dict() == {"correct": 9, "error": 3}
    assert all(why in " ".join(frame["feedback"].dropna()) for why in ("late", "long", "no line"))
    assert study.write_batch(tmp_path / "in.jsonl") == 3
    frame = study.read_batch(save(output_for(tmp_path / "in.jsonl"), tmp_path / "out.jsonl"))
    assert list(frame["status"]) == ["correct"] * 12


@pytest.mark.filterwarnings("ignore:.*that cap is gone")
def test_a_batch_file_keeps_to_caps_and_limits_and_books_nothing(batch, tmp_path, monkeypatch):
    with pytest.warns(ProbeWarning, match="holds 5 of the 12"):
        assert batch(max_calls=5).write_batch(tmp_path / "in.jsonl") == 5
    monkeypatch.setattr(batch_files, "MAX_REQUESTS", 7)
    with pytest.warns(ProbeWarning, match="holds 7 of the 12"):
        batch().write_batch(tmp_path / "in.jsonl")
    assert spent(batch()) == []
    with pytest.raises(InputError, match="max_tokens"):
        batch(max_tokens=None, max_cost=1).write_batch(tmp_path / "in.jsonl")


def test_output_that_was_saved_again_reads_alike(batch, tmp_path):
    batch().write_batch(tmp_path / "in.jsonl")
    rows = output_for(tmp_path / "in.jsonl")
    (tmp_path / "out.json").write_text(json.dumps(rows, indent=1), "utf-16", newline="\r\n")
    assert list(batch().read_batch(tmp_path / "out.json")["status"]) == ["correct"] * 12


def test_unusable_replies_are_errors_that_are_paid_for_once(batch, tmp_path):
    batch().write_batch(tmp_path / "in.jsonl")
    rows = output_for(tmp_path / "in.jsonl")
    rows[0]["response"]["body"] = completion("x" * 1_000_001).body
    rows[1]["response"]["body"]["choices"][0]["finish_reason"] = "error"
    rows[2]["response"] = {"status_code": 400, "body": failure(400, "Too long.").body}
    for _ in range(2):
        frame = batch().read_batch(save(rows, tmp_path / "out.jsonl"))
    errors = frame["feedback"][frame["status"] == "error"]
    assert len(errors) == 3 and "limit is 1,000,000" in " ".join(errors)
    [(calls, cost)] = spent(batch())
    assert calls == 11  # The refused request is free.

    rows[3]["response"]["body"] = completion("Sent twice, and billed twice.").body
    for _ in range(2):
        batch().read_batch(save(rows, tmp_path / "out.jsonl"))
    assert spent(batch()) == [(12, pytest.approx(cost * 12 / 11))]


def test_the_wrong_file_or_model_is_explained(batch, tmp_path):
    batch().write_batch(tmp_path / "in.jsonl")
    output = save(output_for(tmp_path / "in.jsonl"), tmp_path / "out.jsonl")
    with pytest.raises(InputError, match="settings that the batch was written with"):
        batch(max_tokens=51).read_batch(output)
    with pytest.raises(InputError, match="line 1 has no custom_id with a response"):
        batch().read_batch(tmp_path / "in.jsonl")
    with pytest.raises(InputError, match="cannot be read"):
        batch().read_batch(tmp_path / "absent.jsonl")
    output.write_text(output.read_text()[:-20])
    with pytest.raises(InputError, match="line 12: the JSON that starts here is broken"):
        batch().read_batch(output)
    with pytest.raises(InputError, match="model on a server"):
        pw.Study(DATA, model=solve).write_batch(tmp_path / "in.jsonl")
