import json

import pytest

import probewidgets as pw
from probewidgets.views import capabilities
from probewidgets.views.capabilities import VIEW
from probewidgets.views.view import Options
from tests.methods.capabilities.quiz import node_of, quiz, study, two_models
from tests.methods.modes.logs import log
from tests.views.conftest import FIXTURES


@pytest.fixture(scope="module")
def tree():
    return study(two_models(), model="small").capabilities()


def test_the_view_model_holds_the_figures_and_the_findings(tree, view_fixture):
    data = view_fixture("capabilities", tree)
    (at,) = data["weaknesses"]
    weak = node_of(tree, "fractions")
    assert data["nodes"][at]["id"] == weak.id
    assert data["others"][0]["difference"][at] == pytest.approx(weak.accuracy - 1, abs=1e-3)
    assert weak.name in VIEW.findings(data)[0]
    assert weak.name in VIEW.summary(data)

    # The slider's own copy of the rule is checked against these.
    sweep = [
        [
            step / 50,
            *(sorted(n.id for n in find(step / 50)) for find in (tree.weaknesses, tree.strengths)),
        ]
        for step in range(51)
    ]
    (FIXTURES / "capabilities-sweep.json").write_text(json.dumps(sweep))


def test_little_room_is_spread_over_the_leaves(tree):
    data = VIEW.model(tree, Options(room=15_000))
    leaves = {at for at, node in enumerate(tree) if not node.children}
    assert len(data["cases"]) < data["nodes"][0]["rows"] == 240
    assert {case["_home"] for case in data["cases"]} == leaves


def test_scarce_room_goes_to_the_failures_of_a_weakness(tree):
    weak = node_of(tree, "fractions").to_frame()
    shown = {case["id"] for case in VIEW.model(tree, Options(room=22_000))["cases"]}
    assert len(shown) < 90
    assert set(weak.loc[weak["score"] == 0, "id"]) <= shown


def test_without_texts_no_question_is_quoted(tree):
    assert "what about" in json.dumps(VIEW.model(tree, Options())["nodes"])
    assert "what about" not in json.dumps(VIEW.model(tree, Options(texts=False)))


def test_without_texts_the_names_of_modes_quote_no_case(word_embedder):
    recorded = pw.Study(log(sign=9).drop(columns="response"), embedder=word_embedder)
    recorded.failure_modes()
    tree = recorded.capabilities()
    assert "crates" in str(VIEW.model(tree, Options())["modes"])
    assert "crates" not in str(VIEW.model(tree, Options(texts=False))["modes"])


def test_small_nodes_are_left_out_and_their_cases_move_up(tree, monkeypatch):
    monkeypatch.setattr(capabilities, "MAX_NODES", 5)
    data = VIEW.model(tree, Options())
    assert 0 < data["nodes_left_out"] == len(tree) - len(data["nodes"])
    for case in data["cases"][::20]:
        assert case["id"] in set(tree[data["nodes"][case["_home"]]["id"]].to_frame()["id"])


def test_modes_and_labels_show_once_the_user_has_asked_for_them():
    recorded = study()
    tree = recorded.capabilities()
    assert VIEW.model(tree, Options())["labels"] is None
    recorded.attribute()
    recorded.failure_modes()
    data = VIEW.model(tree, Options())
    for kind in ("modes", "labels"):
        assert sum(count for *_, count in data[kind]["cells"]) == (quiz()["score"] == 0).sum()
        for code in range(len(data[kind]["names"])):
            own = [case["id"] for case in data["cases"] if code in case.get(f"_{kind}", ())]
            assert len(own) == sum(n for _, name, n in data[kind]["cells"] if name == code)
            page = VIEW.queries["cases"](
                tree, data["nodes"][0]["id"], "", False, (kind, code), 0, 9
            )
            assert (page["total"], [row["id"] for row in page["rows"]]) == (len(own), own[:9])


def test_a_tree_with_no_scores_can_be_shown(view_fixture):
    data = view_fixture("capabilities-empty", study(quiz(1)[["question"]]).capabilities())
    assert "has a score" in VIEW.findings(data)[0]
    assert "no scored cases" in VIEW.summary(data)
