from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import probewidgets as pw
from probewidgets.errors import InputError, ModelError
from probewidgets.methods.comparison.movement import Mode, movements
from probewidgets.methods.comparison.paired import Difference, Node, moved_nodes
from probewidgets.views.comparison import VIEW
from probewidgets.views.view import Options
from tests.methods.comparison.conftest import calculator, sums_and_products
from tests.models.scripted import ScriptedServer


def test_a_comparison_finds_what_changed_and_calls_no_model(versions):
    spent = versions[0]._workspace.spending()
    comparison = pw.compare(*versions)
    assert (comparison.difference, comparison.size) == (0.25, 120)
    assert comparison.interval[0] < 0.25 < comparison.interval[1]
    assert comparison.to_frame().change.value_counts().to_dict() == {
        "fixed": 60,
        "broken": 30,
        "same": 30,
    }
    assert comparison.nodes().difference.tolist() == [-0.5, 1]
    modes = comparison.modes().groupby("change")[["failures:v1", "failures:v2"]].sum()
    assert modes.T.to_dict("list") == {"fixed": [60, 0], "new": [0, 30]}
    assert versions[0]._workspace.spending() == spent


def test_models_of_one_study_in_a_chosen_order(versions):
    assert pw.compare(versions[1]).difference == 0.25
    assert pw.compare(versions[1], models=["v2", "v1"]).difference == -0.25
    with pytest.raises(InputError, match="'v1', 'v2'"):
        pw.compare(versions[0], models=["v1", "v3"])


def test_with_nothing_shared_it_says_what_to_run(versions):
    idle = versions[0].with_model(calculator(), model_name="v3")
    comparison = pw.compare(versions[0], idle)
    assert comparison.size == 0 and "v3 has no scored sample" in repr(comparison)
    assert comparison.to_frame().empty and set(comparison.modes().change) == {"untested"}


def test_one_id_for_two_questions_is_not_a_shared_case():
    one, two = (
        pw.Study(
            [{"id": 1, "question": "Same?", "score": 1}, {"id": 2, "question": text, "score": 0}]
        )
        for text in ("This?", "That?")
    )
    assert pw.compare(one, two).size == 1


@pytest.mark.parametrize(
    ("size", "better", "worse"), [(20, 0.1, 0), (50, 0.3, 0.2), (400, 0.02, 0.01)]
)
def test_the_interval_holds(size, better, worse):
    rng = np.random.default_rng(0)
    draws = rng.choice([1, -1, 0], (1500, size), p=[better, worse, 1 - better - worse])
    assert np.mean([d.low <= better - worse <= d.high for d in map(Difference.of, draws)]) >= 0.93


def test_the_test_is_mcnemars():
    assert Difference.of([1] * 9 + [-1] * 2 + [0] * 30).p == pytest.approx(binomtest(9, 11).pvalue)


@pytest.mark.parametrize("changes", [[0.5] * 6, [0.5] * 5 + [1] * 2, [1 / 3] * 8 + [2 / 3, -1 / 3]])
def test_fractional_changes_are_no_surer_than_flipping_their_signs_says(changes):
    sums = np.array(list(product([1, -1], repeat=len(changes)))) @ changes
    exact = np.mean(np.abs(sums) >= sum(changes) - 1e-9)
    assert exact - 1e-9 <= Difference.of(changes).p < 2.5 * exact


def test_rounding_is_no_change():
    difference = Difference.of([(0.1 + 0.2) - 0.3] * 40)
    assert (difference.changed, difference.p) == (0, 1)


def test_failures_that_were_only_clustered_another_way_are_neither_fixed_nor_new():
    ids = [str(n) for n in range(90)]
    first = [Mode("a", f"block {n}", set(ids[30 * n : 30 * n + 30])) for n in range(3)]
    last = [Mode("b", f"stripe {n}", set(ids[n::3])) for n in range(3)]
    found = movements([first, last], [set(ids)] * 2, set(ids))
    assert {movement.fate for movement in found} == {"persisting"}


