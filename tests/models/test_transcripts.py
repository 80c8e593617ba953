"""Images, passages, tools and columns on their way to endpoints and functions."""

import functools
import json
import warnings
from dataclasses import replace
from unittest.mock import Mock

import pandas as pd
import pytest
from pydantic import BaseModel

import probewidgets as pw
from probewidgets.core.messages import Attachment, Image, Message, ToolCall
from probewidgets.core.records import Case, Unreadable
from probewidgets.errors import CapReached, InputError, ProbeWarning
from probewidgets.models import HelperModel, Runner, batch_files, resolve
from tests.models.asking import calls, cost, put
from tests.models.cases import CALL, TOOL, TURNS, WHOLE, picture
from tests.models.scripted import completion, failure


def test_an_endpoint_and_a_batch_file_get_the_whole_case(runner, serve, tmp_path):
    server = serve(lambda call: completion("Looking.", finish="tool_calls", tool_calls=[CALL]))
    model = resolve(server.endpoint())
    batch_files.write(runner, model, [model.request(WHOLE)], tmp_path / "in.jsonl")
    (reply,) = put(runner, model, WHOLE)
    body = server.calls[0].body
    assert body == json.loads((tmp_path / "in.jsonl").read_text())["body"]
    _, _, called, result, asked = body["messages"]
    assert called["tool_calls"][0]["id"] == result["tool_call_id"] != ""
    assert asked["content"] == [
        {"type": "image_url", "image_url": {"url": picture().url}},
        {"type": "text", "text": "Passages:\n[1] First.\n\n[2] Second.\n\nWhere?"},
    ]
    assert body["tools"] == [TOOL]
    assert reply.trace == (Message("assistant", "Looking.", (ToolCall("find", '{"n": 7}', "c1"),)),)
    assert put(runner, model, WHOLE) == [reply] and len(server.calls) == 1


def test_passages_are_sent_once(serve):
    case = Case("1", "Where?", passages=("First.",))
    placed = resolve(serve(None).endpoint(template="{question} See {contexts}")).request(case)
    assert placed.messages == (Message("user", "Where? See [1] First."),)
    logged = case.with_messages([Message("system", "Use: First."), Message("user", "Where?")])
    assert resolve(serve(None).endpoint()).request(logged).messages == logged.messages


def test_a_template_takes_any_column_but_the_reference(serve):
    data = pd.DataFrame(
        {"question": ["a {tier}", "b"], "reference": "secret", "tier": ["gold", None]}
    )
    server = serve(lambda call: "ok")
    model = server.endpoint(template=r"{tier}|{question}|{reference}|\boxed{x}")
    pw.Study(data, model=model).evaluate()
    assert sorted(call.question for call in server.calls) == [
        r"gold|a {tier}|{reference}|\boxed{x}",
        r"|b|{reference}|\boxed{x}",
    ]


def test_a_function_gets_what_it_names(runner):
    seen = {}

    def app(question, messages, /, contexts, images, tools, *, tier, id="default"):
        seen.update(locals())
        tools[0]["type"] = "spoiled"
        return "ok"

    put(runner, app, WHOLE)
    assert (seen["question"], seen["tier"], seen["id"]) == ("Where?", "gold", "default")
    assert (seen["contexts"], seen["images"]) == (["First.", "Second."], [picture().url])
    assert [turn["role"] for turn in seen["messages"]] == [turn.role for turn in TURNS]
    assert TOOL["type"] == "function"


def test_a_decorator_may_pass_arguments_on_or_supply_them(runner):
    def app(question, contexts, database):
        return f"{contexts} {database}"

    passing_on = functools.wraps(app)(lambda *a, **k: app(*a, **k, database="own"))
    supplying = functools.wraps(app)(lambda question: app(question, "own", "own"))
    case = Case("1", "a", passages=("p",))
    assert put(runner, passing_on, case)[0].text == "['p'] own"
    assert put(runner, supplying, case)[0].text == "own own"
    assert put(runner, Mock(return_value="mocked"), case)[0].text == "mocked"


def test_a_batched_function_gets_a_list_for_each_name(runner):
    model = pw.Function(lambda questions, tier: map(str.__add__, questions, tier), batch_size=2)
    cases = [Case(q, q, extra={"tier": q.upper()}) for q in "ab"]
    assert [reply.text for reply in put(runner, model, *cases)] == ["aA", "bB"]


def test_a_functions_key_covers_what_it_is_given_and_nothing_else():
    case = replace(WHOLE, images=())
    other = replace(case, passages=("Third.",), tools=(), extra={"tier": "tin"})
    for function, same in [(lambda q: q, True), (lambda q, contexts: q, False)]:
        model = resolve(function)
        assert (model.key(model.request(case)) == model.key(model.request(other))) == same


def test_a_function_that_names_the_reference_or_no_column_is_refused():
    data = pd.DataFrame({"question": ["a", "b"], "reference": "None", "tier": ["gold", None]})
    with pytest.raises(InputError, match="never given the right answer"):
        pw.Study(data, model=lambda question, reference: reference)
    with pytest.raises(InputError, match=r"`teir`, which is no column"):
        pw.Study(data, model=lambda question, teir: teir).evaluate()
    frame = pw.Study(data, model=lambda question, tier: str(tier)).evaluate().to_frame()
    assert sorted(frame["response"]) == ["None", "gold"]


