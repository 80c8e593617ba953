import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from probewidgets.core.records import Reply, Unreadable
from probewidgets.errors import CapReached, ModelError
from probewidgets.models import HelperModel, Runner, resolve
from probewidgets.models.helper import read
from tests.models.scripted import failure


class Count(BaseModel):
    number: int
    note: str = ""


def test_a_function_gets_the_prompt_with_the_schema_and_is_replayed(runner):
    prompts = []

    def helper(prompt):
        prompts.append(prompt)
        return {"number": int(prompt.split()[0])}

    model = resolve(helper)
    expected = [Count(number=1), Count(number=2), Count(number=1)]
    assert HelperModel(runner, model).ask(["1", "2", "1"], Count, role="judge") == expected
    assert HelperModel(runner, model, offline=True).ask(["2"], Count) == expected[1:2]
    with pytest.raises(ModelError):
        HelperModel(runner, model, offline=True).ask(["2"], Count, sample=1)
    assert json.loads(prompts[0].splitlines()[-1]) == Count.model_json_schema()
    assert [(row.role, row.calls) for row in runner.ledger.spending()] == [("judge", 2)]


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"number": 3}\n```',
        'For the set {1, 2}, it is {"number": "3"}. Done}',
        '<think>{"number": 9}</think>{"number": 3}',
        pytest.param(r"\frac{1}{2} + " * 40 + '{"number": 3}', id="after much maths"),
        '{"number": 9} No, wait: {"number": 3} {"other": 1}',
        '\ufeff{"number": 3, "note": "two\nlines"}',
        '{"number": 9} No, wait: {"number": 3, "more": [1, 2,],}',
        "{'number': 3}",
        '{"Number": 3}',
    ],
)
def test_json_is_found_where_a_server_ignores_the_schema(text):
    assert read(Reply(text), Count).number == 3


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply("three"), "no JSON"),
        (Reply('{"number": "many"}'), "number: Input should be a valid integer"),
        (Reply('{"number": 3, "note": "a', truncated=True), "cut off"),
        (Reply('<think>{"number": 9}'), "no JSON"),
        (Reply('{"a":' * 100_000), "no JSON"),
    ],
)
def test_an_unreadable_reply_keeps_its_text_and_says_why(reply, reason):
    result = read(reply, Count)
    assert reason in result.reason
    assert result.text == reply.text


@pytest.mark.parametrize("ending", ["}", ",}"])
def test_latex_in_a_field_is_kept_as_it_was_written(ending):
    note = r"\(\frac{1}{2} \times \sqrt{4}\) \neq \underline{2}"
    text = rf'{{"NOTE": "{note}\nand \\pi \"so\"", "number": 1{ending}'
    assert read(Reply(text), Count) == Count(number=1, note=f'{note}\nand \\pi "so"')


def test_a_failed_calls_message_is_not_kept_as_the_helpers_reply(runner):
    replies = iter(["Error: 429 Too Many Requests", '{"number": 1}'])
    helper = HelperModel(runner, resolve(lambda prompt: next(replies)))
    assert "429" in helper.ask(["a"], Count)[0].reason
    assert helper.ask(["a"], Count) == [Count(number=1)]


@given(st.text(), st.integers(), st.text())
def test_whatever_text_a_field_holds_is_read_back(note, number, before):
    count = Count(number=number, note=note)
    assert read(Reply(before.replace("{", "") + count.model_dump_json()), Count) == count


def test_an_unreadable_reply_is_asked_for_once_more_and_a_failed_call_is_not(runner):
    asked = []

    def helper(prompt):
        asked.append(prompt[0])
        if prompt[0] == "c":
            raise OSError("down")
        return {"number": 1} if prompt[0] == "a" and "could not be used" in prompt else "Sorry."

    mended, hopeless, failed = HelperModel(runner, resolve(helper)).ask(["a", "b", "c"], Count)
    assert mended == Count(number=1)
    assert hopeless == Unreadable("it holds no JSON object", "Sorry.")
    assert failed == Unreadable("the call failed: OSError: down")
    assert asked == ["a", "b", "c", "a", "b"]


def test_the_helper_obeys_the_cap(ledger):
    with pytest.raises(CapReached):
        HelperModel(Runner(ledger, max_calls=1), resolve(str)).ask(["a", "b"], Count)


@pytest.mark.parametrize("accepted", ["json_schema", "json_object", None])
def test_the_strongest_format_that_a_server_accepts_is_used(runner, serve, accepted):
    def script(call):
        if call.body.get("response_format", {}).get("type") != accepted:
            return failure(400, "This response_format type is unavailable now")
        return json.dumps({"number": call.body["temperature"]})

    helper = HelperModel(runner, resolve(serve(script).endpoint(temperature=0)))
    assert helper.ask(["a", "b"], Count, temperature=1.0) == [Count(number=1)] * 2
