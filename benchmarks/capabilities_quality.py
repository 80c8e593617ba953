"""What a capability tree finds on real results.

    python benchmarks/capabilities_quality.py FILE

FILE is a Parquet table with a `capability` or `question` column and `score:<model>` columns. It
may have a `subject` column, and a `split` column whose `test` rows are the unseen cases (otherwise
every fifth row is). The baselines are all cases, and EvalTree's rule on the same tree.
"""

import argparse

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

import probewidgets as pw
from probewidgets.methods.capabilities.findings import Tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--quick", action="store_true", help="one model and 50 shuffles")
    options = parser.parse_args()
    table = pd.read_parquet(options.file)
    table["question"] = table.get("question", table.get("capability"))
    unseen = table["split"] == "test" if "split" in table else table.index % 5 == 0
    columns = list(table.filter(like="score:"))[: 1 if options.quick else 3]
    train, test = table[~unseen], table[unseen]
    kept = [name for name in ("id", "question", "capability", *columns) if name in table]
    study = pw.Study(train[kept], model=columns[0].removeprefix("score:"))

    rows = []
    for column in columns:
        tree = study.with_model(column.removeprefix("score:")).capabilities()
        paths, weakest = tree.locate(test), {node.id for node in tree.weakest()}
        inside = np.array([bool(weakest & set(path)) for path in paths])
        scores = test[column]
        rows.append([scores[inside].mean(), scores.mean(), inside.mean(), len(tree.weaknesses())])
    found, overall, share, flagged = np.mean(rows, axis=0)
    print(f"weakest {share:.0%} of unseen cases: accuracy {found:.3f} (all: {overall:.3f})")
    print(f"weaknesses on real scores: {flagged:.1f}")

    if "subject" in table:
        level = [str(path[:3]) for path in paths]
        agreement = adjusted_mutual_info_score(test["subject"], level)
        print(f"AMI of {len(set(level))} second-level nodes with the subjects: {agreement:.3f}")

    rng, structure = np.random.default_rng(0), tree._state.unscored_tree.structure
    shuffles = [
        Tally(structure, rng.permutation(train[columns[0]].to_numpy(float)))
        for _ in range(50 if options.quick else 1_000)
    ]
    for name, rule in (("controlled", Tally.weaknesses), ("paper", Tally.paper_weaknesses)):
        alarms = np.mean([bool(rule(tally, tally.means[0])) for tally in shuffles])
        print(f"shuffles with a false weakness, {name} rule: {alarms:.1%}")


if __name__ == "__main__":
    main()