def test_editing_a_column_that_the_model_reads_asks_that_case_again(tmp_path):
    asked = []

    def app(question, tier):
        asked.append(tier)
        return tier

    for tiers in ("ab", "ac", "ab"):
        data = pd.DataFrame({"question": ["x", "y"], "reference": "a", "tier": list(tiers)})
        study = pw.Study(data, model=app, model_name="v1", path=tmp_path / "s.study")
        assert sorted(study.evaluate().to_frame()["response"]) == list(tiers)
    assert sorted(asked) == ["a", "b", "c"]


def test_passages_that_a_function_neither_takes_nor_reports_get_a_warning():
    data = pd.DataFrame({"question": ["a"], "reference": "a", "contexts": [["old"]]})
    with pytest.warns(ProbeWarning, match=r"def app\(question, contexts\)"):
        assert pw.Study(data, model=str).evaluate().to_frame()["score"].item() == 1
    retrieving = pw.Study(data, model=lambda q: {"response": q, "contexts": ["new"]})
    assert retrieving.evaluate().to_frame()["contexts"].item() == ["new"]


def test_a_part_that_cannot_be_sent_is_a_free_error_of_its_own_case(runner):
    seeing = [Case(str(n), str(n), images=(picture(),)) for n in range(30)]
    heard = Case("a", "", messages=(Message("user", (Attachment({"type": "input_audio"}),)),))
    *blind, deaf, plain = put(runner, str.upper, *seeing, heard, Case("p", "p"))
    assert all("parameter `images`" in reply.error for reply in blind)
    assert "parameter `messages`" in deaf.error
    assert (plain.text, calls(runner.ledger)) == ("P", 1)
    broken = Case("b", "b", images=(Image.unreadable("cat.png is missing"),))
    assert "cat.png is missing" in put(runner, lambda q, images: q, broken)[0].error
    assert "takes only text" in put(runner, "local/not/loaded", seeing[0])[0].error


@pytest.mark.parametrize(
    "refusal",
    [
        failure(400, "Invalid content type. image_url is only supported by certain models."),
        failure(404, "No endpoints found that support image input"),
        failure(500, "image input is not supported - hint: you may need to provide the mmproj"),
        failure(400, "registry.ollama.ai/library/gemma:2b does not support tools"),
    ],
)
def test_a_server_that_takes_no_such_part_still_answers_the_other_cases(runner, serve, refusal):
    server = serve(lambda call: "ok" if call.question == "p" else refusal)
    seeing = [Case(str(n), str(n), images=(picture(),)) for n in range(25)]
    *refused, plain = put(runner, server.endpoint(concurrency=1), *seeing, Case("p", "p"))
    assert all("does not take a part" in reply.error for reply in refused)
    assert (plain.text, len(server.calls), calls(runner.ledger)) == ("ok", 26, 1)


def test_a_helper_that_cannot_see_gives_no_verdict_on_a_picture(runner):
    class Said(BaseModel):
        seen: int

    prompts = ["text", ("look", picture())]
    text, look = HelperModel(runner, resolve(lambda prompt: {"seen": 0})).ask(prompts, Said)
    assert text == Said(seen=0) and isinstance(look, Unreadable)
    seeing = resolve(lambda prompt, images: {"seen": len(images)})
    assert HelperModel(runner, seeing).ask(prompts, Said) == [Said(seen=0), Said(seen=1)]


@pytest.mark.parametrize(
    ("part", "tokens"),
    [
        ({"images": (picture(1024),)}, 25_501),
        ({"images": (Image("https://images.invalid/cat.png"),)}, 48_169),
        ({"tools": ({**TOOL, "description": "word " * 5000},)}, 5000),
    ],
)
def test_images_and_tools_do_not_slip_under_a_cost_cap(ledger, serve, part, tokens):
    server = serve(lambda call: completion(usage=(tokens, 1)))
    cases = [Case(str(n), str(n), **part) for n in range(40)]
    with pytest.raises(CapReached):
        put(Runner(ledger, max_cost=0.1), server.endpoint(price=(1, 0), concurrency=32), *cases)
    assert 0.05 < cost(ledger) <= 0.1


def test_a_reply_that_is_an_error_message_is_asked_again():
    answers = iter(["Error: 429 Too Many Requests", "4"])
    data = pd.DataFrame({"question": ["2+2"], "reference": "4"})
    study = pw.Study(data, model=lambda question: next(answers))
    statuses = [study.evaluate().to_frame()["status"].item() for _ in range(3)]
    assert statuses == ["error", "correct", "correct"]


SOURCE = """
PROMPT = "Be brief."
asked = []
def tidy(text):
    return text.strip()
def app(question):
    asked.append(PROMPT)
    return tidy("4")
"""


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ('"4"', '"0"', True),
        ("strip", "title", True),
        ("brief", "long", True),
        ("def app", "# A comment.\n\ndef app", False),
        ("[]", "[1, 2]", False),
        ("asked =", "strip = 'only the name of a method'\nasked =", False),
    ],
)
def test_replaying_for_a_function_that_was_edited_warns_each_time(tmp_path, old, new, changed):
    data = pd.DataFrame({"question": ["2+2", "3+1"], "reference": "4"})

    def warnings_of(source, budget):
        exec(source, names := {})
        study = pw.Study(data, model=names["app"], model_name="v1", path=tmp_path / "s.study")
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            study.evaluate(budget)
        return any("has changed" in str(warning.message) for warning in caught)

    assert not warnings_of(SOURCE, 1)
    assert [warnings_of(SOURCE.replace(old, new), 2) for _ in range(2)] == [changed] * 2
