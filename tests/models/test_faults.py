"""Servers that are busy, broken, fussy or gone."""

import gzip
import random
import time
import tracemalloc
from collections import Counter
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from probewidgets.errors import CapReached, ModelError, ProbeWarning
from probewidgets.models import Endpoint, Runner, client, resolve
from probewidgets.models.complaints import retry_after
from probewidgets.models.runner import MAX_FAILURES
from tests.models.asking import ask, calls, cost, questions
from tests.models.scripted import CUT, CUT_SHORT, HANG, TRICKLE, Response, completion, failure

PASSING_FAULTS = {
    "500": failure(500),
    "502 as a page": Response(b"<html>Bad gateway</html>", 502),
    "cut": CUT,
    "cut short": CUT_SHORT,
    "not JSON": Response(b"<html>Welcome</html>"),
    "nested too deep": Response(b"[" * 100_000),
    "no choices": Response({"choices": []}),
    "error in a 200": failure(200, code=502),
    "empty and unfinished": completion(None, finish=None),
    "given up": completion("half", finish="error"),
}


@pytest.mark.parametrize("fault", PASSING_FAULTS)
def test_a_passing_fault_is_tried_again_and_both_tries_count(runner, serve, fault):
    server = serve(lambda call: "ok" if call.number else PASSING_FAULTS[fault])
    assert ask(runner, server.endpoint(), ["a"])[0].text == "ok"
    assert len(server.calls) == calls(runner.ledger) == 2


@pytest.mark.parametrize("fault", [HANG, TRICKLE], ids=["silent", "trickling"])
def test_a_hang_times_out_and_counts_at_its_highest_cost(runner, serve, fault):
    server = serve(lambda call: fault)
    endpoint = server.endpoint(timeout=0.2, retries=0, price=(0, 1000), max_tokens=100)
    assert "No reply within 0.2 s" in ask(runner, endpoint, ["a"])[0].error
    assert cost(runner.ledger) == pytest.approx(0.1)


def test_a_lasting_fault_is_an_error_of_one_case_and_is_asked_again_next_time(runner, serve):
    server = serve(lambda call: failure(500, "Oops.") if call.question == "a" else "ok")
    replies = ask(runner, server.endpoint(retries=2), ["a", "b"])
    assert [reply.error for reply in replies] == ["HTTP 500: Oops.", None]
    server.script = lambda call: "mended"
    assert [reply.text for reply in ask(runner, server.endpoint(), ["a", "b"])] == ["mended", "ok"]
    assert len(server.calls) == 3 + 1 + 1


def test_retries_do_not_pass_max_calls(ledger, serve):
    server = serve(lambda call: failure(500))
    with pytest.raises(CapReached):
        ask(Runner(ledger, max_calls=7), server.endpoint(), questions(20))
    assert len(server.calls) == 7


def test_an_outage_in_the_middle_stops_the_run(runner, serve):
    server = serve(lambda call: "ok" if call.number < 5 else failure(500, "Down."))
    with pytest.raises(ModelError, match="Down"):
        ask(runner, server.endpoint(retries=0, concurrency=2), questions(500))
    assert MAX_FAILURES < len(server.calls) < 300  # Up to 256 calls are booked ahead.


@pytest.mark.parametrize("status", [200, 500])
def test_a_body_that_unpacks_past_the_limit_is_refused_and_paid_for_once(runner, serve, status):
    bomb = Response(gzip.compress(b" " * 2**23) * 512, status, {"Content-Encoding": "gzip"})
    server = serve(lambda call: bomb)
    tracemalloc.start()
    try:
        (reply,) = ask(runner, server.endpoint(price=(0, 1000), max_tokens=100), ["a"])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "over 32,000,000 bytes" in reply.error and peak < 3 * client.MAX_BODY_BYTES
    assert (len(server.calls), cost(runner.ledger)) == (1, pytest.approx(0.1))


