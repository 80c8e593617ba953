"""A helper tests a suspected trigger with pairs of probes."""

import re

import pytest

from probewidgets.core.messages import Message
from probewidgets.core.records import Case, ProbeRequest
from probewidgets.study.verbs.probing import proposer


def writing_pairs(helper, trigger, with_it, without_it):
    """The model fails products that end in 3 or 7."""

    def draft(a, b):
        return {"question": f"Multiply {a} by {b}.", "working": "", "answer": a * b}

    def pairs(_):
        tens = [(helper.rng.randrange(3, 999) * 10) for _ in range(4)]
        written = [
            {"with_trigger": draft(n + with_it, 11), "without_trigger": draft(n + without_it, 11)}
            for n in tens
        ]
        return {"trigger": trigger, "pairs": written}

    helper.replies["Pairs"] = pairs
    return helper


@pytest.mark.parametrize(("without_it", "cards"), [(4, 1), (7, 0)])
def test_only_a_trigger_whose_two_rates_differ_gets_a_card(study_with, scripted, without_it, cards):
    helper = writing_pairs(scripted(), "the product ends in 3", 3, without_it)
    study = study_with(helper)
    study.evaluate()
    study.search(budget=32, strategy="micro")
    first, second, *_ = helper.asked("Pairs")
    assert (
        first["suspected cause"] and "What is 12 times 13?" in first["earlier outcomes"]["passed"]
    )
    assert second["triggers tested"][0]["with it"] == "4 of 4 failed"
    modes = type(study)._around(study._workspace.offline()).failure_modes()
    proved = [mode for mode in modes if mode.basis == "experiment"]
    assert [mode.name for mode in proved] == ["Fails when the product ends in 3"] * cards
    assert all(
        re.search(r"With it, (\d+) of \1 .* Without it, 0 of ", m.description) for m in proved
    )


def test_a_helper_that_cannot_write_pairs_writes_plain_variants(study_with, scripted):
    study = study_with(scripted(Pairs=lambda _: "No."))
    study.evaluate()
    frame = study.search(budget=8, strategy="micro").to_frame()
    assert len(frame) == 8 and not frame["change"].str.startswith("with").any()


def test_a_probe_keeps_its_setting_and_every_prompt_shows_it(study_with, scripted):
    helper = scripted(Draft=lambda _: {"question": "Take 12 by 12?", "working": "", "answer": 144})
    turns = (Message("system", "Be brief."), Message("user"))
    anchors = [Case(text, "Take 2 by 3?", ("6",), turns, (text,)) for text in ("Ice.", "Fire.")]
    requests = [ProbeRequest("micro", (anchor,), 0) for anchor in anchors]
    proposals = proposer(study_with(helper)._workspace)(requests, ())
    assert [(p.rejected, p.case.passages, p.case.earlier) for p in proposals] == [
        (None, anchor.passages, turns[:1]) for anchor in anchors
    ]
    assert proposals[0].case.id != proposals[1].case.id
    shown = [draft["setting"] for draft in helper.asked("Draft")] + helper.asked("Plan")
    assert [each["passages"] for each in shown] == [["Ice."], ["Fire."]] * 3
