import asyncio
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from probewidgets.core.messages import Message
from probewidgets.core.records import Case
from probewidgets.errors import InputError, ModelError
from probewidgets.models import Function, resolve
from probewidgets.models.model import MAX_REPLY_CHARACTERS
from tests.models.asking import ask, calls, questions


def test_an_unnamed_function_is_known_by_its_very_object():
    class Bot:
        def answer(self, question):
            return question

    bot, table = Bot(), {}
    for get in (lambda: bot.answer, lambda: table.get, lambda: str.upper):
        assert resolve(get()).identity == resolve(get()).identity
    assert resolve(bot.answer).identity != resolve(Bot().answer).identity
    assert len({resolve(lambda question: question).identity for _ in range(50)}) == 50
    assert (resolve(bot.answer).name, resolve(bot.answer).anonymous) == ("answer", True)
    assert resolve(partial(bot.answer)).name == "partial"


def test_a_named_function_is_known_by_its_name_and_prompt():
    named = resolve(str.upper, "v1")
    assert (named.name, named.identity, named.anonymous) == ("v1", "v1", False)
    assert resolve(Function(str.lower, name="v1")).identity == "v1"
    assert resolve(Function(str.lower, name="v1", system="Be brief.")).identity != "v1"


def test_a_plain_function_is_called_one_at_a_time_in_order_even_from_many_threads(runner):
    busy, asked = threading.Lock(), []

    def careful(question):
        assert busy.acquire(blocking=False)
        time.sleep(0.001)
        asked.append(question)
        busy.release()
        return question

    with ThreadPoolExecutor(3) as pool:
        runs = pool.map(lambda n: ask(runner, careful, [n + q for q in questions(15)]), "abc")
        assert not any(reply.error for run in runs for reply in run)
    assert [q[1:] for q in asked if q[0] == "a"] == questions(15)


def test_async_functions_overlap_and_work_inside_a_running_loop(runner):
    together, loops = asyncio.Barrier(8), set()

    async def answer(question):
        loops.add(asyncio.get_running_loop())
        await together.wait()
        return question

    async def notebook():
        return ask(runner, answer, questions(16)), asyncio.get_running_loop()

    replies, own_loop = asyncio.run(notebook())
    assert [reply.text for reply in replies] == questions(16)
    assert len(loops) == 1
    assert own_loop not in loops
    assert not hasattr(asyncio, "_nest_patched")


def test_an_async_function_that_hangs_or_is_cancelled_is_an_error(runner):
    async def answer(question):
        if question == "cancelled":
            raise asyncio.CancelledError
        await asyncio.Event().wait()

    replies = ask(runner, Function(answer, timeout=0.1), ["hangs", "cancelled"])
    assert all(reply.error for reply in replies)


def test_a_batched_function_gets_lists_and_each_question_counts_as_a_call(runner):
    sizes = []

    def answer(batch):
        sizes.append(len(batch))
        return (question.upper() for question in batch)

    replies = ask(runner, Function(answer, batch_size=4), questions(10))
    assert [reply.text for reply in replies] == [text.upper() for text in questions(10)]
    assert (sizes, calls(runner.ledger)) == ([4, 4, 2], 10)


@pytest.mark.parametrize("wrong", [["one"], "ab"])
def test_a_batch_of_the_wrong_length_is_never_matched_to_questions(runner, wrong):
    replies = ask(runner, Function(lambda batch: wrong, batch_size=2), ["a", "b"])
    assert all("list of 2 answers" in reply.error for reply in replies)


@pytest.mark.parametrize(
    ("value", "text"), [(42, "42"), ({"a": "é"}, '{"a": "é"}'), ("", ""), ("a\ud800", "a?")]
)
def test_return_values_become_text(runner, value, text):
    (reply,) = ask(runner, lambda question: value, ["a"])
    assert (reply.text, reply.error) == (text, None)


def test_a_clients_response_object_is_not_graded_as_an_answer(runner):
    (reply,) = ask(runner, lambda question: Message("assistant", "4"), ["a"])
    assert reply.error == "The function returned a Message. Return the answer as text."


def test_a_reply_past_the_length_limit_is_an_error(runner):
    (reply,) = ask(runner, lambda question: "x" * (MAX_REPLY_CHARACTERS + 1), ["a"])
    assert "the limit is 1,000,000" in reply.error
    assert not reply.text


def test_an_exception_that_quotes_a_key_does_not_pass_it_on(runner, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "made-up-for-this-test")
    (reply,) = ask(runner, lambda question: int(os.environ["SOME_API_KEY"]), ["a"])
    assert reply.error == "ValueError: invalid literal for int() with base 10: '[hidden]'"


def test_a_key_that_is_bound_to_the_function_is_not_shown():
    wrapped = Function(partial(dict, api_key="made-up"))
    assert "made-up" not in f"{wrapped!r} {resolve(wrapped)!r} {resolve(wrapped).description}"


def test_earlier_turns_and_the_prompt_reach_the_function(runner):
    case = Case(
        "1",
        "And {x}?",
        messages=(Message("system", "Old."), Message("user", "Hi"), Message("user")),
    )
    options = {"system": "New.", "template": 'As {"a": 1}: {question}'}

    def seen(spec):
        model = resolve(spec)
        return next(runner.run(model, [model.request(case)], role="model"))[0][1].text

    assert (
        seen(Function(str, **options)) == 'system: New.\n\nuser: Hi\n\nuser: As {"a": 1}: And {x}?'
    )
    assert (
        seen(Function(lambda chat: chat[0], chat=True)) == '{"role": "system", "content": "Old."}'
    )


@pytest.mark.parametrize(
    "options",
    [
        {"concurrency": 0},
        {"concurrency": 10**6},
        {"batch_size": 1.5},
        {"template": "no place"},
        {"price": -1},
        {"timeout": 0},
        {"executor": "dask"},
    ],
)
def test_unusable_settings_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        Function(str, **options)


def test_an_executor_that_is_shut_down_stops_the_run(runner):
    with ThreadPoolExecutor(2, "theirs") as pool:
        model = Function(lambda question: threading.current_thread().name, executor=pool)
        assert ask(runner, model, ["a"])[0].text.startswith("theirs")
    with pytest.raises(ModelError, match="new executor"):
        ask(runner, model, questions(50))
    assert calls(runner.ledger) == 1


def test_a_dask_cluster_carries_on_when_a_worker_is_killed(runner, tmp_path):
    from distributed import Client, LocalCluster

    def answer(question):
        import os
        import signal

        if question == "q10" and not (tmp_path / "killed").exists():
            (tmp_path / "killed").write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return f"{question} {os.getpid()}"

    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        local_directory=tmp_path,
    )
    with cluster, Client(cluster) as client:
        model = Function(answer, executor=client.get_executor(pure=False))
        answers, workers = zip(
            *(r.text.split() for r in ask(runner, model, questions(40))), strict=True
        )
    assert list(answers) == questions(40)
    assert workers[10] not in ((tmp_path / "killed").read_text(), str(os.getpid()))
    assert calls(runner.ledger) == 40