def test_nodes_stay_quiet_when_nothing_changed():
    ids = [str(n) for n in range(1200)]
    nodes = [
        Node("all", "", None, ids),
        *(Node(f"n{n}", "", "all", ids[n::30]) for n in range(30)),
    ]
    rng = np.random.default_rng(0)
    alarms = [
        bool(moved_nodes(nodes, pd.Series(rng.integers(-1, 2, 1200), ids))) for _ in range(40)
    ]
    assert np.mean(alarms) <= 0.1


def test_modes_are_matched_by_mechanism_or_cases_and_leftovers_are_no_fix():
    def cases(start, end):
        return set(map(str, range(start, end)))

    first = [
        Mode("a", "slip", cases(0, 20), "slip"),
        Mode("b", "topic", cases(20, 30)),
        Mode("c", "rare", cases(30, 33), "rare"),
    ]
    last = [Mode("a", "slip again", cases(40, 44), "slip"), Mode("b", "renamed", cases(21, 31))]
    found = movements([first, last], [cases(0, 33), cases(40, 44) | cases(21, 32)], cases(0, 50))
    assert {m.name: m.fate for m in found} == {
        "slip": "shrunk",
        "topic": "persisting",
        "rare": "persisting",
    }


@pw.task(n=range(20, 5000), sign=["+", "*"])
def arithmetic(n, sign):
    return f"What is {n} {sign} 3?", n + 3 if sign == "+" else n * 3


def test_a_recheck_tells_a_fix_from_memorising_and_replays(word_embedder):
    broken = calculator(plus=lambda x: -x)
    study = pw.Study([arithmetic], model=broken, embedder=word_embedder)
    study.evaluate()
    modes, mended = study.failure_modes(), calculator()
    known = dict(zip(modes.to_frame().question, modes.to_frame().reference, strict=True))
    assert set(modes.recheck(mended).summary().outcome) == {"fixed"}
    calls = mended.calls + broken.calls
    again = modes.recheck(mended).to_frame()
    assert again.fresh.any() and not set(again.question[again.fresh]) & set(known)
    assert mended.calls + broken.calls == calls
    crammed = modes.recheck(lambda question: known.get(question) or broken(question)).summary()
    assert set(crammed.outcome) == {"persisting"} and set(crammed.replayed) == {0}


def test_a_recheck_ends_usably_at_a_cap(word_embedder):
    study = pw.Study(
        sums_and_products(),
        model=calculator(plus=lambda x: -x),
        embedder=word_embedder,
        max_calls=130,
    )
    study.evaluate()
    recheck = study.failure_modes().recheck(calculator())
    assert len(recheck.to_frame()) == 10 and "max_calls" in recheck.stopped


def test_a_case_that_still_fails_some_repeats_is_not_fixed():
    cases = sums_and_products()[:8].astype("str")
    runs = [
        cases.assign(model=model, response=sign + cases["reference"], score=float(not sign))
        for model in ("old", "new")
        for sign in ("-", "", "")
    ]
    summary = pw.Study(pd.concat(runs), model="old").failure_modes().recheck("new").summary()
    assert summary.replayed.tolist() == pytest.approx([1 / 3])
    assert summary.outcome.tolist() == ["persisting"]


def test_a_comparison_shows_without_what_a_paid_embedder_has_not_made():
    cases = sums_and_products()
    scores = pd.concat([cases.assign(model="old", score=0.0), cases.assign(model="new", score=1.0)])
    with ScriptedServer(lambda call: "unused") as server:
        comparison = pw.compare(pw.Study(scores, model="old", embedder=server.endpoint()))
        data = VIEW.model(comparison, Options())
        with pytest.raises(ModelError, match=r"capabilities\(\)"):
            comparison.nodes()
    assert not server.calls
    assert data["lists"][data["fixed"]]["total"] == 120
    assert "capabilities()" in data["lacking"]["nodes"]
    assert "failure_modes()" in VIEW.summary(data)


def test_the_other_model_is_not_given_what_the_first_retrieved():
    def old(question):
        return {"response": "999", "contexts": ["The bakery's phone is 999."]}

    def new(question, contexts):
        given.append(contexts)
        return "0"

    given = []
    rows = [{"question": f"What is shop {n}'s phone?", "reference": 100 + n} for n in range(12)]
    study = pw.Study(rows, model=old)
    study.evaluate()
    study.failure_modes().recheck(new, fresh=0)
    assert len(given) == 12
    assert not any(given)