@pytest.mark.parametrize("fault", [failure(504), completion("half", finish="error")])
def test_retries_of_a_fault_that_may_be_billed_do_not_pass_max_cost(ledger, serve, fault):
    server = serve(lambda call: fault)
    with pytest.raises(CapReached):
        ask(Runner(ledger, max_cost=0.2), server.endpoint(price=(0, 1000), max_tokens=100), ["a"])
    assert len(server.calls) == 2


def test_a_server_that_fails_a_fifth_of_its_requests_loses_nothing(runner, serve):
    busy = failure(429, headers={"Retry-After": "0.005"})
    faults, answered = [*PASSING_FAULTS.values(), busy, HANG], Counter()

    def flaky(call):
        dice = random.Random(call.number)
        if dice.random() < 0.2:
            return dice.choice(faults)
        answered[call.question] += 1
        return call.question.upper()

    server = serve(flaky)
    replies = ask(runner, server.endpoint(concurrency=16, timeout=2, retries=8), questions(200))
    assert [reply.text for reply in replies] == [text.upper() for text in questions(200)]
    assert set(answered.values()) == {1}
    assert len(server.calls) > 230


def test_retry_after_holds_back_the_next_request_and_is_not_charged(runner, serve):
    times = []

    def limited(call):
        times.append(time.monotonic())
        return "ok" if call.number else failure(429, headers={"Retry-After": "0.3"})

    ask(runner, serve(limited).endpoint(concurrency=1), ["a", "b"])
    assert times[1] - times[0] >= 0.3
    assert calls(runner.ledger) == 2


def test_retry_after_is_read_in_each_spelling():
    date = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert retry_after({"retry-after": date}) == pytest.approx(3600, abs=60)
    assert retry_after({"retry-after-ms": "250", "retry-after": "1"}) == 0.25
    assert [retry_after({"retry-after": text}) for text in ("soon", "nan", "-1")] == [None] * 3


def test_concurrency_backs_off_to_what_the_server_takes(runner, serve):
    def limited(call):
        if server.at_once > 4:
            return failure(429)
        time.sleep(0.02)
        return "ok"

    server = serve(limited)
    assert not any(r.error for r in ask(runner, server.endpoint(concurrency=32), questions(120)))
    assert calls(runner.ledger) == 120
    assert len(server.calls) < 120 + 90


STOPS = {
    "quota or credit": failure(429, "You exceeded your quota.", code="insufficient_quota"),
    "is spent": failure(402, "Add more."),
    "does not accept the API key": failure(401),
    "denies access": failure(403),
    "usually ends in /v1": failure(404, "model 'scripted' not found"),
    "wait of 3600 s": failure(429, headers={"Retry-After": "3600"}),
}


@pytest.mark.parametrize("explanation", STOPS)
def test_what_waiting_cannot_mend_stops_saves_and_explains(runner, serve, explanation):
    server, got = serve(lambda call: "ok" if call.number < 3 else STOPS[explanation]), {}
    model = resolve(server.endpoint(concurrency=1))
    with pytest.raises(ModelError, match=explanation):
        ask(runner, model, questions(9), into=got)
    assert (len(got), calls(runner.ledger), len(server.calls)) == (3, 3, 4)
    server.script = lambda call: "ok"
    ask(runner, model, questions(9))
    assert len(server.calls) == 4 + 6


def test_a_rate_limit_that_never_lifts_ends_the_run(runner, serve):
    server = serve(lambda call: failure(429, "Slow down."))
    with pytest.raises(ModelError, match="stays busy: HTTP 429: Slow down"):
        ask(runner, server.endpoint(), questions(50))
    assert calls(runner.ledger) == 0


@pytest.mark.parametrize(
    "refusal",
    [
        failure(400, "'max_tokens' is too large for this model's maximum context length."),
        failure(400, "Range of max_tokens should be [16, 8192]"),
        failure(403, "Your input was flagged."),
        failure(429, "Request too large for this model on tokens per min."),
        failure(400, "The word temperature broke a content policy."),
    ],
)
def test_a_refused_request_is_one_error_and_changes_no_setting(runner, serve, refusal):
    server = serve(lambda call: refusal if call.question == "a" else "ok")
    model = resolve(server.endpoint(max_tokens=9, temperature=0))
    assert [reply.error is None for reply in ask(runner, model, ["a", "b"])] == [False, True]
    assert len(server.calls) == 2
    assert "adapted" not in model.description


