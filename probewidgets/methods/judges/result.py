"""The result of `train_judge`."""

from pathlib import Path

import pandas as pd

from probewidgets.core.predictions import HoldsPredictor, Predictor
from probewidgets.core.records import Json
from probewidgets.core.results import Result
from probewidgets.core.wording import counted
from probewidgets.methods.judges.agreement import JUDGE

RIVALS = {
    "rules": "the rules",
    "light classifier": "a light classifier",
    "commonest": "always giving the commonest",
}
_MAKERS = {"person": "a person", "model": "a model", "rule": "rules", "source": "the data's source"}


class TrainedJudge(HoldsPredictor, Result):
    """A fine-tuned judge. Pass it, or its folder, as `grader=` or to `study.attribute(judge=)`.

    Attributes
    ----------
    folder : pathlib.Path
        A Hugging Face model's folder, with a card that says what it learned from.
    """

    def __init__(self, predictor: Predictor, folder: Path, facts: Json) -> None:
        self._predictor, self.folder, self._facts = predictor, folder, facts

    def to_frame(self) -> pd.DataFrame:
        """Agreement with held-out examples, with its 95% interval, for the judge and its rivals.

        `measure` is `verdict`, where unsure is a miss; `labels`, where the likeliest label must be
        one of the example's; or `label`, which is the same among the examples of one label.
        """
        rows = [
            (row["measure"], row["label"], *rate.values())
            for row in self._facts["agreement"]
            for rate in row["rates"]
        ]
        names = ["measure", "label", "who", "agreement", "low", "high", "questions"]
        return pd.DataFrame(rows, columns=names)

    def __repr__(self) -> str:
        return "\n".join([f"Judge {self._predictor.name}", *conclusions(self._facts)])


def learned_from(facts: Json) -> str:
    makers = ", ".join(f"{size:,} by {_MAKERS[by]}" for by, size in facts["examples"])
    total = sum(size for _, size in facts["examples"])
    return f"It is {facts['base']}, fine-tuned on {counted(total, 'labelled response')}: {makers}."


def conclusions(facts: Json) -> list[str]:
    """A plain sentence on its verdicts, and one on its labels."""
    said = []
    for row in (row for row in facts["agreement"] if row["label"] is None):
        rates = {rate["who"]: rate for rate in row["rates"]}
        own, rival = rates[JUDGE], rates[row["best_rival"]]
        against = f"{RIVALS[row['best_rival']]}, at {rival['value']:.0%}"
        what = "verdict" if row["measure"] == "verdict" else "likeliest label"
        verdict = {
            "better": f"That is better than {against}.",
            "no better": f"That is no better, beyond chance, than {against}.",
            "too few": f"There are too few examples to tell if that is better than {against}.",
        }[row["outcome"]]
        questions = counted(own["size"], "held-out question")
        said.append(
            f"Its {what} agrees on {own['value']:.0%} of {questions} "
            f"(95% interval {own['low']:.0%} to {own['high']:.0%}). {verdict} "
            f"It is unsure of {row['unsure']:.0%}."
        )
    return said or ["There are too few examples to test it. Label more before you trust it."]


def card(facts: Json) -> str:
    """The folder's README, as a Hugging Face model card. It quotes no example."""
    library = "peft" if facts["kind"] == "causal" else "transformers"
    labels = "; ".join(f"`{label.replace('`', '')}`" for label in facts["labels"]) or "none"
    paragraphs = (
        f"---\nlibrary_name: {library}\ntags: [probewidgets]\n---",
        "# A fine-tuned judge",
        learned_from(facts),
        *conclusions(facts),
        f"Its labels: {labels}.",
        "It was made by `probewidgets.train_judge`, and expects the text that probewidgets writes "
        "for it. Pass this folder as `grader=`, or to `study.attribute(judge=...)`. Check it again "
        "before you use it on another kind of question.",
    )
    return "\n\n".join(paragraphs) + "\n"
