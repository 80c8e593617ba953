import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from probewidgets.core.messages import Message
from probewidgets.core.records import Request
from probewidgets.errors import CapReached, InputError, ModelError, StoreError
from probewidgets.models import Function, Runner, resolve
from probewidgets.models.runner import MAX_FAILURES
from probewidgets.store import Store
from tests.models.asking import ask, calls, cost, questions, start, wait_until


class Echo:
    def __init__(self):
        self.asked = []

    def __call__(self, question):
        self.asked.append(question)
        return question.upper()


@settings(max_examples=15)
@given(
    st.lists(st.lists(st.sampled_from(questions(12)), max_size=20), max_size=4), st.integers(1, 5)
)
def test_each_request_gets_its_own_reply_and_is_paid_for_once(runs, concurrency):
    echo, runner = Echo(), Runner(Store(None).ledger)
    for texts in runs:
        replies = ask(runner, Function(echo, concurrency=concurrency), texts)
        assert [reply.text for reply in replies] == [text.upper() for text in texts]
    assert sorted(echo.asked) == sorted({text for texts in runs for text in texts})
    assert calls(runner.ledger) == len(echo.asked)


def test_stored_replies_come_first_and_each_reply_is_stored_before_it_is_seen(runner):
    model = resolve(Echo())
    ask(runner, model, ["b"])
    run = start(runner, model, ["a", "b"])
    assert [index for index, _ in next(run)] == [1]
    assert [index for index, _ in next(run)] == [0]
    assert ask(runner, model, ["a"], offline=True)[0].text == "A"


def test_sample_and_temperature_and_schema_each_get_their_own_reply(runner):
    echo, turns = Echo(), (Message("user", "a"),)
    options = [{}, {"sample": 1}, {"temperature": 1.0}, {"schema": {"type": "object"}}]
    list(runner.run(resolve(echo), [Request(turns, **o) for o in options], role="model"))
    assert len(echo.asked) == 4


def test_offline_replays_what_it_has_and_then_refuses(runner):
    echo, got = Echo(), {}
    ask(runner, echo, ["a"])
    with pytest.raises(ModelError, match="not stored"):
        ask(runner, echo, ["a", "b"], offline=True, into=got)
    assert list(got) == [0]
    assert echo.asked == ["a"]


def test_errors_are_not_cached(runner):
    outcomes = [None, "fine"]
    model = resolve(lambda question: outcomes.pop(0))
    assert "returned None" in ask(runner, model, ["a"])[0].error
    assert ask(runner, model, ["a"])[0].text == "fine"


def test_threads_that_ask_the_same_questions_pay_once(runner):
    echo = Echo()
    with ThreadPoolExecutor(6) as pool:
        runs = list(pool.map(lambda _: ask(runner, echo, questions(150)), range(6)))
    assert all(run == runs[0] for run in runs)
    assert sorted(echo.asked) == sorted(questions(150))


def test_max_calls_holds_over_threads_and_runners_on_one_file(tmp_path):
    echo, got = Echo(), [{} for _ in range(4)]
    runners = [Runner(Store(tmp_path / "s.study").ledger, max_calls=37) for _ in range(2)]

    def work(number):
        texts = [f"{number} {text}" for text in questions(50)]
        with pytest.raises(CapReached, match="max_calls=37"):
            ask(runners[number % 2], Function(echo, concurrency=8), texts, into=got[number])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert len(echo.asked) == sum(map(len, got)) == 37


def test_a_cap_leaves_replays_free_and_a_higher_one_carries_on(ledger):
    echo = Echo()
    with pytest.raises(CapReached):
        ask(Runner(ledger, max_calls=3), echo, questions(5))
    assert len(ask(Runner(ledger, max_calls=0), echo, questions(3))) == 3
    ask(Runner(ledger, max_calls=5), echo, questions(5))
    assert echo.asked == questions(5)


def test_max_cost_counts_a_functions_price(ledger):
    with pytest.raises(CapReached, match=r"max_cost=1 is reached: \$1.0000"):
        ask(Runner(ledger, max_cost=1), Function(Echo(), price=0.1), questions(20))
    assert (calls(ledger), cost(ledger)) == (10, pytest.approx(1))


