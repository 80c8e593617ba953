"""Cases that differ only in their images or context, and names that tell nodes apart."""

import numpy as np
import PIL.Image
import PIL.ImageDraw
import pytest

import probewidgets as pw
from probewidgets.core.results import watch
from probewidgets.study.verbs import discovery_runs

DICE = np.random.default_rng(0)


def shape(is_round):
    picture = PIL.Image.new("RGB", (64, 64), "white")
    left, top, size = (int(n) for n in DICE.integers((2, 2, 24), (20, 20, 40)))
    draw = PIL.ImageDraw.Draw(picture)
    colour = tuple(int(n) for n in DICE.integers(0, 200, 3))
    (draw.ellipse if is_round else draw.rectangle)((left, top, left + size, top + size), colour)
    return picture


def cases(column, make, count=60):
    return [
        {"id": str(n), "question": "What is it?", column: make(n % 2), "score": n % 2, "model": "m"}
        for n in range(count)
    ]


def colours(texts, images):
    return [[*np.mean(own[0], axis=(0, 1)), 1] if own else [1, 1, 1, 1] for own in images]


def patch(is_red):
    noise = DICE.integers(0, 40, 3)
    return PIL.Image.new("RGB", (2, 2), tuple(noise + ((200, 0, 0) if is_red else (0, 0, 200))))


def words(is_sea):
    known = ("ferry tide harbour sail" if is_sea else "oven flour yeast dough").split()
    return " ".join(DICE.choice(known, 9))


def assert_tells_apart(study, new):
    tree = study.capabilities()
    (weak,) = tree.weaknesses()
    assert weak.accuracy < 0.1 and weak.size >= 20
    assert [weak.id in path for path in tree.locate(new)] == [True, False] * (len(new) // 2)
    return weak


def test_the_default_encoder_tells_images_apart(word_embedder):
    study = pw.Study(cases("images", shape, 50), embedder=word_embedder)
    assert_tells_apart(study, cases("images", shape, 4))


def test_the_users_embedder_gets_the_images():
    assert_tells_apart(
        pw.Study(cases("images", patch), embedder=colours), cases("images", patch, 4)
    )


@pytest.mark.parametrize(
    ("column", "make"),
    [
        ("contexts", lambda kind: [words(kind)]),
        (
            "context",
            lambda kind: [{"role": "system", "content": "Rules. " * 500 + "\n" + words(kind)}],
        ),
    ],
)
def test_context_tells_cases_apart_and_names_them(word_embedder, column, make):
    study = pw.Study(cases(column, make), embedder=word_embedder)
    name = assert_tells_apart(study, cases(column, make, 4)).name.lower()
    assert any(word in name for word in ("oven", "flour", "yeast", "dough"))


def test_a_stored_tree_is_not_reused_for_other_images(tmp_path):
    options = {"embedder": pw.Function(colours, name="colours"), "path": tmp_path / "a.study"}
    assert pw.Study(cases("images", patch), **options).capabilities().weaknesses()
    mixed = cases("images", lambda _: patch(DICE.random() < 0.5))
    assert not pw.Study(mixed, **options).capabilities().weaknesses()


def test_the_embedding_prior_finds_failures_by_their_images():
    study = pw.Study(cases("images", patch, 200), embedder=colours)
    assert study.discover(budget=40, strategy="pool").failure_rate > 0.8


def test_each_node_has_a_name_of_its_own_even_without_words():
    def signs(texts):
        return [[text.count(sign) + 0.01 for sign in "*+-/"] for text in texts]

    sums = [f"What is {f' {s} '.join('7' * (2 + n % 9))}?" for s in "*+-/" for n in range(36)]
    rows = [{"id": n, "question": q, "score": n % 2, "model": "m"} for n, q in enumerate(sums)]
    names = pw.Study(rows, embedder=signs).capabilities().to_frame()["name"]
    assert names.is_unique and names.str.contains("# * #", regex=False).any()
    assert not names.str.contains("ther cases").any()


def test_a_discovery_takes_its_topics_from_capabilities_and_starts_as_running(
    word_embedder, monkeypatch
):
    def watching(label, total, result):
        shown.append(result._state.running)
        return watch(label, total, result)

    shown = []
    monkeypatch.setattr(discovery_runs, "watch", watching)
    study = pw.Study(
        cases("capability", ["Adding", "Dividing"].__getitem__), embedder=word_embedder
    )
    assert set(study.discover(budget=20, strategy="pool").to_frame().topic) == {
        "Adding",
        "Dividing",
    }
    assert shown == [True]
