import numpy as np
import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.core.likeness import Likeness, Surroundings
from probewidgets.methods.capabilities import smoothing
from probewidgets.methods.capabilities.annotating import Annotated, Space
from probewidgets.study.verbs import capabilities, trees

RNG = np.random.default_rng(0)
# Four far-apart topics. In each, one faint direction decides what is hard.
VECTORS = np.hstack([4 * np.eye(4)[np.arange(1_300) % 4], RNG.normal(size=(1_300, 12))])
SCORES = (RNG.random(1_300) < np.where(VECTORS[:, 4] > 0.8, 0.05, 0.85)).astype(float)
CASES = pd.DataFrame({"capability": [f"skill {row}" for row in range(1_300)], "score": SCORES})
CASES = CASES.assign(question=CASES["capability"], id=CASES["capability"], model="m")


def embed(texts):
    return VECTORS[[int(text.split()[1]) for text in texts]].astype(np.float32)


def test_an_expected_score_leaves_out_the_cases_own():
    space = Space.of(
        Annotated(list(CASES["capability"][:80]), [Surroundings()] * 80),
        Likeness(CASES, embed, None),
    )
    scores = SCORES[:80].copy()
    expected = smoothing.fit(space, scores, 0)[1]
    kernel = np.exp(2 * (space.vectors @ space.vectors.T - 1))[np.ix_(space.unit, space.unit)]
    textbook = kernel[0, 1:] @ np.linalg.solve(
        kernel[1:, 1:] + 6 * np.eye(79), scores[1:] - scores.mean()
    )
    assert expected[0] == pytest.approx(scores.mean() + textbook, abs=1e-3)


def test_harder_parts_find_unseen_failures_and_are_never_tested(tmp_path):
    seen, unseen = CASES[:800], CASES[800:]
    study = pw.Study(seen, embedder=embed, path=tmp_path / "x.study")
    tree = study.capabilities()
    weakest = {node.id for node in tree.weakest()}
    inside = np.array([bool(weakest & set(path)) for path in tree.locate(unseen)])
    assert 0.12 < inside.mean() < 0.28
    assert unseen["score"][inside].mean() < 0.33 < 0.6 < unseen["score"].mean()

    table = tree.to_frame()
    shaped = set(table["id"][table["shaped"]])
    found = [*tree.weaknesses(), *tree.strengths(), *tree.weaknesses(rule="paper")]
    assert weakest & shaped
    assert not shaped & {node.id for node in found}
    assert not shaped & set(trees.tree_of(study._workspace).positions)

    reopened = pw.Study.open(tmp_path / "x.study")
    pd.testing.assert_frame_equal(reopened.capabilities().to_frame(), table)
    pd.testing.assert_frame_equal(
        capabilities.stored(reopened._workspace.offline())[0].to_frame(), table
    )


def test_noise_divides_no_leaf():
    shuffled = CASES[:500].assign(score=RNG.permutation(SCORES[:500]))
    assert not pw.Study(shuffled, embedder=embed).capabilities().to_frame()["shaped"].any()
