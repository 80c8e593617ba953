import contextlib
import shutil

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import probewidgets as pw
from probewidgets.errors import InputError
from probewidgets.methods.modes.clustering import Clustering
from probewidgets.store import StoredEdits
from probewidgets.study.verbs import failure_modes
from tests.methods.modes.logs import POWER, SIGN, log, members, small_study


def picture(modes):
    cards = [(m.id, m.name, m.note, m.tags, m.severity) for m in modes]
    return cards, members(modes)


def test_a_merged_id_resolves_to_its_survivor_which_keeps_both_notes():
    modes = small_study().failure_modes()
    modes.annotate("m1", "one")
    modes.annotate("m2", "two")
    modes.merge("m1", "m2")
    modes.rename("m2", "Mangles the result")
    assert next((m.id, m.name, m.size, m.note) for m in modes) == (
        "m1",
        "Mangles the result",
        11,
        "one\ntwo",
    )


def test_run_all_changes_nothing_even_after_later_edits(tmp_path):
    def notebook():
        modes = small_study(tmp_path / "x.study").failure_modes()
        made = [modes.rename("m1", "First"), modes.merge("m1", "m3"), modes.split("m2")]
        made += [modes.create(["sign0"], "Odd"), modes.not_a_failure("sign1"), modes.dismiss("m2")]
        made += [modes.undo(made[1]), modes.redo(made[1])]
        return modes, made

    modes, _ = notebook()
    modes.rename("m1", "Second", again=True)
    modes.undo(2, again=True)
    expected = picture(modes)
    modes, made = notebook()
    assert all(edit.repeated for edit in made)
    assert picture(modes) == expected
    assert modes["m1"].name == "Second"


def test_newcomers_to_an_edited_card_are_suggestions(tmp_path):
    path = tmp_path / "x.study"
    pw.Study(log(sign=5, refusal=4), path=path).failure_modes().rename("m1", "Mine")
    modes = pw.Study(log(sign=7, refusal=6, loop=3), path=path).failure_modes()
    assert {m.id: m.size for m in modes} == {"m1": 5, "m2": 6, "m3": 3}
    waiting = modes.to_frame().query("suggested == 'm1'")
    assert set(waiting["id"]) == {"sign5", "sign6"} == members(modes)[""]
    modes.accept("m1")
    assert modes["m1"].size == 7


def test_not_a_failure_changes_the_accuracy_and_can_be_undone():
    study = small_study()
    modes = study.failure_modes()
    edit = modes.not_a_failure("sign0")
    assert modes["m1"].size == 5
    assert study.to_frame()["score"].sum() == 9
    modes.undo(edit)
    assert modes["m1"].size == 6


def test_an_edit_that_no_longer_applies_is_shown():
    modes = small_study().failure_modes()
    started = modes.create(["sign0", "sign1"])
    modes.rename("m4", "Mine")
    modes.move("refusal0", "m1")
    modes.undo(started)
    modes.not_a_failure("refusal0")
    assert [state.split(":")[0] for state in modes.history()["state"]] == [
        *("undone", "no longer applies", "no longer applies", "stands")
    ]
    modes.redo(started)
    assert modes["m4"].name == "Mine"


def test_another_kernel_sees_an_edit(tmp_path):
    ours, theirs = (small_study(tmp_path / "x.study").failure_modes() for _ in range(2))
    theirs.rename("m1", "Theirs")
    assert ours["m1"].name == "Theirs"


def test_work_that_is_cut_short_uses_up_no_id(monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    study = small_study()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Clustering, "to_json", interrupt)
        study.failure_modes()
    modes = study.failure_modes()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(StoredEdits, "record", interrupt)
        modes.create("sign0")
    modes.create("sign0")
    assert {mode.id for mode in modes} == {"m1", "m2", "m3", "m4"}


def test_repeats_are_separate_failures():
    frame = log(sign=4, refusal=3)
    frame = frame.loc[frame.index.repeat(2)].assign(repeat=[0, 1] * 7)
    modes = pw.Study(frame).failure_modes()
    modes.move([("sign0", 1)], "m2")
    modes.move("sign1", "m2")
    assert (modes["m1"].size, modes["m2"].size) == (5, 9)


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda modes: modes.rename("m9", "x"), "no mode 'm9'.*m1, m2, m3"),
        (lambda modes: modes.rename("m1", " "), "The name is empty"),
        (lambda modes: modes.merge("m1", "m1"), "nothing to merge"),
        (lambda modes: modes.move("pass0", "m1"), "'pass0' is not among the failures"),
        (lambda modes: modes.split("m1", ["refusal0"]), "cannot be split"),
        (lambda modes: modes.create([]), "No cases"),
        (lambda modes: modes.set_severity("m1", "dire"), "'dire'"),
        (lambda modes: modes.redo(4), "not been undone"),
        (lambda modes: modes.apply_edits(__file__), "export_edits"),
    ],
)
def test_a_bad_edit_says_why_and_leaves_no_trace(call, complaint):
    modes = small_study().failure_modes()
    with pytest.raises(InputError, match=complaint):
        call(modes)
    assert modes.history().empty


