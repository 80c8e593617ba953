"""A reference is suspect when capable models agree on another answer."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from probewidgets.core.wording import counted

MIN_AGREEING_MODELS = 3
MIN_AGREEING_SHARE = 0.6
MIN_AGREEING_SHARE_OF_CHOICES = 0.8
"""With few possible answers, wrong ones coincide more often by chance."""
MAX_PASSING_SHARE = 0.1
"""A model that reaches the reference by itself is good evidence that it can be defended."""
MIN_TOTAL_ACCURACY = 2.5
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
    if sum(answer.passed for answer in answers) > MAX_PASSING_SHARE * len(answers):
        return None
    share = MIN_AGREEING_SHARE_OF_CHOICES if is_choice else MIN_AGREEING_SHARE
    models_by_answer: dict[str, list[str]] = {}
    for model, text, passed in answers:
        if text and not passed:
            known = next((other for other in models_by_answer if same(other, text)), text)
            models_by_answer.setdefault(known, []).append(model)
    for text, models in models_by_answer.items():
        enough = len(models) >= max(MIN_AGREEING_MODELS, share * len(answers))
        if enough and sum(accuracy[model] for model in models) >= MIN_TOTAL_ACCURACY:
            return Consensus(
                text, f"{len(models)} of {counted(len(answers), 'model')} answer “{text[:80]}”."
            )
    return None
