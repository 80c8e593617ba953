"""The samples that lm-evaluation-harness writes with `--log_samples`."""

import re
from collections import Counter
from pathlib import Path
from string import ascii_uppercase as LETTERS
from typing import Any

from probewidgets.core.nested import dig
from probewidgets.readers import chat, roles
from probewidgets.readers.logs.fields import asked, companion, row
from probewidgets.readers.scores import score_of
from probewidgets.readers.table import Options, Table
from probewidgets.readers.values import text_of

_NAME = re.compile(r"samples_(?P<task>.+)_(?P<time>\d{4}-\d\d-\d\dT[\d.-]+)")
_QUESTIONS = ("question", "problem", "prompt", "query", "input", "goal", "sentence", "ctx", "text")
_NOT_METRICS = {"doc_id", "target"}


def recognises(record: Any) -> bool:
    """Whether a record is one of the harness's samples."""
    return isinstance(record, dict) and {"doc_id", "doc", "resps"} <= record.keys()


def read(samples: list[dict[str, Any]], path: Path, options: Options) -> Table:
    """One filter's rows, scored by one metric."""
    table = Table.of([], path.name, "sample")
    filters = _filters(samples)
    chosen = table.choose("filter", options.filter, filters)
    samples = [sample for sample, name in zip(samples, filters, strict=True) if name == chosen]
    metric = table.choose("scorer", options.scorer, _metrics(samples, table))
    named = _NAME.fullmatch(path.stem)
    task, model = named["task"] if named else path.stem, _model(path, named and named["time"])
    return table.with_rows(_row(sample, task, model, metric) for sample in samples)


def _filters(samples: list[dict[str, Any]]) -> list[str]:
    """Before 0.4.7 filters have no names, and show only as a `doc_id` that comes again."""
    seen: Counter[str] = Counter()
    names = []
    for sample in samples:
        seen[str(sample["doc_id"])] += 1
        names.append(str(sample.get("filter", seen[str(sample["doc_id"])])))
    return names


def _metrics(samples: list[dict[str, Any]], table: Table) -> list[str]:
    first = samples[0]
    names = first.get("metrics") or [
        name for name in first if name not in _NOT_METRICS and isinstance(first[name], int | float)
    ]
    scores = [
        n for n in names if n != "mae" and all(score_of(s.get(n)) is not None for s in samples)
    ]
    if not scores:
        table.hazards.append(
            f"no metric ({', '.join(names)}) is a score from 0 to 1, so none was read"
        )
    return scores


def _model(path: Path, time: str | None) -> str | None:
    results = companion(path.with_name(f"results_{time}.json"))
    folder = path.resolve().parent.name
    return dig(results, "model_name") or (folder.replace("__", "/") if "__" in folder else None)


def _row(
    sample: dict[str, Any], task: str, model: str | None, metric: str | None
) -> dict[str, Any]:
    doc, requests = sample["doc"], sample.get("arguments") or []
    if isinstance(requests, dict):
        named = (requests[f"gen_args_{at}"] for at in range(len(requests)))
        requests = [[request.get("arg_0"), request.get("arg_1")] for request in named]
    texts = {roles.folded(name): text for name, text in doc.items() if isinstance(text, str)}
    question = next((texts[name] for name in _QUESTIONS if texts.get(name)), None)
    fields = (
        _generated(sample)
        if isinstance(dig(sample, "resps", 0, 0), str)
        else _ranked(sample, requests, metric)
    )
    return row(
        doc,
        id=f"{task}/{text_of(sample['doc_id'])}",
        question=question or _prompt(dig(requests, 0, 0)),
        model=model,
        score=sample.get(metric) if metric else None,
        task=task,
        **fields,
    )


def _prompt(prompt: Any) -> Any:
    """Chat APIs log the messages as JSON, inside a list."""
    return asked(prompt[0] if isinstance(prompt, list) and not chat.messages_in(prompt) else prompt)


def _generated(sample: dict[str, Any]) -> dict[str, Any]:
    response, extracted = dig(sample, "resps", 0, 0), dig(sample, "filtered_resps", 0)
    fields = {"reference": sample.get("target"), "response": response}
    if extracted == "[invalid]":
        return fields | {
            "status": "unanswered",
            "feedback": "The harness's filter found no answer.",
        }
    return fields | {"extracted": extracted if extracted != response else None}


def _ranked(sample: dict[str, Any], requests: list[Any], metric: str | None) -> dict[str, Any]:
    """Multiple choice has no text: the answer is the likeliest continuation."""
    options = [text_of(request[1]).strip() for request in requests]
    target = text_of(sample.get("target")).strip()
    if not 1 < len(set(options)) == len(options) <= len(LETTERS):
        return {"reference": target}
    # acc_norm divides each log-probability by its option's length.
    weights = [max(len(option), 1) if metric == "acc_norm" else 1 for option in options]
    likelihoods = [float(r[0]) / w for r, w in zip(sample["filtered_resps"], weights, strict=True)]
    picked = LETTERS[likelihoods.index(max(likelihoods))]
    if target.isdecimal() and int(target) < len(options):
        target = LETTERS[int(target)]
    elif target in options:
        target = LETTERS[options.index(target)]
    if options == list(LETTERS[: len(options)]):
        # The prompt lists the options, and these are their letters.
        options = next(
            (listed for name in ("choices", "options") if (listed := sample["doc"].get(name))), []
        )
    return {
        "reference": target,
        "response": picked,
        "extracted": picked,
        "choices": options or None,
    }
