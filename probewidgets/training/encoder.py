"""A small encoder as judge. One head gives the verdict, the grade and each label."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from probewidgets.core.predictions import Example
from probewidgets.core.records import Case, Reply
from probewidgets.training import network
from probewidgets.training.inputs import texts_of

DEFAULT = "cross-encoder/ms-marco-MiniLM-L6-v2"
MAX_TOKENS = 256
BATCH = 16
_HEADS = ("right", "grade 0", "grade 1", "grade 2")


def steps_for(count: int) -> int:
    """Two passes over many examples, and up to ten over few."""
    per_pass = math.ceil(count / BATCH)
    return max(2 * per_pass, min(10 * per_pass, 200))


def train(
    base: str,
    examples: Sequence[Example],
    labels: Sequence[str],
    folder: Path,
    seed: int,
    progress: Callable[[int], None],
) -> None:
    import torch
    import transformers

    names = dict(enumerate([*_HEADS, *(f"label: {label}" for label in labels)]))
    tokenizer = transformers.AutoTokenizer.from_pretrained(base, trust_remote_code=False)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        base,
        id2label=names,
        label2id={name: at for at, name in names.items()},
        problem_type="multi_label_classification",
        ignore_mismatched_sizes=True,
        **network.SAFE,
    )
    texts = [texts_of(example.case, example.reply) for example in examples]
    rows = [
        {**_tokens(tokenizer, *text), "labels": _targets(example, labels)}
        for text, example in zip(texts, examples, strict=True)
    ]

    def loss(outputs: Any, packed: Any, num_items_in_batch: object = None) -> Any:
        targets, weights = packed.chunk(2, dim=1)
        cross_entropy = torch.nn.functional.binary_cross_entropy_with_logits
        return cross_entropy(outputs.logits, targets, weights, reduction="sum") / len(packed)

    network.run_trainer(
        model,
        rows,
        folder,
        collate=transformers.DataCollatorWithPadding(tokenizer),
        loss=loss,
        progress=progress,
        max_steps=steps_for(len(rows)),
        per_device_train_batch_size=BATCH,
        learning_rate=0.04 / model.config.hidden_size,  # Wider models need smaller steps.
        train_sampling_strategy="group_by_length",
        weight_decay=0.01,
        seed=seed,
    )
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def _tokens(tokenizer: Any, known: Any, said: Any, **options: Any) -> Any:
    return tokenizer(known, said, truncation=True, max_length=MAX_TOKENS, **options)


def _targets(example: Example, labels: Sequence[str]) -> list[float]:
    """Each output's target, then its weight, which is 0 where the example does not say."""
    failed = example.right is not True
    known = [
        example.right,
        *(example.grade == n if failed and example.grade is not None else None for n in range(3)),
        *(name in example.labels if failed and example.labels else None for name in labels),
    ]
    weight = network.WEIGHTS[example.by]
    return [float(bool(each)) for each in known] + [weight * (each is not None) for each in known]


class Encoder:
    """A trained folder, loaded."""

    def __init__(self, folder: Path, labels: Sequence[str]) -> None:
        import transformers

        self._tokenizer = transformers.AutoTokenizer.from_pretrained(
            folder, trust_remote_code=False
        )
        classifier = transformers.AutoModelForSequenceClassification
        self._model = classifier.from_pretrained(folder, **network.SAFE).to(network.device()).eval()

    def __call__(self, pairs: Sequence[tuple[Case, Reply]]) -> network.Output:
        import torch

        texts = [texts_of(*pair) for pair in pairs]
        logits = np.zeros((len(texts), self._model.config.num_labels))
        for batch in network.by_length(texts, 32):
            known, said = ([texts[at][side] for at in batch] for side in (0, 1))
            tokens = _tokens(self._tokenizer, known, said, padding=True, return_tensors="pt")
            with torch.inference_mode():
                logits[batch] = (
                    self._model(**tokens.to(self._model.device)).logits.float().cpu().numpy()
                )
        grades = logits[:, 1 : len(_HEADS)].argmax(axis=1).tolist()
        return network.Output(logits[:, 0], logits[:, len(_HEADS) :], grades, [None] * len(texts))
