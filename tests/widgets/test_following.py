"""After any edit, each view that is open shows what a freshly opened one would."""

import json

import pytest

import probewidgets as pw
from probewidgets.study.verbs.overview import overview_of
from probewidgets.widgets.channel import Channel, catch_up_all
from tests.methods.modes.logs import log

EDITS = {
    "rename a mode": lambda r: r["modes"].rename("m1", "Flips it"),
    "merge modes": lambda r: r["modes"].merge("m1", "m2"),
    "dismiss a mode": lambda r: r["modes"].dismiss("m1"),
    "correct a label": lambda r: r["attribution"].correct("sign0", "Hallucination"),
    "overrule a verdict": lambda r: r["evaluation"].overrule("sign0", 1),
    "rename a capability": lambda r: r["tree"].rename(r["tree"].weakest(0.5)[0], "Carrying"),
}


def open_views(study):
    overview = overview_of(study._workspace)
    return [Channel(result) for result in (overview, *overview.parts)]


def shown(channels):
    for channel in channels:
        channel.flush()
        channel.close()
    # Which failures and passes a card pairs up as examples is not a name or a count.
    return {
        channel.view.name: json.loads(
            json.dumps(channel.snapshot.data), object_hook=lambda fields: fields | {"pairs": None}
        )
        for channel in channels
    }


@pytest.mark.parametrize("edit", EDITS)
def test_every_open_view_follows(edit, word_embedder):
    frame = log(sign=6, tenfold=5, refusal=4, passes=8)
    study = pw.Study(frame.assign(kind=frame["id"].str[:4]), embedder=word_embedder)
    results = {
        "evaluation": study.evaluate(),
        "modes": study.failure_modes(),
        "attribution": study.attribute(),
        "tree": study.capabilities(hierarchy="kind"),
    }
    before, channels = shown(open_views(study)), open_views(study)
    EDITS[edit](results)
    fresh = shown(open_views(study))
    assert fresh != before
    assert shown(channels) == fresh


def test_an_open_overview_takes_in_later_results_and_advises_none_of_them():
    study = pw.Study(log(sign=6, tenfold=5, refusal=4, passes=8))
    study.evaluate()
    channel = Channel(overview_of(study._workspace))
    assert channel.snapshot.data["next"]["code"] == "study.failure_modes()"
    study.failure_modes()
    study.slices()
    catch_up_all()
    channel.flush()
    data = channel.snapshot.data
    places = [(section["view"], section["place"]) for section in data["sections"]]
    assert places == [("evaluation", 0), ("slices", None), ("modes", None)]
    assert data["next"]["code"] == "study.capabilities()"

    # What its own reading stored is noticed once. After that, it reads only after a write.
    catch_up_all()
    channel.flush()
    contents = channel.result.contents
    catch_up_all()
    channel.flush()
    channel.close()
    assert channel.result.contents is contents


def test_open_cards_count_the_failures_that_other_work_finds():
    frame = log(sign=12)
    replies = dict(zip(frame["question"], frame["response"], strict=True))
    study = pw.Study(frame[["id", "question", "reference"]], model=lambda q: replies[q])
    study.evaluate(budget=5)
    channel = Channel(study.failure_modes())
    assert channel.snapshot.data["unseen"] == 0
    study.evaluate()
    catch_up_all()
    assert shown([channel])["modes"]["unseen"] == 7