def test_edits_apply_to_a_study_whose_modes_have_other_ids(tmp_path):
    ours = small_study().failure_modes()
    ours.rename("m1", "Mine")
    ours.undo(ours.dismiss("m2"))
    ours.merge("m1", "m3")
    ours.create(["tenfold0"], "Odd")
    ours.not_a_failure("tenfold1")
    ours.export_edits(tmp_path / "edits.json")
    theirs = pw.Study(log(sign=6, tenfold=3, hundredfold=2, refusal=4, loop=9)).failure_modes()
    assert theirs["m2"].name == SIGN
    assert len(theirs.apply_edits(tmp_path / "edits.json")) == 6
    assert {m.name: m.size for m in theirs if m.id != "m1"} == {"Mine": 10, POWER: 3, "Odd": 1}
    assert theirs.apply_edits(tmp_path / "edits.json") == []
    ours.annotate("m4", "Later")
    ours.export_edits(tmp_path / "edits.json")
    theirs.apply_edits(tmp_path / "edits.json")
    assert {m.name: m.note for m in theirs}["Odd"] == "Later"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_edits_apply_however_windows_saved_them(tmp_path, encoding):
    ours, theirs = small_study().failure_modes(), small_study().failure_modes()
    ours.rename("m1", "Café")
    ours.export_edits(file := tmp_path / "edits.json")
    file.write_text(file.read_text(encoding="utf-8"), encoding=encoding)
    theirs.apply_edits(file)
    assert theirs["m1"].name == "Café"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": "probewidgets mode edits",\n"ver', "Unterminated string.*line 2"),
        ('{"format": "probewidgets mode edits", "version": 2}', "version: Input should be 1"),
    ],
)
def test_an_unreadable_file_of_edits_names_the_cause(tmp_path, text, cause):
    (file := tmp_path / "edits.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        small_study().failure_modes().apply_edits(file)


@pytest.mark.parametrize(
    ("sound", "damaged"),
    [('"score": 1.0', '"score": 7'), ('"id": "sign0"', '"id": []'), ('"edit": 1', '"edit": {}')],
)
def test_a_damaged_file_of_edits_changes_nothing(tmp_path, sound, damaged):
    ours, theirs, file = (
        small_study().failure_modes(),
        small_study().failure_modes(),
        tmp_path / "e",
    )
    ours.undo(ours.rename("m1", "Mine"))
    ours.not_a_failure("sign0")
    ours.export_edits(file)
    file.write_text(file.read_text().replace(sound, damaged))
    with pytest.raises(InputError, match="is damaged"):
        theirs.apply_edits(file)
    assert theirs.history().empty


def test_exporting_edits_never_replaces_a_study(tmp_path):
    modes = small_study(path := tmp_path / "a.study").failure_modes()
    modes.rename("m1", "Mine")
    with pytest.raises(InputError, match="is a study"):
        modes.export_edits(path)
    assert pw.Study.open(path).failure_modes()["m1"].name == "Mine"


def test_a_copy_of_the_file_takes_only_the_edits_that_it_lacks(tmp_path):
    ours = small_study(tmp_path / "a.study").failure_modes()
    ours.split("m2")
    shutil.copy(tmp_path / "a.study", tmp_path / "b.study")
    ours.rename("m4", "Mine")
    ours.export_edits(tmp_path / "edits.json")
    theirs = pw.Study.open(tmp_path / "b.study").failure_modes()
    assert len(theirs.apply_edits(tmp_path / "edits.json")) == 1
    assert picture(theirs) == picture(ours)


ACTIONS = {
    "rename": lambda modes, a, b, case: modes.rename(a, f"After {case}", again=True),
    "annotate": lambda modes, a, b, case: modes.annotate(a, case, again=True),
    "merge": lambda modes, a, b, case: modes.merge(a, b, again=True),
    "split": lambda modes, a, b, case: modes.split(a, again=True),
    "move": lambda modes, a, b, case: modes.move(case, a, again=True),
    "unassign": lambda modes, a, b, case: modes.move(case, None, again=True),
    "create": lambda modes, a, b, case: modes.create(case, again=True),
    "dismiss": lambda modes, a, b, case: modes.dismiss(a, again=True),
    "overrule": lambda modes, a, b, case: modes.not_a_failure(case, again=True),
}
MODE_IDS = st.sampled_from(["m1", "m2", "m3", "m4"])
CASE_IDS = st.sampled_from(["sign0", "sign1", "tenfold0", "hundredfold1", "refusal2"])
SCRIPTS = st.lists(
    st.tuples(st.sampled_from(list(ACTIONS)), MODE_IDS, MODE_IDS, CASE_IDS), max_size=7
)


def play(modes, script):
    for action, *arguments in script:
        before = picture(modes)
        with contextlib.suppress(InputError):
            yield ACTIONS[action](modes, *arguments), before


@settings(max_examples=12)
@given(SCRIPTS, st.randoms(use_true_random=False))
def test_every_failure_appears_once_and_undo_restores(script, rng):
    study = small_study()
    modes = study.failure_modes()
    made = list(play(modes, script))
    final = picture(modes)
    for edit, before in reversed(made):
        modes.undo(edit)
        assert picture(modes) == before
    for edit, _ in rng.sample(made, len(made)):
        modes.redo(edit)
        placed = [key for mode in modes._now().modes.values() for key in mode._card.members]
        ids = sorted(id for id, _ in [*placed, *modes._now().curation.unassigned])
        assert (
            ids
            == sorted(modes.to_frame()["id"])
            == sorted(study.to_frame().query("score == 0")["id"])
        )
    assert picture(modes) == final


@settings(max_examples=8)
@given(
    SCRIPTS,
    st.integers(0, 9),
    st.sampled_from([{}, {"fineness": 6}, {"fineness": 0.2}, {"topic": 1}]),
)
def test_edits_survive_new_failures_and_any_new_clustering(
    tmp_path_factory, word_embedder, script, more, options
):
    path = tmp_path_factory.mktemp("edits") / "x.study"
    before = small_study(path).failure_modes()
    list(play(before, script))
    edited = {id: mode for id, mode in before._now().modes.items() if mode._card.pinned}
    grown = log(sign=6 + more, tenfold=3, hundredfold=2 + more, refusal=4, loop=more, passes=8)
    after = pw.Study(grown, path=path, embedder=word_embedder).failure_modes(**options)
    for id, mode in edited.items():
        assert (after[id].name, after[id].note) == (mode.name, mode.note)
        assert after[id]._card.members == mode._card.members
    assert after.to_frame()["id"].is_unique
    assert len(after.to_frame()) == len(before.to_frame()) + 3 * more


def test_not_a_failure_finds_the_repeat_that_failed():
    frame = log(sign=3, passes=1)
    twice = pd.concat([frame.assign(score=1.0), frame, frame[:1]])
    modes = pw.Study(twice).failure_modes()
    assert modes.not_a_failure("sign1").call["repeat"] == 1
    assert modes.not_a_failure("sign1").repeated
    assert "sign1" not in set(modes.to_frame()["id"])
    with pytest.raises(InputError, match=r"repeats 1, 2.*\('sign0', 1\)"):
        modes.not_a_failure("sign0")


def test_an_overrule_whose_response_has_changed_no_longer_applies(tmp_path):
    path, frame = tmp_path / "x.study", log(sign=4)
    pw.Study(frame, path=path).failure_modes().not_a_failure("sign0")
    modes = pw.Study(frame.assign(response=frame["response"] + "."), path=path).failure_modes()
    assert modes.history()["state"].tolist() == ["no longer applies: its response has changed"]


def test_the_options_last_asked_for_are_the_ones_reported():
    study = small_study()
    for fineness in (1, 6, 1):
        asked = members(study.failure_modes(fineness=fineness))
        (reported,) = failure_modes.stored(study._workspace.offline())
        assert members(reported) == asked


def test_looking_at_modes_after_a_restart_keeps_the_functions_answers(tmp_path):
    def restarted():
        cases = log(sign=4)[["id", "question", "reference"]]
        return pw.Study(cases, model=lambda _: "The answer is 0.", path=tmp_path / "x.study")

    restarted().evaluate()
    study = restarted()
    assert study.failure_modes().summary()["size"].sum() == 4
    assert len(study.to_frame()) == 4
