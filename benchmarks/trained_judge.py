"""A fine-tuned judge beside the rules, a light classifier and the commonest answer.

    python benchmarks/trained_judge.py verdicts FILE FOLDER
    python benchmarks/trained_judge.py labels FILE FOLDER [EXAMPLES [BASE]]

For `verdicts`, FILE has `question`, `reference` (accepted answers joined by "/"), `response` and
`correct`. For `labels` it has `error_type`, and may have `error_reason`. Times are CPU times.
"""

import resource
import sys
import time

import pandas as pd

import probewidgets as pw
from probewidgets.core.statistics import Rate

TRAINING, UNSEEN = 3000, 2000


def trained(examples: pd.DataFrame, folder: str, base: str | None = None) -> object:
    start = time.process_time()
    judge = pw.train_judge(examples, folder, base=base)
    print(f"{len(examples):,} examples, trained in {time.process_time() - start:.0f} s\n{judge}")
    print(judge.to_frame().round(3).to_string())
    return judge


def verdicts(file: str, folder: str) -> None:
    table = pd.read_parquet(file)
    table = table.assign(reference=table["reference"].str.split("/"), score=table["correct"] * 1.0)
    table = table[["question", "reference", "response", "score"]].sample(frac=1, random_state=0)
    is_seen = table["question"].isin(table["question"].drop_duplicates().iloc[::2])
    judge, unseen = trained(table[is_seen].head(TRAINING), folder), table[~is_seen].head(UNSEEN)
    truth = unseen["score"].to_numpy()
    for name, grader in (("rules", None), ("judge", judge)):
        start = time.process_time()
        score = pw.grade(unseen.drop(columns="score"), grader)["score"].to_numpy()
        print(
            f"{name}: agrees {Rate.of(score == truth)}; unsure {pd.isna(score).mean():.3f}; "
            f"failures that people call right {truth[score == 0].mean():.3f}; "
            f"passes that people call wrong {1 - truth[score == 1].mean():.3f}; "
            f"{len(unseen) / (time.process_time() - start):.0f} answers a second"
        )


def labels(file: str, folder: str, size: str = "2000", base: str | None = None) -> None:
    table = pd.read_parquet(file).dropna(subset="error_type").sample(frac=1, random_state=0)
    table = table.rename(columns={"error_type": "label", "error_reason": "feedback"})
    table = table.drop(columns=["id", "model", "score"], errors="ignore").head(int(size))
    judge = trained(table, folder, base)
    study, start = (
        pw.Study(table.head(16).assign(score=0.0).drop(columns="label")),
        time.process_time(),
    )
    said = study.attribute(judge=judge).to_frame()
    print(
        f"{16 / (time.process_time() - start):.1f} answers a second",
        said["feedback"].head(3).tolist(),
    )


if __name__ == "__main__":
    {"verdicts": verdicts, "labels": labels}[sys.argv[1]](*sys.argv[2:])
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")
