import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.errors import CapReached
from probewidgets.models import minilm
from probewidgets.study.verbs import capabilities, trees
from tests.methods.capabilities.quiz import (
    TOPICS,
    bad_at_fractions,
    embed,
    node_of,
    quiz,
    scripted_helper,
    study,
    two_models,
    unanswered,
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "x.study"


@pytest.fixture(autouse=True)
def no_download(monkeypatch):
    monkeypatch.setattr(minilm, "embed", lambda texts: pytest.fail("The default embedder ran."))


def test_a_budget_asks_a_sample_once_and_thin_nodes_say_so():
    asked = []
    live = study(unanswered(quiz()), model=lambda q: asked.append(q) or bad_at_fractions(q))
    tree = live.capabilities(budget=30)
    assert (len(asked), tree.root.scored, tree.root.size) == (30, 30, 240)
    thin = [node for node in tree if node.scored < 5]
    assert thin
    assert all("too little data" in repr(node) for node in thin)
    assert tree.to_frame()["finding"].eq("too little data").sum() == len(thin)

    live.evaluate()
    pd.testing.assert_frame_equal(live.capabilities(budget=30).to_frame(), tree.to_frame())
    assert len(asked) == 240


def test_a_cap_leaves_a_usable_tree():
    tree = study(unanswered(quiz()), model=bad_at_fractions, max_calls=100).capabilities()
    assert tree.root.scored == 100
    assert "max_calls" in tree.stopped
    assert tree.weaknesses() == [node_of(tree, "fractions")]


def test_a_node_can_be_searched_and_its_probes_never_count():
    @pw.task(a=range(1, 500))
    def doubling(a):
        """Doubling a number"""
        return f"Double {a}.", 2 * a

    @pw.task(a=range(1, 500))
    def negating(a):
        """Negating a number"""
        return f"Negate {a}.", -a

    live = study([doubling, negating], model=lambda q: str(2 * int(q.split()[1][:-1])))
    tree = live.capabilities(budget=60)
    (weak,) = tree.weaknesses()
    probes = live.search(weak, budget=20).to_frame()
    assert weak.name == "Negating a number"
    assert len(probes) == 20
    assert set(probes["task"]) == {"negating"}
    (later,) = capabilities.stored(live._workspace.offline())
    pd.testing.assert_frame_equal(later.to_frame(), tree.to_frame())
    assert set(later.root.to_frame()["origin"]) == {"data"}


def test_figures_follow_an_overruled_verdict():
    recorded = study()
    node = node_of(recorded.capabilities(), "fractions")
    before = node.accuracy
    recorded.evaluate().overrule(node.to_frame().query("score == 0")["id"].iloc[0], 1.0)
    assert node.accuracy == pytest.approx(before + 1 / 60)
    assert node.to_frame()["score"].mean() == pytest.approx(node.accuracy)


def test_a_node_lists_its_modes_and_labels():
    node = node_of(study().capabilities(), "fractions")
    failures = (node.to_frame()["score"] == 0).sum()
    assert node.error_labels().iloc[0].tolist() == [
        "Response Quality",
        "Refusal to Answer",
        failures,
    ]
    assert node.failure_modes()["failures"].sum() == failures


def test_the_helper_annotates_in_batches_and_describes_once(path):
    prompts = []
    helper = scripted_helper(prompts)
    tree = study(helper=helper, path=path).capabilities()
    assert {node.name for node in tree.root.children} == {f"About {topic}" for topic in TOPICS}
    assert tree["About cells"].description == "Working with cells"
    assert {node.named_by for node in list(tree)[1:]} == {"model"}
    assert "Knowing cells" in prompts[-1]
    assert (tree.stopped, len(prompts)) == (None, 240 // 16 + 1)

    again = study(helper=helper, path=path).capabilities()
    assert again.locate(quiz()) == tree.locate(quiz())
    assert len(prompts) == 16
    assert (
        again[again.locate(["In cells, what about mitosis ?"])[0][-1]].name
        == "Knowing cells mitosis"
    )

    without = pw.Study.open(path, embedder=embed).capabilities()
    assert without.locate(["A comet among planets"])[0][1] == tree["About planets"].id


def test_a_useless_helper_leaves_a_tree_by_rule():
    tree = study(helper=lambda prompt: "Sorry.").capabilities()
    assert "unusable" in tree.stopped
    assert [node.id for node in tree] == [node.id for node in study().capabilities()]


@pytest.mark.filterwarnings("ignore:.*that cap is gone")
def test_a_capped_helper_carries_on_with_a_higher_cap(path):
    prompts = []
    helper = scripted_helper(prompts)
    assert "max_calls" in study(helper=helper, path=path, max_calls=4).capabilities().stopped
    tree = study(helper=helper, path=path).capabilities()
    assert (tree.stopped, len(prompts)) == (None, 16)
    assert tree["About cells"].size == 60


def test_a_rename_holds_for_every_model_and_after_reopening(path):
    small = study(two_models(), model="small", path=path)
    assert capabilities.stored(small._workspace.offline()) == []
    tree = small.capabilities()
    node = node_of(tree, "fractions")
    tree.rename(node, "Parts of a whole")
    assert (node.name, node.named_by) == ("Parts of a whole", "person")

    (large,) = capabilities.stored(pw.Study.open(path, "large")._workspace.offline())
    assert (large[node.id].name, large[node.id].accuracy) == ("Parts of a whole", 1)
    reopened = pw.Study.open(path)
    assert reopened.capabilities().weaknesses()[0].name == "Parts of a whole"
    shared = trees.tree_of(reopened._workspace)
    assert shared.branches[shared.positions[node.id]].name == "Parts of a whole"


def test_running_a_rename_again_is_harmless_and_undo_restores():
    tree = study().capabilities()
    node = node_of(tree, "cells")
    original = node.name
    first = tree.rename(original, "First")
    second = tree.rename(node, "Second")
    assert tree.rename(original, "First").repeated
    assert node.name == "Second"
    tree.undo(second)
    assert node.name == "First"
    tree.undo(first)
    assert (node.name, node.named_by) == (original, "rule")


def test_a_rename_follows_its_cases_into_a_new_tree_or_is_shown(path):
    tree = study(path=path).capabilities()
    tree.rename(node_of(tree, "cells"), "Biology")
    tree.rename(node_of(tree, "triangles"), "Geometry")
    more = pd.concat([quiz(), quiz(seed=1, prefix="d")])
    grown = study(more, path=path).capabilities()
    assert grown["Biology"].to_frame()["topic"].tolist() == ["cells"] * 120

    merged = study(more.assign(capability="Everything"), path=path).capabilities()
    assert "Geometry" in repr(merged)
    assert "no longer fits" in repr(merged)


def test_only_new_cases_are_annotated_when_the_data_grows(path):
    prompts = []
    helper = scripted_helper(prompts)
    study(helper=helper, path=path).capabilities()
    prompts.clear()
    more = quiz(2, seed=1, prefix="d").assign(question=lambda frame: frame["question"] + " New.")
    tree = study(pd.concat([quiz(), more]), helper=helper, path=path).capabilities()
    assert sum('"title": "Annotations"' in prompt for prompt in prompts) == 1
    assert tree["About cells"].size == 62


def test_a_reopened_study_needs_no_embedder_after_an_overrule(path):
    study(path=path).capabilities()
    reopened = pw.Study.open(path)
    reopened.evaluate().overrule(quiz().query("score == 0")["id"].iloc[0], 1.0)
    assert reopened.capabilities().root.accuracy == pytest.approx(quiz()["score"].mean() + 1 / 240)


def test_a_cap_that_stops_the_embedder_leaves_the_root():
    def capped(texts):
        raise CapReached("max_calls=1 is reached.")

    tree = study(embedder=capped).capabilities()
    assert (len(tree), tree.root.scored) == (1, 240)
    assert "max_calls" in tree.stopped
