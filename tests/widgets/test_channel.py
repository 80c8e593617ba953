import gzip
import json
import threading

import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.errors import InputError
from probewidgets.widgets.channel import Channel


@pytest.fixture
def evaluation():
    rows = pd.DataFrame({"id": ["a", "b"], "question": ["A?", "B?"], "score": [1, 0]})
    return pw.Study(rows).evaluate()


@pytest.fixture
def channel(evaluation):
    channel = Channel(evaluation)
    channel.sent = []
    channel.send = lambda message, buffers: channel.sent.append(
        message | {"packets": [json.loads(gzip.decompress(buffer)) for buffer in buffers]}
    )
    yield channel
    channel.close()


def act(channel, action, **args):
    channel.receive({"type": "act", "id": "r1", "action": action, "args": args})
    return next(message for message in channel.sent if message["type"] == "reply")


def test_an_action_sends_its_effect_before_its_reply(channel):
    assert act(channel, "overrule", id="b", score=1, repeat=0)["value"] == {"edit": 1}
    assert channel.sent[0]["packets"][0]["data"]["rate"]["value"] == 1


@pytest.mark.parametrize(
    ("action", "args", "words"),
    [
        ("overrule", {"id": "z", "score": 1, "repeat": 0}, "no attempt with id 'z'"),
        ("to_frame", {}, "no action 'to_frame'"),
        ("undo", {}, "TypeError"),
    ],
)
def test_an_error_carries_the_id_of_its_request(channel, action, args, words):
    reply = act(channel, action, **args)
    assert reply["id"] == "r1"
    assert words in reply["error"]


def test_a_starting_view_gets_a_snapshot_only_if_its_own_is_old(channel, evaluation):
    evaluation.overrule("b", 1)
    channel.flush()
    channel.sent.clear()
    for version in (0, 1):
        channel.receive({"type": "hello", "version": version})
    assert [len(message["packets"]) for message in channel.sent] == [1, 0]


def test_the_work_never_waits_for_the_browser(channel, evaluation):
    sending, release = threading.Event(), threading.Event()

    def stuck(message, buffers):
        sending.set()
        release.wait()

    channel.send = stuck
    evaluation.overrule("b", 1)
    assert sending.wait(60)
    for _ in range(10_000):
        evaluation._changed()
    assert channel.version == 1
    release.set()


def test_the_saved_output_is_refreshed_only_for_a_real_change(channel, evaluation):
    saves = []
    channel.save = lambda: saves.append(channel.version)
    for score in (1, 1):
        evaluation.overrule("b", score)
        channel.flush()
    assert saves == [1]


def test_an_overruled_verdict_reaches_the_views_of_other_results():
    rows = pd.DataFrame({"id": ["a", "b"], "question": ["A?", "B?"], "score": [1, 0], "set": "x"})
    study = pw.Study(rows)
    explorer = Channel(study.capabilities(hierarchy="set"))
    evaluation = study.evaluate()

    def accuracy_shown():
        explorer.flush()
        return explorer.snapshot.data["nodes"][0]["rate"]["value"]

    edit = evaluation.overrule("b", 1)
    assert accuracy_shown() == 1
    evaluation.undo(edit)
    assert accuracy_shown() == 0.5


def test_only_results_have_a_widget(evaluation):
    assert pw.view(evaluation).selection.empty
    with pytest.raises(InputError, match="A DataFrame has no view"):
        pw.view(evaluation.to_frame())