def test_a_cost_cap_asks_for_an_unknown_price(ledger):
    echo = Echo()
    with pytest.raises(InputError, match=r"price=\.\.\."):
        ask(Runner(ledger, max_cost=1), echo, ["a"])
    assert not echo.asked


@pytest.mark.parametrize("caps", [{"max_calls": -1}, {"max_cost": "2"}, {"max_cost": float("nan")}])
def test_unusable_caps_are_refused(ledger, caps):
    with pytest.raises(InputError, match=next(iter(caps))):
        Runner(ledger, **caps)


def test_a_signal_stops_sending_and_a_rerun_joins_the_calls_in_flight(runner):
    asked, release = [], threading.Event()
    all_out = threading.Barrier(
        4, lambda: signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    )

    def slow(question):
        asked.append(question)
        if not release.is_set():
            all_out.wait()
            release.wait()
        return question

    model = Function(slow, concurrency=4)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        ask(runner, model, questions(40))
    signal.signal(signal.SIGINT, handler)
    assert len(asked) == calls(runner.ledger) == 4
    threading.Timer(0.1, release.set).start()
    ask(runner, model, questions(40))
    assert sorted(asked) == sorted(questions(40))


def test_closing_sends_nothing_more_and_stores_what_lands_later(runner):
    asked, release = [], threading.Event()

    def slow(question):
        asked.append(question)
        return question if question == "q0" else release.wait()

    model = resolve(Function(slow, concurrency=3))
    run = start(runner, model, questions(500))
    next(run)
    wait_until(lambda: len(asked) == 3)
    run.close()
    release.set()
    keys = [model.key(Request((Message("user", text),))) for text in questions(500)]
    wait_until(lambda: len(runner.ledger.replies(keys)) == 3)
    assert len(asked) == calls(runner.ledger) == 3


def test_an_interrupt_inside_the_function_keeps_every_answer_before_it(runner):
    echo, got = Echo(), {}

    def interrupted(question):
        if question == "q60":
            raise KeyboardInterrupt
        return echo(question)

    with pytest.raises(KeyboardInterrupt):
        ask(runner, interrupted, questions(200), into=got)
    assert len(got) == len(echo.asked) == calls(runner.ledger) == 60


def test_a_model_that_only_fails_is_stopped_early_with_its_error(runner):
    with pytest.raises(ModelError, match="ZeroDivisionError"):
        ask(runner, lambda question: 1 / 0, questions(1000))
    assert calls(runner.ledger) == MAX_FAILURES


def test_failures_are_counted_over_the_small_runs_of_a_search(runner):
    model = resolve(lambda question: 1 / 0)
    with pytest.raises(ModelError, match="all failed"):
        for text in questions(MAX_FAILURES):
            ask(runner, model, [text])


def test_a_block_of_bad_cases_at_the_start_does_not_hide_the_rest(runner):
    model = Function(lambda question: 1 / (int(question[1:]) >= 30), name="m")
    assert sum(reply.error is None for reply in ask(runner, model, questions(100))) == 70
    again = ask(Runner(runner.ledger), model, questions(30), proven=True)
    assert all(reply.error for reply in again)


def test_a_hung_function_costs_one_case_and_its_late_reply_is_kept(runner):
    release = threading.Event()
    model = resolve(Function(lambda q: release.wait() if q == "a" else q, timeout=0.5))
    first, second = ask(runner, model, ["a", "b"])
    assert (first.error, second.text) == ("No reply within 0.5 s.", "b")
    release.set()
    wait_until(lambda: runner.ledger.replies([model.key(Request((Message("user", "a"),)))]))


def test_a_judge_at_the_cap_does_not_wait_for_ever_on_the_run_that_called_it(ledger):
    runner, release = Runner(ledger, max_calls=2), threading.Event()
    model = Function(lambda q: release.wait() if q == "b" else q, concurrency=2, timeout=0.5)
    run = start(runner, model, ["a", "b"])
    next(run)
    with pytest.raises(CapReached):
        ask(runner, Echo(), ["judge a"])
    release.set()
    run.close()


def test_a_store_that_cannot_be_written_stops_the_spending(ledger, monkeypatch):
    def full(calls):
        raise StoreError("The disk is full.")

    echo = Echo()
    monkeypatch.setattr(ledger, "settle", full)
    with pytest.raises(StoreError, match="full"):
        ask(Runner(ledger), echo, questions(100))
    assert echo.asked == ["q0"]
