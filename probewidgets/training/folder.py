"""A trained judge's folder: a Hugging Face model, and `judge.json` with what else it needs."""

import json
import os
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from probewidgets.core.predictions import HoldsPredictor, Prediction, Predictor
from probewidgets.core.records import Case, Json, Reply
from probewidgets.errors import InputError
from probewidgets.training import calibration, causal, encoder, network

FILE = "judge.json"
VERSION = 1


class FolderJudge:
    """The `Predictor` in a folder. The model is loaded on first use."""

    def __init__(self, folder: Path, facts: Json) -> None:
        self.folder, self.facts = folder, facts
        self.name = f"{folder.name}@{facts['digest'][:8]}"
        self.labels: Sequence[str] = facts["labels"]
        self.gives_verdicts: bool = facts["gives_verdicts"]

    @classmethod
    def open(cls, folder: Path) -> "FolderJudge":
        try:
            facts = json.loads((folder / FILE).read_text(encoding="utf-8"))
            if facts["version"] > VERSION:
                raise InputError(f"A newer probewidgets trained the judge in {folder}. Upgrade it.")
            return cls(folder, facts)
        except (OSError, json.JSONDecodeError, KeyError, TypeError) as error:
            raise InputError(
                f"{folder} holds no finished judge. pw.train_judge(examples, folder) makes one, "
                "and carries on if it was interrupted."
            ) from error

    @cached_property
    def network(self) -> Callable[[Sequence[tuple[Case, Reply]]], network.Output]:
        network.require_libraries()
        kind = causal.Causal if self.facts["kind"] == "causal" else encoder.Encoder
        with network.quiet_library():
            return kind(self.folder, self.labels)

    def predict(self, pairs: Sequence[tuple[Case, Reply]]) -> list[Prediction]:
        if not pairs:
            return []
        output, scales = self.network(pairs), self.facts["calibration"]
        rights = calibration.chances(output.right, scales["right"])
        predictions = []
        for at, (right, odds) in enumerate(zip(rights, output.labels, strict=True)):
            chances, order = calibration.chances(odds, scales["labels"]), (-odds).argsort()
            confidence = float(max(right, 1 - right))
            needed = calibration.SURE_PASS if right >= 0.5 else calibration.SURE_FAILURE
            is_sure = self.gives_verdicts and confidence >= needed
            predictions.append(
                Prediction(
                    bool(right >= 0.5) if is_sure else None,
                    confidence,
                    tuple(self.labels[n] for n in order if chances[n] > calibration.SURE_LABEL),
                    float(chances[order[0]]) if self.labels else 0.0,
                    self.labels[order[0]] if self.labels else None,
                    output.grades[at] if self.facts["gives_grades"] else 1,
                    output.feedback[at],
                )
            )
        return predictions


def predictor_of(given: object) -> Predictor | None:
    """For what `train_judge` returned, or the path of a folder. None for anything else."""
    if isinstance(given, HoldsPredictor):
        return given._predictor
    if isinstance(given, str | os.PathLike) and os.path.isdir(folder := os.path.expanduser(given)):  # noqa: PTH111, PTH112 - these do not raise on a long text
        file = Path(folder).resolve() / FILE
        return _opened(file.parent, file.stat().st_mtime_ns if file.exists() else 0)
    return None


@lru_cache(maxsize=2)
def _opened(folder: Path, changed: int) -> FolderJudge:
    """A study resolves its grader often, and must not load the model each time."""
    return FolderJudge.open(folder)
