import json

import probewidgets as pw
from probewidgets.views.modes import VIEW
from probewidgets.views.view import Options
from tests.methods.modes.logs import SIGN, log, small_study
from tests.methods.modes.scripted import Reader, worked_log


def test_the_summary_and_findings_name_the_modes(view_fixture):
    modes = small_study().failure_modes()
    data = view_fixture("modes", modes)
    assert "3 modes in 15 failures" in VIEW.summary(data)
    assert VIEW.findings(data)[0] == f"{SIGN} (6 of 15 failures)."


def test_a_report_without_texts_quotes_no_case(word_embedder):
    for frame in (log(sign=5, loop=5, passes=3), log(sign=5).drop(columns="response")):
        modes = pw.Study(frame, embedder=word_embedder).failure_modes()
        assert "crates" in json.dumps(VIEW.model(modes, Options()))
        assert "crates" not in json.dumps(VIEW.model(modes, Options(texts=False)))


def test_cards_take_turns_at_scarce_room_and_the_rest_can_be_fetched():
    modes = pw.Study(log(sign=40, refusal=40)).failure_modes()
    data = VIEW.model(modes, Options(room=2000))
    assert len(data["failures"]) == 80
    assert {item["id"][:4] for item in data["cases"]} == {"sign", "refu"}
    assert len(data["cases"]) < 8
    (fetched,) = VIEW.queries["cases"](modes, keys=[["refusal39", 0]])["rows"]
    assert fetched["marks"] == ["I can't help"]


def test_the_buttons_undo_and_redo_like_an_editor():
    modes = small_study().failure_modes()

    def press(button):
        VIEW.actions[button](modes, edit=VIEW.model(modes, Options())[button])
        return modes["m1"].name

    for name in ("A", "B"):
        VIEW.actions["rename"](modes, mode="m1", name=name)
    buttons = ["undo", "undo", "redo", "redo", "undo"]
    assert [press(button) for button in buttons] == ["A", SIGN, "A", "B", "A"]
    VIEW.actions["rename"](modes, mode="m1", name="C")
    assert VIEW.model(modes, Options())["redo"] is None


def test_a_report_without_texts_quotes_no_value_of_the_users_columns():
    frame = log(sign=20, passes=20)
    frame["customer"] = frame["score"].map({0: "Acme", 1: "Zenith"})
    modes = pw.Study(frame).failure_modes()
    assert "customer is “Acme”" in json.dumps(VIEW.model(modes, Options()), ensure_ascii=False)
    hidden = json.dumps(VIEW.model(modes, Options(texts=False)), ensure_ascii=False)
    assert "customer is “…”" in hidden
    assert "Acme" not in hidden


def test_the_findings_say_how_much_is_explained_and_keep_doubts_apart(word_embedder):
    frame = worked_log(units=6, odd=2, badkey=2)
    modes = pw.Study(frame, helper=Reader(), embedder=word_embedder).failure_modes()
    first, doubt, rest = VIEW.findings(VIEW.model(modes, Options()))
    assert first == "Ignores the unit that was asked for (6 of 10 failures)."
    assert doubt.startswith("Check the test") and "8 of 10 failures (80%)" in rest
    hidden = json.dumps(VIEW.model(modes, Options(texts=False)))
    assert "Then I" not in hidden and "401" not in hidden

    unread = VIEW.model(pw.Study(frame).failure_modes(), Options())
    [finding] = VIEW.findings(unread)
    assert "0 of 10 failures" in finding and "a helper would" in finding
    assert not unread["callable"]


def test_a_card_can_start_experiments_on_a_model_that_can_be_called():
    frame = log(sign=3, passes=3)
    replies = dict(zip(frame["question"], frame["response"], strict=True))
    study = pw.Study(frame[["id", "question", "reference"]], model=lambda q: replies.get(q, "0"))
    study.evaluate()
    modes = study.failure_modes()
    assert VIEW.model(modes, Options())["callable"]
    explanation = VIEW.queries["explain"](modes, mode="m1", budget=30)
    assert set(explanation.to_frame()["id"]) <= {"sign0", "sign1", "sign2"}
    assert explanation.to_frame()["steady"].iloc[0] == 1


def test_the_findings_tell_of_failures_that_await_acceptance(tmp_path):
    path = tmp_path / "a.study"
    modes = pw.Study(log(sign=5, passes=3), path=path).failure_modes()
    modes.rename(next(iter(modes)), "Signs")
    more = pw.Study(log(sign=7, passes=3), path=path).failure_modes()
    last = VIEW.findings(VIEW.model(more, Options()))[-1]
    assert "5 of 7" in last and last.endswith("take in 2 more with modes.accept(...).")


def test_the_findings_say_how_many_failures_are_probes():
    rows = [{"question": f"What is {n} + {n + 9}?", "reference": 2 * n + 9} for n in range(10, 16)]
    study = pw.Study(rows, model=lambda question: "I cannot help with that.")
    study.evaluate()
    assert "probe" not in " ".join(VIEW.findings(VIEW.model(study.failure_modes(), Options())))
    study.search(budget=10)
    modes = study.failure_modes()
    probes = (modes.to_frame()["origin"] != "data").sum()
    assert probes
    assert f"includes {probes} probe" in " ".join(VIEW.findings(VIEW.model(modes, Options())))


def test_merged_notes_name_their_writers_except_without_texts(tmp_path, monkeypatch):
    theirs, ours = small_study().failure_modes(), small_study().failure_modes()
    monkeypatch.setenv("LOGNAME", "their_login")
    theirs.annotate("m1", "Seen in\n\nproduction")
    theirs.export_edits(tmp_path / "edits.json")
    monkeypatch.setenv("LOGNAME", "our_login")
    ours.annotate("m1", "Fix the prompt")

    def parts(**options):
        card = VIEW.model(ours, Options(**options))["modes"][0]
        return [(part["author"], part["text"]) for part in card["note_parts"]]

    assert parts() == [(None, "Fix the prompt")]
    ours.apply_edits(tmp_path / "edits.json")
    assert parts() == [("our_login", "Fix the prompt"), ("their_login", "Seen in\n\nproduction")]
    assert VIEW.model(ours, Options())["history"][-1]["author"] == "their_login"
    assert parts(texts=False) == [(None, "Fix the prompt"), (None, "Seen in\n\nproduction")]
    assert "_login" not in json.dumps(VIEW.model(ours, Options(texts=False)))


def test_slices_are_advised_only_until_they_have_been_run(word_embedder):
    frame = log(sign=15, tenfold=15, passes=5).drop(columns=["response", "reference"])
    study = pw.Study(frame.assign(score=[0] * 30 + [1] * 5), embedder=word_embedder)
    modes = study.failure_modes()
    told = VIEW.findings(VIEW.model(modes, Options()))[-1]
    assert told.startswith("The cause is known for 0 of 30 failures (0%). That leaves ")
    assert "study.slices()" in told
    study.slices()
    assert "study.slices()" not in VIEW.findings(VIEW.model(modes, Options()))[-1]
