"""How often a judge and its rivals agree with the examples that none of them learned from."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import TypeAlias

import numpy as np

from probewidgets.core.predictions import Example, Prediction
from probewidgets.core.records import Json
from probewidgets.core.statistics import Rate, bonett_price

JUDGE = "judge"
FEW = 30
"""With fewer held-out questions, agreement says little."""


@dataclass(frozen=True)
class Rival:
    """A baseline. Each function learns from the training examples, and predicts the test's."""

    verdicts: Callable[[Sequence[Example], Sequence[Example]], Sequence[bool | None]]
    labels: Callable[[Sequence[Example], Sequence[Example]], Sequence[str | None]]


Hits: TypeAlias = Mapping[str, Sequence[bool]]


def _commonest_verdict(training: Sequence[Example], test: Sequence[Example]) -> list[bool | None]:
    return [Counter(example.right for example in training).most_common(1)[0][0]] * len(test)


def _commonest_label(training: Sequence[Example], test: Sequence[Example]) -> list[str | None]:
    counts = Counter(label for example in training for label in example.labels or ())
    return [counts.most_common(1)[0][0]] * len(test)


def rows(
    training: Sequence[Example],
    test: Sequence[Example],
    predictions: Sequence[Prediction],
    rivals: Mapping[str, Rival],
) -> list[Json]:
    """A row for the verdict, one for the main label, and one for the examples of each label."""
    rivals = {**rivals, "commonest": Rival(_commonest_verdict, _commonest_label)}
    said, table = list(zip(test, predictions, strict=True)), []
    taught = [example for example in training if example.right is not None]
    scored = [(e, p) for e, p in said if e.right is not None]
    if scored and len({example.right for example in taught}) == 2:
        asked = [example for example, _ in scored]
        verdicts = {JUDGE: [p.right for _, p in scored]} | {
            name: list(rival.verdicts(taught, asked)) for name, rival in rivals.items()
        }
        hits = {
            n: [g == e.right for g, e in zip(v, asked, strict=True)] for n, v in verdicts.items()
        }
        unsure = sum(verdict is None for verdict in verdicts[JUDGE]) / len(asked)
        table.append(_row("verdict", None, asked, hits) | {"unsure": unsure})
    taught = [example for example in training if example.labels]
    if taught and (labelled := [(e, p) for e, p in said if e.labels]):
        asked = [example for example, _ in labelled]
        guesses = {JUDGE: [p.best_label for _, p in labelled]} | {
            name: list(rival.labels(taught, asked)) for name, rival in rivals.items()
        }
        hits = {
            name: [guess in (e.labels or ()) for guess, e in zip(each, asked, strict=True)]
            for name, each in guesses.items()
        }
        unsure = sum(not prediction.labels for _, prediction in labelled) / len(asked)
        table.append(_row("labels", None, asked, hits) | {"unsure": unsure})
        for label, _ in Counter(name for e in asked for name in e.labels or ()).most_common():
            own = [at for at, example in enumerate(asked) if label in (example.labels or ())]
            some = {name: [each[at] for at in own] for name, each in hits.items()}
            table.append(_row("label", label, [asked[at] for at in own], some))
    return table


def _row(measure: str, label: str | None, examples: Sequence[Example], hits: Hits) -> Json:
    """Responses to one question are not independent, so each question is one unit."""
    places = defaultdict(list)
    for at, example in enumerate(examples):
        places[example.case.question].append(at)
    means = {
        name: np.array([np.mean([each[at] for at in own]) for own in places.values()])
        for name, each in hits.items()
    }
    best = max((name for name in means if name != JUDGE), key=lambda name: means[name].mean())
    gains = means[JUDGE] - means[best]
    low, _ = bonett_price(gains.sum(), gains @ gains, len(gains))
    return {
        "measure": measure,
        "label": label,
        "rates": [{"who": name, **asdict(Rate.of(each))} for name, each in means.items()],
        "best_rival": best,
        "outcome": "too few" if len(gains) < FEW else "better" if low > 0 else "no better",
    }
