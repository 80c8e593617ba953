import probewidgets as pw
from tests.methods.modes.logs import log, members, small_study


def conflicts(modes):
    history = modes.history()
    return [call["conflict"] for call in history[history["action"] == "conflict"]["arguments"]]


def test_both_notes_and_tags_are_kept_and_other_disagreements_are_shown(tmp_path):
    ours, theirs = small_study(), small_study()
    mine, other = ours.failure_modes(), theirs.failure_modes()
    for modes, word, to in ((mine, "mine", "m2"), (other, "theirs", "m3")):
        modes.annotate("m1", f"A note of {word}.")
        modes.tag("m1", word, "both")
        modes.rename("m1", word)
        modes.move("sign0", to)
        modes.correct_reference("sign1", word)
    other.rename("m3", "Declines")
    other.leave_out("sign2")
    ours.attribute().correct("refusal0", "Typos")
    theirs.attribute().correct("refusal0", "Noisy")
    theirs.attribute().correct("refusal1", "Noisy")
    other.export_edits(file := tmp_path / "edits.json")

    mine.apply_edits(file)
    card = mine["m1"]
    assert (card.name, card.note) == ("mine", "A note of mine.\nA note of theirs.")
    assert card.tags == ("mine", "both", "theirs") and mine["m3"].name == "Declines"
    assert "sign0" in members(mine)["m2"] and "sign2" not in set(mine.to_frame()["id"])
    labels = ours.attribute().to_frame().set_index("id")["label"]
    assert (labels["refusal0"], labels["refusal1"]) == ("Typos", "Noisy")
    said = " ".join(conflicts(mine))
    assert len(conflicts(mine)) == 5
    assert all(words in said for words in ("“theirs”", "sign0", "sign1", "Noisy", "both wrote"))
    assert mine.apply_edits(file) == []


def test_an_edit_over_one_that_the_colleague_saw_is_no_conflict(tmp_path):
    mine, other = small_study().failure_modes(), small_study().failure_modes()
    mine.annotate("m1", "A draft.")
    mine.export_edits(file := tmp_path / "edits.json")
    other.apply_edits(file)
    other.annotate("m1", "The final words.")
    other.export_edits(file)
    mine.apply_edits(file)
    assert mine["m1"].note == "The final words." and not conflicts(mine)


def test_after_a_split_each_new_failure_is_offered_to_the_part_that_it_matches(tmp_path):
    path = tmp_path / "a.study"
    modes = pw.Study(log(tenfold=4, hundredfold=3), path=path).failure_modes()
    modes.split("m1")
    later = pw.Study(log(tenfold=5, hundredfold=4), path=path).failure_modes().to_frame()
    offered = later.dropna(subset="suggested")
    assert dict(zip(offered["id"], offered["suggested"], strict=True)) == {
        "tenfold4": "m1",
        "hundredfold3": "m2",
    }


def test_a_colleagues_verdict_holds_for_the_response_that_they_saw(tmp_path):
    def study(second):
        responses = ["The answer is 5 or 6.", second, "The answer is 5 or 7."]
        rows = [{"id": f"c{n}", "response": text} for n, text in enumerate(responses)]
        return pw.Study([row | {"question": f"{row['id']}?", "reference": "5"} for row in rows])

    ours, theirs = study("The answer is 900."), study("The answer is 4.")
    ours.evaluate().overrule("c0", None)
    ours.evaluate().overrule("c2", None)
    ours.failure_modes().export_edits(file := tmp_path / "edits.json")
    theirs.failure_modes().apply_edits(file)
    theirs.evaluate().overrule("c0", 1)
    theirs.evaluate().overrule("c1", 1)
    theirs.failure_modes().correct_reference("c2", "7")
    theirs.failure_modes().export_edits(file)
    ours.failure_modes().apply_edits(file)
    frame = ours.to_frame()
    assert list(frame["status"][:2]) == ["correct", "wrong"] and frame["reference"][2] == "7"
    assert "no longer applies: its response has changed" in set(
        ours.failure_modes().history()["state"]
    )