def fussy(call):
    if "max_tokens" in call.body:
        text = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
        return failure(400, text, param="max_tokens")
    if "temperature" in call.body:
        detail = {"loc": ["body", "temperature"], "msg": "Extra inputs are not permitted"}
        return Response({"detail": [{**detail, "input": call.body}]}, 422)
    if call.body["messages"][0]["role"] == "system":
        return Response({"object": "error", "message": "System role not supported"}, 400)
    return f"{call.body['max_completion_tokens']} {call.body['top_p']} {call.question}"


def test_refused_parameters_are_adapted_once_and_recorded(runner, serve):
    server = serve(fussy)
    model = resolve(server.endpoint(max_tokens=9, temperature=0, top_p=1, system="Be brief."))
    with pytest.warns(ProbeWarning) as warned:
        replies = ask(runner, model, questions(20))
    assert [reply.text for reply in replies] == [f"9 1.0 Be brief.\n\n{q}" for q in questions(20)]
    assert sum(warning.category is ProbeWarning for warning in warned) == 2
    assert model.description["adapted"] == [
        "max_tokens is sent as max_completion_tokens",
        "temperature is not sent",
        "the system prompt is sent in the first user turn",
    ]
    before = len(server.calls)
    ask(runner, model, ["new"])
    assert (len(server.calls), calls(runner.ledger)) == (before + 1, 21)


def test_a_server_that_takes_no_limit_is_never_sent_a_request_without_one(runner, serve):
    server = serve(lambda call: failure(400, f"Unsupported parameter: {list(call.body)[-1]}"))
    assert "Unsupported" in ask(runner, server.endpoint(max_tokens=9), ["a"])[0].error
    assert len(server.calls) == 2


@pytest.mark.parametrize("words", ["is too large: 8192.", "should be in [1, 4096]"])
def test_the_limit_that_a_cost_cap_adds_is_lowered_to_fit(ledger, serve, words):
    def small(call):
        limit = call.body["max_tokens"]
        return failure(400, f"max_tokens {words}") if limit > 4096 else str(limit)

    (reply,) = ask(Runner(ledger, max_cost=1), serve(small).endpoint(price=(1, 1)), ["a"])
    assert reply.text == "4096"


def test_a_server_that_is_not_running_is_an_error_that_says_so(runner, serve):
    server = serve(None)
    server.stop()
    with pytest.raises(ModelError, match=f"{server.url} cannot be reached"):
        ask(runner, server.endpoint(), questions(100))
    assert calls(runner.ledger) == 0


def test_replicas_share_the_work_and_carry_on_when_one_dies(runner, serve):
    def dying(call):
        if call.number == 10:
            first.stop()
        return call.question if call.number < 10 else CUT

    first, second = serve(dying), serve(lambda call: call.question)
    both = Endpoint("scripted", base_url=[first.url, second.url], concurrency=4)
    assert [reply.text for reply in ask(runner, both, questions(100))] == questions(100)
    assert len(first.calls) > 10
    assert len(second.calls) <= 90 + 4
    assert resolve(both).identity == resolve(first.endpoint()).identity
    second.stop()
    with pytest.raises(ModelError, match="cannot be reached"):
        ask(runner, both, ["new"])


def test_a_replica_that_has_lost_the_model_ends_no_run(runner, serve):
    def sometimes_busy(call):
        return failure(429) if call.number == 5 else call.question

    lost, sound = serve(lambda call: failure(404)), serve(sometimes_busy)
    both = Endpoint("scripted", base_url=[lost.url, sound.url], concurrency=2)
    assert [reply.text for reply in ask(runner, both, questions(20))] == questions(20)
    with pytest.raises(ModelError, match="is not found"):
        ask(runner, Endpoint("scripted", base_url=[lost.url, lost.url]), ["new"])
