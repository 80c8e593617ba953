"""The cost of building a capability tree, by CPU time, with embeddings given.

    python benchmarks/capabilities_build.py                  # 10,000 against 100,000 made-up cases
    python benchmarks/capabilities_build.py --paper FILE     # against EvalTree's recipe

FILE is a Parquet table with a `capability` column and a `score:<model>` column. The paper's recipe
is timed for its splitting alone. Ours is all of `study.capabilities()`: splitting, naming,
smoothing and storing.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context

import numpy as np
import pandas as pd

import probewidgets as pw
from probewidgets.methods.capabilities.annotating import Annotated, Space
from probewidgets.methods.capabilities.splitting import paper_tree
from probewidgets.methods.capabilities.structure import Structure
from probewidgets.study.verbs.embedding import likeness_of


def made_up(count: int) -> pw.Study:
    """Distinct questions on 1,000 noisy topics in three levels, answered by two models."""
    rng = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = np.array(["".join(word) for word in rng.choice(letters, (6_000, 7))])
    topic = rng.integers(1_000, size=count)
    levels = np.column_stack([topic // 100, 10 + topic // 10, 110 + topic])
    chosen = np.hstack([levels, rng.integers(1_110, len(words), size=(count, 17))])
    questions = [" ".join(row) for row in words[chosen].tolist()]
    centres = rng.standard_normal((1_110, 384), np.float32)
    vectors = 2.5 * rng.standard_normal((count, 384), np.float32)
    for level in levels.T:
        vectors += centres[level]
    ease = 1 / (1 + np.exp(-(vectors @ rng.standard_normal(384)) / 40))
    scores = {"score:old": rng.random(count) < ease, "score:new": rng.random(count) < ease**0.5}
    row_of = {question: row for row, question in enumerate(questions)}
    frame = pd.DataFrame({"question": questions, **scores})
    return pw.Study(frame, model="old", embedder=lambda texts: vectors[[row_of[t] for t in texts]])


def timed_tree(study: pw.Study):
    import_module("sklearn.cluster")  # Paid once, whatever the size.
    began = time.process_time()
    tree = study.capabilities()
    return tree, time.process_time() - began


def at_size(count: int) -> tuple[float, float, int]:
    tree, seconds = timed_tree(made_up(count))
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, len(tree)


def scale(small: int) -> None:
    seconds = []
    for count in (small, 10 * small):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            taken, memory, nodes = process.submit(at_size, count).result()
        print(f"{count:,} cases: {taken:.1f} s, {memory:.2f} GB at peak, {nodes} nodes", flush=True)
        seconds.append(taken)
    print(f"ten times the cases take {seconds[1] / seconds[0]:.1f} times as long")


def against_paper(path: str, most: int | None) -> None:
    table = pd.read_parquet(path)[:most]
    phrases = table["capability"].str.strip().tolist()
    frame = pd.DataFrame({"id": table.index, "question": phrases, "capability": phrases})
    frame = frame.assign(model="m", score=table.filter(like="score:").iloc[:, 0])
    vector_of = dict(zip(phrases, pw.Study(frame)._workspace.embed(phrases), strict=True))

    def embed(texts):
        return np.array([vector_of[text] for text in texts])

    tree, ours = timed_tree(pw.Study(frame, embedder=embed))
    print(f"shallow: {ours:.1f} s, {len(tree):,} nodes, {tree.to_frame()['depth'].max()} deep")
    likeness = likeness_of(pw.Study(frame, embedder=embed)._workspace, frame)
    space, began = Space.of(Annotated(phrases, likeness.own), likeness), time.process_time()
    root = paper_tree(space.vectors, space.weights, seed=0)
    theirs = time.process_time() - began
    depths = Structure.of(phrases, root, space.unit).depths
    print(f"paper: {theirs:.1f} s, {len(depths):,} nodes, {depths.max()} deep")
    print(f"{len(table):,} cases: {theirs / ours:.1f} times faster")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paper", metavar="FILE")
    parser.add_argument("--quick", action="store_true", help="at most 10,000 or 1,000 cases")
    options = parser.parse_args()
    if options.paper:
        against_paper(options.paper, 1_000 if options.quick else None)
    else:
        scale(1_000 if options.quick else 10_000)
