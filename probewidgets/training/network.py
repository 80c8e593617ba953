"""What the two kinds of judge share: their raw output, and the library's trainer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from probewidgets.errors import ModelError

WEIGHTS = {"person": 3.0, "source": 1.0, "model": 1.0, "rule": 0.5}
"""How much an example counts, by who labelled it."""
SAFE = {"trust_remote_code": False, "use_safetensors": True}
"""Loading a model with these runs no stored code, and unpickles nothing."""
CHECKPOINTS = "checkpoints"
_SAVE_EVERY = 50


@dataclass(frozen=True)
class Output:
    """Uncalibrated log-odds, a row per response."""

    right: np.ndarray
    labels: np.ndarray
    grades: Sequence[int]
    feedback: Sequence[str | None]


def require_libraries() -> None:
    if not all(map(find_spec, ("torch", "transformers", "peft", "accelerate"))):
        raise ModelError(
            "A fine-tuned judge needs torch, transformers and peft. Install them with "
            "pip install 'probewidgets[train]', and restart the kernel."
        )


@contextmanager
def quiet_library() -> Iterator[None]:
    """It would warn that the new head is untrained, and draw bars of its own."""
    from transformers.utils import logging

    level, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if has_bars:
            logging.enable_progress_bar()


def device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def by_length(texts: Sequence[Any], size: int) -> list[list[int]]:
    """Batches of places, with texts of like length together, so that little is padding."""
    order = sorted(range(len(texts)), key=lambda at: len(str(texts[at])))
    return [order[start : start + size] for start in range(0, len(order), size)]


def run_trainer(
    model: Any,
    rows: list[dict[str, Any]],
    folder: Path,
    *,
    collate: Callable[..., Any],
    loss: Callable[..., Any],
    progress: Callable[[int], None],
    **settings: Any,
) -> None:
    """Train, carrying on from the folder's last checkpoint if it has one."""
    import transformers
    from transformers.trainer_callback import PrinterCallback

    class Reporting(transformers.TrainerCallback):  # type: ignore[misc]
        def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
            progress(state.global_step)

    arguments = transformers.TrainingArguments(
        str(folder / CHECKPOINTS),
        warmup_steps=settings["max_steps"] // 10,
        save_steps=_SAVE_EVERY,
        save_total_limit=2,
        label_names=["labels"],
        remove_unused_columns=False,
        dataloader_pin_memory=False,
        logging_strategy="no",
        report_to="none",
        disable_tqdm=True,
        **settings,
    )
    trainer = transformers.Trainer(
        model, arguments, collate, rows, compute_loss_func=loss, callbacks=[Reporting()]
    )
    trainer.remove_callback(PrinterCallback)
    # The trainer writes its state last, so a checkpoint that has one is whole.
    whole = (folder / CHECKPOINTS).glob("checkpoint-*/trainer_state.json")
    last = max(whole, key=lambda file: int(file.parent.name.split("-")[1]), default=None)
    trainer.train(resume_from_checkpoint=last and str(last.parent))
