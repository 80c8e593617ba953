"""A causal model as judge, trained with LoRA to write feedback, then labels, then a grade.

The order and the settings are those of the Misattribution Framework: "Diagnosing Failures in Large
Language Models' Answers" (arXiv 2507.08459). LoRA is from Hu et al. (2021), "LoRA: Low-Rank
Adaptation of Large Language Models".
"""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from probewidgets.core.predictions import Example
from probewidgets.core.records import Case, Reply
from probewidgets.training import network
from probewidgets.training.inputs import texts_of

BATCH = 4
MAX_FEEDBACK = 240
"""Characters."""
_MAX_NEW_TOKENS = 100
_LABELS, _GRADE = "\nLabels:", "\nGrade:"
_IGNORED_TARGET = -100


def steps_for(count: int) -> int:
    return 3 * math.ceil(count / BATCH)


def _prompt(case: Case, reply: Reply) -> str:
    known, said = texts_of(case, reply)
    return f"Assess this response. {known}\nresponse: {said}\nFeedback:"


def _pieces(example: Example) -> list[tuple[str, bool]]:
    """The example's text in pieces, each with whether it counts in the loss."""
    grade = 3 if example.right else 1 if example.grade is None else example.grade
    stock = "It is right." if example.right else "It is wrong."
    feedback = " ".join((example.feedback or stock).split())[:MAX_FEEDBACK]
    labels = "; ".join(example.labels or ()) or "none"
    return [
        (_prompt(example.case, example.reply), False),
        (f" {feedback}{_LABELS}", True),
        (f" {labels}{_GRADE}", example.labels is not None or example.right is True),
        (f" {grade}", True),
    ]


def _load(source: str | Path) -> Any:
    import torch
    import transformers

    is_half = network.device() == "cuda" and torch.cuda.is_bf16_supported()
    return transformers.AutoModelForCausalLM.from_pretrained(
        source, dtype=torch.bfloat16 if is_half else torch.float32, **network.SAFE
    )


def _tokenizer(source: str | Path) -> Any:
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer


def train(
    base: str,
    examples: Sequence[Example],
    labels: Sequence[str],
    folder: Path,
    seed: int,
    progress: Callable[[int], None],
) -> None:
    import peft
    import torch

    tokenizer, rows = _tokenizer(base), []
    lora = peft.LoraConfig(r=16, lora_alpha=32, target_modules="all-linear", task_type="CAUSAL_LM")
    model = peft.get_peft_model(_load(base), lora)
    for example in examples:
        ids: list[int] = []
        targets: list[int] = []
        for text, is_taught in _pieces(example):
            piece = tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
            ids += piece
            targets += piece if is_taught else [_IGNORED_TARGET] * len(piece)
        rows.append({"ids": ids, "targets": targets, "weight": network.WEIGHTS[example.by]})

    def collate(batch: list[dict[str, Any]]) -> dict[str, Any]:
        def padded(name: str, value: int) -> Any:
            tensors = [torch.tensor(row[name]) for row in batch]
            return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=value)

        # Padding comes last, so no token attends to it. The first target is never predicted,
        # and its place carries the example's weight, in tenths.
        targets = padded("targets", _IGNORED_TARGET)
        targets[:, 0] = torch.tensor([round(10 * row["weight"]) for row in batch])
        return {"input_ids": padded("ids", tokenizer.pad_token_id), "labels": targets}

    def loss(outputs: Any, packed: Any, num_items_in_batch: object = None) -> Any:
        targets, taught = packed[:, 1:], packed[:, 1:] != _IGNORED_TARGET
        logits, weights = outputs.logits[:, :-1][taught], packed[:, :1].expand_as(targets)[taught]
        losses = torch.nn.functional.cross_entropy(
            logits.float(), targets[taught], reduction="none"
        )
        return (losses * weights / 10).mean()

    network.run_trainer(
        model,
        rows,
        folder,
        collate=collate,
        loss=loss,
        progress=progress,
        max_steps=steps_for(len(rows)),
        per_device_train_batch_size=BATCH,
        learning_rate=0.36 / model.config.hidden_size,  # The paper's 1e-4 for its 7B model.
        seed=seed,
    )
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


class Causal:
    """A trained folder, loaded. It writes its feedback, and its odds are read off what follows."""

    def __init__(self, folder: Path, labels: Sequence[str]) -> None:
        self._tokenizer, self._labels = _tokenizer(folder), labels
        self._tokenizer.padding_side = "left"
        self._model = _load(folder).to(network.device()).eval()

    def __call__(self, pairs: Sequence[tuple[Case, Reply]]) -> network.Output:
        prompts = [_prompt(*pair) for pair in pairs]
        right, labels = np.zeros(len(pairs)), np.full((len(pairs), len(self._labels)), -5.0)
        grades: list[int] = [1] * len(pairs)
        feedback: list[str | None] = [None] * len(pairs)
        for batch in network.by_length(prompts, 16):
            written = [t.partition(_GRADE)[0] for t in self._write([prompts[at] for at in batch])]
            ends = [f"{prompts[at]}{text}{_GRADE}" for at, text in zip(batch, written, strict=True)]
            for at, text, odds in zip(batch, written, self._grade_odds(ends), strict=True):
                account, _, named = text.partition(_LABELS)
                feedback[at], grades[at] = account.strip() or None, int(odds[:3].argmax())
                right[at] = odds[3] - np.logaddexp.reduce(odds[:3])
                for rank, name in enumerate(name.strip() for name in named.split(";")):
                    if name in self._labels:
                        labels[at, self._labels.index(name)] = 1 + 1 / (1 + rank)
        return network.Output(right, labels, grades, feedback)

    def _tokens(self, texts: Sequence[str]) -> Any:
        options = {"add_special_tokens": False, "split_special_tokens": True, "padding": True}
        return self._tokenizer(list(texts), return_tensors="pt", **options).to(self._model.device)

    def _write(self, prompts: Sequence[str]) -> list[str]:
        tokens = self._tokens(prompts)
        written = self._model.generate(
            **tokens,
            do_sample=False,
            max_new_tokens=_MAX_NEW_TOKENS,
            stop_strings=[_GRADE],
            tokenizer=self._tokenizer,
            pad_token_id=self._tokenizer.pad_token_id,
        )
        new = written[:, tokens["input_ids"].shape[1] :]
        return list(self._tokenizer.batch_decode(new, skip_special_tokens=True))

    def _grade_odds(self, texts: Sequence[str]) -> np.ndarray:
        """The logits of the four grades after each text."""
        import torch

        spelled = [self._tokenizer.encode(f" {n}", add_special_tokens=False) for n in range(4)]
        space = self._tokenizer.decode(spelled[0][:-1])  # Some give it a token of its own.
        tokens = self._tokens([text + space for text in texts])
        places = (tokens["attention_mask"].cumsum(1) - 1).clamp(min=0)
        with torch.inference_mode():
            logits = self._model(**tokens, position_ids=places, logits_to_keep=1).logits[:, -1]
        return np.asarray(logits[:, [ids[-1] for ids in spelled]].float().cpu().numpy())
