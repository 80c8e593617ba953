import json

import pytest

import probewidgets as pw
from probewidgets.views.search import VIEW
from probewidgets.views.view import Options


@pw.task(a=range(1, 41), b=range(1, 41))
def addition(a, b):
    return f"Add {a} and {b}.", a + b


@pw.task(a=range(1, 41))
def doubling(a):
    return f"Double {a}.", 2 * a


def weak_on_large_sums(question):
    numbers = [int(word.strip(".")) for word in question.split() if word[0].isdigit()]
    return str(2 * numbers[0] if len(numbers) == 1 else min(sum(numbers), 55))


@pytest.fixture(scope="module")
def tree():
    return pw.Study([addition, doubling], model=weak_on_large_sums).search(budget=60)


def test_the_view_model_agrees_with_the_frame(tree, view_fixture):
    data, frame = view_fixture("search", tree), tree.to_frame()
    assert data["outcomes"].count("f") == (frame["score"] == 0).sum() > 0
    assert data["kinds"].count("m") == (frame["origin"] == "micro").sum()
    for place, case in data["cases"].items():
        parent = data["cases"].get(str(data["parents"][int(place)]), {})
        assert case.get("parent") == parent.get("id")
    assert "addition (" in VIEW.findings(data)[0]
    assert "wrong: Add " in VIEW.summary(data)


def test_with_little_room_the_tree_is_whole_and_the_rest_can_be_fetched(tree):
    data = VIEW.model(tree, Options(room=1500))
    assert len(data["parents"]) == 62 > len(data["cases"]) > 0
    absent = next(place for place in range(2, 62) if str(place) not in data["cases"])
    [case] = VIEW.queries["cases"](tree, nodes=[absent]).values()
    assert case["question"] == tree.to_frame()["question"][absent - 2]


def test_without_texts_nothing_quotes_a_case(tree, view_fixture):
    text = json.dumps(view_fixture("search-bare", tree, texts=False), ensure_ascii=False)
    assert "Add " not in text
    assert "→" not in text
