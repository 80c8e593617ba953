import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.errors import InputError
from probewidgets.study.verbs import failure_modes
from tests.methods.modes.logs import small_study
from tests.methods.modes.scripted import ERRORS, Reader, worked_log

UNITS, TWICE, EARLY = ERRORS.values()


@pytest.fixture
def study_of(word_embedder):
    def make(log, helper=None, **options):
        return pw.Study(log, helper=helper or Reader(), embedder=word_embedder, **options)

    return make


def kinds(modes):
    """By each mode's name, how many failures of each kind it has. "" has the unassigned."""
    frame = modes.to_frame()
    counts = frame["id"].str.rstrip("0123456789").groupby(frame["name"].fillna(""))
    return {name: each.value_counts().to_dict() for name, each in counts}


def named(modes, name):
    return next(mode for mode in modes if mode.name == name)


def test_one_call_explains_proposes_and_checks_and_a_second_is_a_replay(study_of, tmp_path):
    helper = Reader(at_once=2)
    log = worked_log(units=12, twice=9, early=6, odd=3)
    study = study_of(log, helper, path=tmp_path / "a.study")
    modes = study.failure_modes()
    assert kinds(modes) == {
        UNITS: {"units": 12},
        TWICE: {"twice": 9},
        EARLY: {"early": 6},
        "": {"odd": 3},
    }
    card = modes["m1"]
    assert (card.basis, card.description) == ("definition", "It makes the units error.")
    assert card.fix == "Warn of units."
    assert len(helper.prompts["propose"]) == 2 and helper.calls < 0.5 * len(log)
    assert f"took {helper.calls} calls" in repr(modes)

    quotes = modes.to_frame().set_index("id")["quote"]
    assert quotes["units0"] == "Then I slip [units]" and pd.isna(quotes["early0"])

    calls = helper.calls
    for again in (study, pw.Study.open(tmp_path / "a.study")):
        pd.testing.assert_frame_equal(again.failure_modes().to_frame(), modes.to_frame())
    assert helper.calls == calls


def test_failures_beyond_the_limit_are_sorted_unexplained_and_the_rest_is_priced(study_of):
    study = study_of(worked_log(units=20, twice=20))
    modes = study.failure_modes(limit=15)
    assert kinds(modes) == {UNITS: {"units": 20}, TWICE: {"twice": 20}}
    assert modes.to_frame()["mechanism"].notna().sum() == 15
    assert "explained 15 of the 40" in repr(modes) and "other 25 in about 5 calls" in repr(modes)
    assert study.failure_modes(limit=None).to_frame()["mechanism"].notna().all()


def test_a_cap_leaves_room_to_sort_what_was_explained(study_of):
    modes = study_of(worked_log(units=30, twice=30), max_calls=12).failure_modes()
    assert kinds(modes) == {UNITS: {"units": 30}, TWICE: {"twice": 30}}
    assert "max_calls" in modes.stopped


def test_a_helper_that_cannot_take_several_responses_is_given_one_at_a_time(study_of):
    class OneAtATime(Reader):
        def explain(self, prompt):
            return "Too many." if "several responses" in prompt else super().explain(prompt)

    attribution = study_of(worked_log(units=12), OneAtATime()).attribute()
    assert attribution.to_frame()["mechanism"].notna().all() and not attribution.stopped


def test_answers_judged_right_leave_even_an_edited_card(word_embedder, study_of, tmp_path):
    log, path = worked_log(units=5, right=2, badkey=1), tmp_path / "a.study"
    before = pw.Study(log, path=path, embedder=word_embedder).failure_modes()
    before.rename("m1", "Mine")
    assert "right" in kinds(before)["Mine"]
    study = study_of(log, path=path)
    study.attribute()
    [stored] = failure_modes.stored(study._workspace.offline())
    assert "right" not in kinds(stored)["Mine"]
    assert kinds(study.failure_modes())["Check the test: the answer may be right"] == {"right": 2}


def test_a_persons_definition_finds_its_members_and_hand_moves_win_and_guide(study_of):
    helper = Reader()
    study = study_of(worked_log(units=6, twice=5, odd=3), helper)
    modes = study.failure_modes()
    modes.move("odd0", named(modes, UNITS))
    edit = modes.define("It is odd.")
    assert kinds(modes) == {
        UNITS: {"units": 6, "odd": 1},
        TWICE: {"twice": 5},
        "It is odd": {"odd": 2},
    }
    calls = helper.calls
    assert modes.define("It is odd.").repeated and helper.calls == calls
    assert kinds(study.failure_modes()) == kinds(modes)

    modes.redefine(named(modes, UNITS), "It counts twice.")
    assert "examples_that_belong" in helper.prompts["check"][-1]
    assert kinds(modes)[UNITS] == {"twice": 5, "odd": 1} and kinds(modes)[""] == {"units": 6}

    modes = study.failure_modes()
    modes.undo(edit)
    assert "It is odd" not in kinds(modes)


def test_definitions_carry_over_to_new_failures_and_other_models(study_of, tmp_path):
    helper, path = Reader(), tmp_path / "a.study"
    log = worked_log(units=6, odd=3)
    modes = study_of(log, helper, path=path).failure_modes()
    modes.define("It is odd.")
    more = pd.concat([log, worked_log(first=50, units=2, odd=1)])
    both = pd.concat([more, worked_log("other", units=4, odd=2)])
    study = study_of(both, helper, model="m", path=path)
    later = study.failure_modes()
    assert named(later, UNITS).size == 8 and named(later, UNITS).id == named(modes, UNITS).id
    offered = later.to_frame().dropna(subset="suggested")
    assert dict(zip(offered["id"], offered["suggested"], strict=True)) == {
        "odd50": named(later, "It is odd").id
    }
    other = study.with_model("other").failure_modes()
    assert kinds(other) == {UNITS: {"units": 4}, "It is odd": {"odd": 2}}
    assert len(helper.prompts["propose"]) == 2


def test_a_card_keeps_the_failures_that_a_definition_leaves(study_of):
    modes = study_of(worked_log(units=6, twice=3)).failure_modes(limit=0)
    modes.define("It gets units wrong.")
    assert [(mode.id, mode.size) for mode in modes] == [("m2", 6), ("m1", 3)]


def test_with_no_helper_a_definition_gathers_what_resembles_it(word_embedder):
    modes = small_study(embedder=word_embedder).failure_modes()
    modes.define("Gets the sign wrong again", name="Signs")
    assert kinds(modes)["Signs"] == {"sign": 6} and named(modes, "Signs").basis == "resemblance"
    with pytest.raises(InputError, match="description"):
        modes.define(" ")


def test_hdbscan_remains_and_the_helper_may_decline_to_name_a_cluster(study_of):
    helper = Reader()
    modes = study_of(worked_log(units=12, twice=12), helper).failure_modes(method="hdbscan")
    assert sorted(map(list, kinds(modes).values())) == [["twice"], ["units"]]
    assert {mode.basis for mode in modes} == {"resemblance"} and all(m.name for m in modes)
    assert not helper.prompts["propose"] and "First I read it" in helper.prompts["name"][0]
