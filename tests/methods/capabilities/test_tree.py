from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import probewidgets as pw
from probewidgets.errors import InputError
from tests.methods.capabilities.quiz import TOPICS, embed, node_of, quiz, study, two_models


@pytest.fixture(scope="module")
def tree():
    return study().capabilities()


def test_the_top_level_is_the_topics_with_readable_names(tree):
    assert len(tree.root.children) == len(TOPICS)
    for topic in TOPICS:
        node = node_of(tree, topic)
        assert set(node.to_frame()["topic"]) == {topic}
        assert (node.size, node.named_by, node.parent) == (60, "rule", tree.root)
        assert topic in node.description


def test_the_planted_weakness_is_found_and_ranked_first(tree):
    fractions = node_of(tree, "fractions")
    assert tree.weaknesses() == tree.weaknesses(rule="paper", threshold=0.6) == [fractions]
    assert fractions.accuracy == pytest.approx(quiz().query("topic == 'fractions'")["score"].mean())
    assert fractions.interval[0] < fractions.accuracy < fractions.interval[1]
    assert {topic for node in tree.weakest() for topic in node.to_frame()["topic"]} == {"fractions"}
    assert tree.weaknesses(0.05) == []
    assert set(tree.strengths(0.5)) == set(tree.root.children) - {fractions}
    assert tree.to_frame().query("finding == 'weakness'")["id"].tolist() == [fractions.id]
    assert fractions.name in repr(tree)


def test_own_cases_are_located_where_they_are(tree):
    located = Counter(id for path in tree.locate(quiz()) for id in path)
    assert located == {node.id: node.size for node in tree}


def test_new_cases_are_located_from_the_root_down(tree):
    new = quiz(5, seed=9).sample(frac=1, random_state=0)
    new["question"] = new["question"].str.replace("what about", "explain")
    paths = tree.locate(new[["question"]])
    assert [path[:2] for path in paths] == [["all", node_of(tree, t).id] for t in new["topic"]]
    assert all(tree[path[-1]].parent.id == path[-2] for path in paths)
    assert tree.locate(list(new["question"])) == paths
    assert tree.locate(new[["question"]].rename(columns={"question": "prompt"})) == paths
    assert tree.locate(new[:0]) == tree.locate([]) == []


def test_ids_do_not_depend_on_row_order_or_scores(tree):
    other = study(quiz().assign(score=1.0).sample(frac=1, random_state=1)).capabilities()
    assert {node.id: node.name for node in other} == {node.id: node.name for node in tree}


def test_any_seed_that_a_study_takes_gives_a_tree():
    assert len(study(seed=2**40).capabilities().root.children) == len(TOPICS)


def test_labels_become_nodes_and_place_cases_that_have_none():
    tree = study(quiz().assign(capability=lambda frame: "Knowing " + frame["topic"])).capabilities()
    assert {node.name for node in tree.root.children} == {f"Knowing {t}" for t in TOPICS}
    assert {node.named_by for node in tree.root.children} == {"source"}
    new = pd.DataFrame({"question": ["A comet among planets", None], "capability": [None, "cells"]})
    assert [tree[p[-1]].name for p in tree.locate(new)] == ["Knowing planets", "Knowing cells"]


def test_a_hierarchy_needs_no_embedding():
    def refuse(texts):
        raise AssertionError

    frame = quiz()
    frame.loc[:2, "topic"] = None
    tree = study(frame, embedder=refuse).capabilities(hierarchy=["subject", "topic"])
    assert {n.name: n.size for n in tree["maths"].children} == {
        "triangles": 60,
        "fractions": 57,
        "(not given)": 3,
    }
    assert [node.name for node in tree.weaknesses()] == ["fractions"]
    assert tree.weakest()[0].name == "fractions"
    new = pd.DataFrame({"subject": ["science", "science", "art"], "topic": ["cells", "rocks", "x"]})
    assert [tree[path[-1]].name for path in tree.locate(new)] == ["cells", "science", "All cases"]


def test_a_hierarchy_places_bare_questions():
    tree = study().capabilities(hierarchy=["subject", "topic"])
    assert tree[tree.locate(["How does a comet orbit planets?"])[0][-1]].name == "planets"


def test_every_model_has_its_figures():
    tree = study(two_models(), model="small").capabilities()
    table = tree.to_frame(all_models=True).set_index(["model", "id"])
    fractions = node_of(tree, "fractions").id
    assert table["accuracy"]["large", fractions] == 1
    assert table["finding"].xs(fractions, level="id").to_dict() == {
        "small": "weakness",
        "large": "strength",
    }


def test_repeats_count_once_and_pairwise_results_are_scores():
    once = quiz().assign(opponent="rival", response=None)
    frame = pd.concat([once.assign(repeat=0), once.assign(repeat=1, score=0.5)])
    root = study(frame).capabilities().root
    assert root.scored == 240
    assert root.accuracy == pytest.approx((once["score"].mean() + 0.5) / 2)


def test_the_papers_recipe_is_deeper():
    small = study(quiz(12))
    paper = small.capabilities(method="paper")
    assert len(paper) > 2 * len(small.capabilities())
    assert paper.locate(["On planets and their moon"])[0][1] == node_of(paper, "planets").id


def test_many_topics_stay_shallow():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(1_500, 16))
    frame = pd.DataFrame({"question": [f"q{row}" for row in range(1_500)]})
    by_row = pw.Study(frame, embedder=lambda texts: vectors[[int(t[1:]) for t in texts]])
    table = by_row.capabilities().to_frame()
    assert table["depth"].max() <= 3
    assert table["parent"].value_counts().max() <= 10
    assert table["size"].min() >= 5
    assert not table.duplicated(["parent", "name"]).any()


WORDS = st.lists(st.sampled_from(["cells", "planets", "the", "7", "猫", "<b>", "Ann"]), min_size=1)


@settings(max_examples=10)
@given(st.lists(st.tuples(WORDS, st.sampled_from([0, 0.5, 1, None])), min_size=1, max_size=40))
def test_any_small_data_gives_a_whole_tree(rows):
    frame = pd.DataFrame(
        [{"id": n, "question": " ".join(w), "score": s} for n, (w, s) in enumerate(rows)]
    )
    tree = pw.Study(frame.assign(model="m"), embedder=embed).capabilities()
    assert (tree.root.size, tree.root.scored) == (len(rows), frame["score"].count())
    for node in tree:
        assert node.name
        assert not node.children or sum(child.size for child in node.children) == node.size
    assert bool(tree.weakest()) == bool(tree.root.scored)
    assert tree.locate(["something new"])[0][0] == "all"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tree: tree.weakest(20), "share=20"),
        (lambda tree: tree.weaknesses(50), "threshold=50"),
        (lambda tree: tree.strengths(rule="fdr"), "controlled"),
        (lambda tree: tree["nope"], "No node"),
        (lambda tree: tree.rename("all", " "), "name is empty"),
        (lambda tree: tree.locate(pd.DataFrame({"question": ["a", None]})), "Row 1"),
        (lambda _: study().capabilities(hierarchy=["level"]), "subject"),
        (lambda _: study().capabilities(method="deep"), "shallow"),
        (lambda _: study().capabilities(budget=0), "budget=0"),
    ],
)
def test_bad_arguments_are_named(tree, call, message):
    with pytest.raises(InputError, match=message):
        call(tree)
