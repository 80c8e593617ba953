"""Trains a judge into a folder, and calibrates it."""

import json
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from probewidgets.core.codec import encode_messages
from probewidgets.core.predictions import Example
from probewidgets.core.records import Json, digest
from probewidgets.core.results import watch
from probewidgets.errors import InputError, ModelError
from probewidgets.training import calibration, causal, encoder, network
from probewidgets.training.folder import FILE, VERSION, FolderJudge

_STARTED = "started.txt"


def fit(
    training: Sequence[Example],
    calibrating: Sequence[Example],
    folder: Path,
    *,
    base: str | None,
    seed: int,
    finish: Callable[[FolderJudge], Json],
) -> FolderJudge:
    """The judge for these examples. One that the folder already holds is not trained again.

    `finish` gives further facts to store, before the folder counts as finished.
    """
    base = str(base or encoder.DEFAULT)
    mark = digest(base, seed, [_identity(example) for example in (*training, *calibrating)])
    if (folder / FILE).exists() and (done := FolderJudge.open(folder)).facts["digest"] == mark:
        return done
    network.require_libraries()
    labels = sorted({label for example in training for label in example.labels or ()})
    with network.quiet_library():
        kind = _kind_of(base)
        _claim(folder, mark)
        import transformers

        transformers.set_seed(seed)
        method = causal if kind == "causal" else encoder
        with watch("Training the judge", method.steps_for(len(training))) as progress:
            method.train(base, training, labels, folder, seed, progress)
        facts = {
            "version": VERSION,
            "digest": mark,
            "kind": kind,
            "base": base,
            "labels": labels,
            "gives_verdicts": {True, False} <= {example.right for example in training},
            "gives_grades": any(e.grade is not None and not e.right for e in training),
        }
        judge = FolderJudge(folder, facts)
        facts["calibration"] = _calibration(judge, calibrating)
        facts |= finish(judge)
    (folder / FILE).write_text(json.dumps(facts, indent=1), encoding="utf-8")
    shutil.rmtree(folder / network.CHECKPOINTS)
    return judge


def _identity(example: Example) -> Json:
    case, reply = example.case, example.reply
    given = (case.fingerprint, case.reference, reply.text, encode_messages(reply.trace))
    return digest(given, example.right, example.labels, example.grade, example.feedback, example.by)


def _claim(folder: Path, mark: str) -> None:
    """Start in an empty folder, or carry on in one that this very training began."""
    started = folder / network.CHECKPOINTS / _STARTED
    try:
        if started.exists() and started.read_text() == mark:
            return
        if folder.exists() and any(folder.iterdir()):
            raise InputError(
                f"{folder} holds other files, or a judge with other examples, base or seed. "
                "Pass a new folder, or delete this one."
            )
        started.parent.mkdir(parents=True)
        started.write_text(mark)
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from error


def _kind_of(base: str) -> str:
    import transformers

    try:
        config = transformers.AutoConfig.from_pretrained(base, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"base={base!r} cannot be loaded: {str(error)[:300]} Pass the Hugging Face id or the "
            "folder of an encoder or a causal model."
        ) from error
    names = config.architectures or ()
    return "causal" if any(n.endswith(("CausalLM", "LMHeadModel")) for n in names) else "encoder"


def _calibration(judge: FolderJudge, examples: Sequence[Example]) -> Json:
    output = judge.network([(example.case, example.reply) for example in examples])
    scored = [at for at, example in enumerate(examples) if example.right is not None]
    rights = np.array([examples[at].right for at in scored], bool)
    labelled = [at for at, example in enumerate(examples) if example.labels]
    had = [[name in (examples[at].labels or ()) for name in judge.labels] for at in labelled]
    return {
        "right": calibration.fit(output.right[scored], rights),
        "labels": calibration.fit(output.labels[labelled].ravel(), np.array(had, bool).ravel()),
    }
