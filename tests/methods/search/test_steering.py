"""Steering and interrupts, with many requests in flight to a real server."""

import asyncio
import gzip
import threading

import pytest

import probewidgets as pw
from tests.methods.search.test_job import until
from tests.models.scripted import ScriptedServer
from tests.store.test_formats import FIXTURES


class Lab:
    """A server that holds back every answer after its 20th until `gate` is set."""

    def __init__(self, server, make_study, model, path):
        self.server, self.gate = server, threading.Event()
        self.open = lambda: make_study(model=server.endpoint(concurrency=8), path=path)

        def answer(call):
            if call.number >= 20:
                self.gate.wait(60)
            return model.answer(call.question)

        server.script = answer

    def held(self, budget=80):
        job = self.open().start_search(budget=budget)
        until(lambda: len(self.server.calls) > 21 and self.server.at_once > 1)
        return job

    def asked_once_each(self):
        questions = [call.question for call in self.server.calls]
        assert len(questions) == len(set(questions))
        return len(questions)


@pytest.fixture
def lab(make_study, model, tmp_path):
    with ScriptedServer(None) as server:
        lab = Lab(server, make_study, model, tmp_path / "a.study")
        yield lab
        lab.gate.set()


def size(job):
    return len(job.wait(60).to_frame())


def test_digging_and_asking_leave_a_stopped_search_its_budget(lab):
    job = lab.held()
    job.stop()
    lab.gate.set()
    stopped_at = size(job)
    job.dig("product")
    job.ask("What is 7 plus 7, please?", "14")
    assert stopped_at + 12 <= size(job) <= stopped_at + 13
    rerun = lab.open().start_search(budget=80)
    assert size(rerun) == size(job)
    assert "You stopped" in job.tree.stopped
    assert rerun.tree.stopped == job.tree.stopped
    rerun.resume()
    assert size(rerun) == lab.asked_once_each() == 80
    assert rerun.tree.stopped is None


def test_a_pause_holds_in_a_rerun_until_it_is_resumed(lab):
    job = lab.held()
    job.pause()
    lab.gate.set()
    until(lambda: job.state == "paused")
    paused_at = lab.asked_once_each()
    job._interrupt()
    tree = lab.open().search(budget=80)
    assert len(tree.to_frame()) == lab.asked_once_each() == paused_at < 80
    assert "You paused" in tree.stopped
    rerun = lab.open().start_search(budget=80)
    rerun.resume()
    assert size(rerun) == lab.asked_once_each() == 80
    assert lab.open().search(budget=80).stopped is None


def test_a_larger_budget_ends_a_pause(lab):
    job = lab.held()
    job.pause()
    lab.gate.set()
    until(lambda: job.state == "paused")
    job._interrupt()
    assert len(lab.open().search(budget=81).to_frame()) == 81


def test_an_interrupt_loses_no_answer_and_changes_no_probe(lab, make_study):
    job = lab.held(60)

    async def cancel():
        threading.Timer(0.2, lab.gate.set).start()
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(job, 0.01)

    asyncio.run(cancel())
    assert "Interrupted" in job.tree.stopped
    assert lab.asked_once_each() < 60
    resumed = lab.open().search(budget=60).to_frame()
    assert lab.asked_once_each() == 60
    whole = make_study(model=lab.server.endpoint(concurrency=8)).search(budget=60).to_frame()
    assert list(resumed["id"]) == list(whole["id"])


def test_raising_the_budget_keeps_what_was_added(make_study, model):
    study = make_study()
    job = study.start_search(budget=10)
    job.add_budget(20)
    assert size(job) == 30
    sizes = [len(study.search(budget=budget).to_frame()) for budget in (5, 10, 16, 30)]
    assert (sizes, len(model.asked)) == ([5, 30, 30, 30], 30)
    for _ in range(2):  # The same cell, with a larger budget, run twice.
        job = study.start_search(budget=16)
        job.add_budget(20)
        assert size(job) == len(model.asked) == 36


def test_a_search_of_format_1_replays_with_no_model(tmp_path):
    packed = (FIXTURES / "format-1.study.gz").read_bytes()
    (path := tmp_path / "old.study").write_bytes(gzip.decompress(packed))
    frame = pw.Study.open(path).search(budget=40).to_frame()
    assert (len(frame), frame["origin"].iloc[-1]) == (41, "user")
    assert len(pw.example().search(budget=220).to_frame()) == 220
