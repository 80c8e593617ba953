"""lighteval's details files."""

import re
from collections.abc import Collection
from pathlib import Path
from string import ascii_uppercase as LETTERS
from typing import Any

from probewidgets.core.nested import dig
from probewidgets.readers.logs.fields import companion, row
from probewidgets.readers.scores import score_of
from probewidgets.readers.table import Options, Table
from probewidgets.readers.values import spelled, text_of

_NAME = re.compile(r"details_(?P<task>.+?)(?:_(?P<time>\d{4}-\d\d-\d\dT[\d.:-]+))?")


def recognises(columns: Collection[str]) -> bool:
    """Whether a Parquet file's columns are those of a details file, from 0.11 or before."""
    layouts = ({"doc", "model_response", "metric"}, {"example", "predictions", "metrics"})
    return any(layout <= set(columns) for layout in layouts)


def read(records: list[dict[str, Any]], path: Path, options: Options) -> Table:
    """A row per document, scored by one metric."""
    table, named = Table.of([], path.name), _NAME.fullmatch(path.stem)
    task, model = named["task"] if named else path.stem, _model(path)
    records = [
        r if "doc" in r else _modernised(r, number, task) for number, r in enumerate(records)
    ]
    names = list(records[0]["metric"]) if records else []
    scores = [n for n in names if all(score_of(r["metric"].get(n)) is not None for r in records)]
    metric = table.choose("scorer", options.scorer, scores)
    return table.with_rows(_row(record, model, metric) for record in records)


def _model(path: Path) -> str | None:
    """From `details/<org>/<model>/<time>/`, or else from a results file beside it."""
    folders = path.resolve().parts[:-2]
    if "details" in folders[-3:-1]:
        return "/".join(folders[len(folders) - folders[::-1].index("details") :])
    found = (
        dig(companion(file), "config_general", "model_name")
        for file in path.parent.glob("results*.json")
    )
    return next(filter(None, found), None)


def _modernised(record: dict[str, Any], number: int, task: str) -> dict[str, Any]:
    """Versions 0.6 and 0.7 store every cell as Python prints it."""
    cells = {name: cell if name == "example" else spelled(cell) for name, cell in record.items()}
    predictions = cells["predictions"] or []
    ranked = not isinstance(dig(predictions, 0), str) and not isinstance(
        dig(predictions, 0, 0), str
    )
    gold = cells.get("gold")
    listed = cells.get("choices") if ranked or not gold else gold
    index = cells.get("gold_index") if ranked or not gold else list(range(len(gold)))
    doc = {"id": number, "task_name": task, "query": cells["example"] or cells.get("full_prompt")}
    firsts = [p[0] if isinstance(p, list) else p for p in predictions]
    return {
        "doc": doc | {"choices": listed, "gold_index": index},
        "model_response": {"logprobs" if ranked else "text": firsts},
        "metric": cells["metrics"],
    }


def _row(record: dict[str, Any], model: str | None, metric: str | None) -> dict[str, Any]:
    doc, reply = record["doc"], record["model_response"]
    choices, index = doc.get("choices") or [], doc.get("gold_index")
    right = [
        at for at in (index if isinstance(index, list) else [index]) if dig(choices, at) is not None
    ]
    likelihoods = (reply.get("logprobs") or [])[: len(choices)]
    response = dig(reply, "text_post_processed", 0) or dig(reply, "text", 0)
    fields = {"reference": [choices[at] for at in right], "response": response}
    if response is None and 1 < len(likelihoods) <= len(LETTERS):
        options = [text_of(choice).strip() for choice in choices]
        fields = {
            "reference": [LETTERS[at] for at in right],
            "response": LETTERS[likelihoods.index(max(likelihoods))],
            "choices": None if options == list(LETTERS[: len(options)]) else options,
        }
    return row(
        id=f"{doc['task_name']}/{doc['id']}",
        question=doc["query"],
        model=model,
        task=doc["task_name"],
        score=record["metric"].get(metric),
        reasoning=dig(reply, "reasonings", 0),
        **fields,
    )
