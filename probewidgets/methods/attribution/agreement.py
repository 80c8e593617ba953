"""A reference is suspect when capable models agree on another answer."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from probewidgets.core.wording import counted

LEAST_MODELS = 3
LEAST_SHARE = 0.6
LEAST_SHARE_OF_A_CHOICE = 0.8
"""With few possible answers, wrong ones coincide more often by chance."""
MOST_PASSING = 0.1
"""A model that reaches the reference by itself is good evidence that it can be defended."""
LEAST_WEIGHT = 2.5
"""The agreeing models' accuracies must add up to this. Weak models often fall for one trap."""


class Answer(NamedTuple):
    """One model's answer to a case."""

    model: str
    text: str | None
    passed: bool


class Consensus(NamedTuple):
    """The answer that would replace the reference, and a sentence of evidence."""

    answer: str
    evidence: str


def consensus(
    answers: Sequence[Answer],
    accuracy: Mapping[str, float],
    same: Callable[[str, str], bool],
    *,
    is_choice: bool,
) -> Consensus | None:
    """The failing answer on which enough models agree, if there is one."""
    if sum(answer.passed for answer in answers) > MOST_PASSING * len(answers):
        return None
    share = LEAST_SHARE_OF_A_CHOICE if is_choice else LEAST_SHARE
    camps: dict[str, list[str]] = {}
    for model, text, passed in answers:
        if text and not passed:
            camps.setdefault(next((t for t in camps if same(t, text)), text), []).append(model)
    for text, models in camps.items():
        enough = len(models) >= max(LEAST_MODELS, share * len(answers))
        if enough and sum(accuracy[model] for model in models) >= LEAST_WEIGHT:
            return Consensus(
                text, f"{len(models)} of {counted(len(answers), 'model')} answer “{text[:80]}”."
            )
    return None
