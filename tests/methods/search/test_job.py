import asyncio
import threading
import time

import pytest

from probewidgets.errors import InputError


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def paused(make_study, model):
    """Starts a search and pauses it once 120 questions are answered."""

    def start(budget=300):
        reached, gate = threading.Event(), threading.Event()
        model.before = lambda count: count >= 120 and (reached.set(), gate.wait(60))
        study = make_study()
        job = study.start_search(budget=budget)
        assert reached.wait(60)
        job.pause()
        gate.set()
        until(lambda: job.state == "paused")
        return study, job

    return start


def test_a_paused_job_asks_nothing_until_resumed(paused, model):
    _, job = paused()
    asked = len(model.asked)
    with pytest.raises(TimeoutError):
        job.wait(0.1)
    assert len(model.asked) == len(job.tree.to_frame()) == asked < 300
    job.resume()
    assert len(job.wait(60).to_frame()) == 300


def test_steering_takes_effect_and_a_replay_gives_the_same_tree(paused, model):
    study, job = paused()
    before = job.tree.to_frame()
    target = before.query("task == 'addition' and score == 1")["id"].iloc[0]

    def steer(job):
        job.drop("product")
        job.dig(target)
        job.ask("What is 7 plus 7, please?", "14")
        job.add_budget(20)
        job.resume()
        return job.wait(60).to_frame()

    frame = steer(job)
    later = frame[len(before) :]
    assert len(frame) == 320
    assert "product" not in set(later["task"])
    assert (later["parent"] == target).sum() >= 3
    assert list(later.query("origin == 'user'")["status"]) == ["correct"]

    assert list(study.search(budget=300).to_frame()["id"]) == list(frame["id"])
    assert list(steer(study.start_search(budget=300))["id"]) == list(frame["id"])
    assert len(set(model.asked)) == len(model.asked) == 320


def test_a_stop_is_replayed_until_the_search_is_resumed(paused, model):
    study, job = paused()
    job.stop()
    count = len(job.wait(60).to_frame())
    replay = study.search(budget=300)
    assert len(replay.to_frame()) == len(model.asked) == count < 300
    assert "You stopped" in replay.stopped
    job.resume()
    assert len(job.wait(60).to_frame()) == 300
    assert job.tree.stopped is None


def test_steering_a_finished_job_makes_room_for_itself(make_study):
    job = make_study().start_search(budget=10)
    job.wait(60)
    job.dig("product")
    assert list(job.wait(60).to_frame()["task"][10:]) == ["product"] * 12
    job.ask("What is 2 plus 2, roughly?")
    assert job.wait(60).to_frame().iloc[22][["response", "status"]].tolist() == ["4", "unscored"]


def test_dropping_every_branch_ends_the_search(paused):
    _, job = paused()
    job.drop("addition")
    job.drop("product")
    job.resume()
    assert "nothing new left" in job.wait(60).stopped


def test_bad_steering_is_refused_at_once(make_study):
    job = make_study().start_search(budget=4)
    job.wait(60)
    with pytest.raises(InputError, match="'addition'"):
        job.dig("division")
    with pytest.raises(InputError, match="question"):
        job.ask(" ")
    with pytest.raises(InputError, match="whole number"):
        job.add_budget(-1)


def test_awaiting_gives_the_tree_and_cancelling_interrupts(make_study, model):
    study = make_study()
    model.before = lambda count: time.sleep(0.002)

    async def cancel_then_finish():
        job = study.start_search(budget=10_000)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(job, 0.1)
        assert job.state == "done"
        assert "Interrupted" in job.tree.stopped
        budget = len(model.asked) + 30
        return budget, await study.start_search(budget=budget)

    budget, tree = asyncio.run(cancel_then_finish())
    assert len(tree.to_frame()) == len(model.asked) == budget


def test_a_job_can_be_steered_from_its_first_moment(make_study, model):
    gate = threading.Event()
    model.before = lambda count: gate.wait(60)
    job = make_study().start_search(budget=40)
    job.drop("product")
    gate.set()
    assert set(job.wait(60).to_frame()["task"][8:]) == {"addition"}
