"""The samples that lm-evaluation-harness writes with `--log_samples`."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from os.path import commonprefix
from pathlib import Path
from string import ascii_uppercase as LETTERS
from typing import Any

from probewidgets.core.nested import dig
from probewidgets.readers.choices import lists_options
from probewidgets.readers.logs.fields import companion, row
from probewidgets.readers.logs.lm_eval_prompts import question_of
from probewidgets.readers.scores import score_of
from probewidgets.readers.table import Options, Table
from probewidgets.readers.values import spelled, text_of

_NAME = re.compile(r"samples_(?P<task>.+)_(?P<time>\d{4}-\d\d-\d\dT[\d.-]+)")
_PLACEHOLDERS = {"0", "-1", "None"}
"""What a task with no reference, such as IFEval, gives as every target."""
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
    is_generated = isinstance(dig(samples, 0, "resps", 0, 0), str)
    answers = _generated(samples, metric) if is_generated else _ranked(samples, metric)
    return table.with_rows(
        row(
            sample["doc"],
            id=f"{task}/{text_of(sample['doc_id'])}",
            question=question_of(sample["doc"], dig(_requests(sample), 0, 0)),
            model=model,
            score=sample.get(metric) if metric else None,
            task=task,
            **fields,
        )
        for sample, fields in zip(samples, answers, strict=True)
    )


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


def _requests(sample: dict[str, Any]) -> list[Any]:
    """Each as a prompt and its continuation or settings."""
    requests = sample.get("arguments") or []
    if isinstance(requests, dict):
        named = (requests[f"gen_args_{at}"] for at in range(len(requests)))
        requests = [[request.get("arg_0"), request.get("arg_1")] for request in named]
    # acc_mutual_info asks for each option again, with no prompt.
    return [request for request in requests if request[0]] or requests


def _holds(value: Any, wanted: Any) -> bool:
    """Whether a document has this very value, at any depth of its fields."""
    if isinstance(value, dict):
        return any(_holds(inner, wanted) for inner in value.values())
    return type(value) is type(wanted) and value == wanted


def _generated(samples: list[dict[str, Any]], metric: str | None) -> Iterator[dict[str, Any]]:
    first, *others = {str(sample.get("target")) for sample in samples}
    is_placeholder = not others and first in _PLACEHOLDERS and metric != "exact_match"
    is_placeholder &= not all(first in map(str, sample["doc"].values()) for sample in samples)
    for sample in samples:
        response, extracted = dig(sample, "resps", 0, 0), dig(sample, "filtered_resps", 0)
        target = None if is_placeholder else sample.get("target")
        if isinstance(listed := spelled(target), list) and _holds(sample["doc"], listed):
            target = listed  # The harness prints a list of accepted answers as one text.
        fields = {"reference": target, "response": response}
        if re.fullmatch(r"\(?[A-Z]\)?", str(target)):
            fields["choices"] = _listed_options(sample)
        if extracted == "[invalid]":
            note = "The harness's filter found no answer."
            yield fields | {"status": "unanswered", "feedback": note}
        else:
            yield fields | {"extracted": extracted if extracted != response else None}


def _listed_options(sample: dict[str, Any]) -> list[Any] | None:
    """The document's options, if the prompt gives them the letters that `load` would."""
    options, prompt = sample["doc"].get("choices"), str(dig(_requests(sample), 0, 0))
    fits = isinstance(options, list) and len(options) <= len(LETTERS)
    return options if fits and lists_options(prompt, list(map(text_of, options))) else None


def _ranked(samples: list[dict[str, Any]], metric: str | None) -> Iterator[dict[str, Any]]:
    """Multiple choice has no text: the answer is the likeliest continuation."""
    choices = [_Choice.of(sample, metric) for sample in samples]
    # The log prints the target as text, so "2" may be an option's position or the option "2".
    # A task uses one meaning throughout, so take the one that reproduces the harness's scores.
    as_text = max(
        (False, True),
        key=lambda as_text: tuple(map(sum, zip(*(c.fit(as_text) for c in choices), strict=True))),
    )
    for choice in choices:
        options, doc = choice.options, choice.sample["doc"]
        if choice.picked is None:
            yield {"reference": text_of(choice.sample.get("target")).strip()}
            continue
        if options == list(LETTERS[: len(options)]):
            # The prompt lists the options, and these are their letters.
            options = doc.get("choices") or doc.get("options")
        yield {
            "reference": [LETTERS[at] for at in choice.right(as_text)],
            "response": LETTERS[choice.picked],
            "extracted": LETTERS[choice.picked],
            "choices": options or None,
        }


@dataclass(frozen=True)
class _Choice:
    """One sample of multiple choice. `picked` is None if it offers no choice."""

    sample: dict[str, Any]
    options: list[str]
    picked: int | None
    passed: bool | None
    in_prompts: bool
    """Whether the options are the endings of the prompts, and not the continuations."""

    @classmethod
    def of(cls, sample: dict[str, Any], metric: str | None) -> "_Choice":
        requests = _requests(sample)
        options = [text_of(dig(request, 1)).strip() for request in requests]
        prompts = [str(request[0]) for request in requests]
        # In tasks such as WinoGrande each option ends a prompt, and the continuation is the same.
        if in_prompts := len(set(options)) == 1 < len(set(prompts)):
            shared = len(commonprefix(prompts).rpartition(" ")[0])  # noqa: RUF071
            options = [prompt[shared:].strip() for prompt in prompts]
        if not 1 < len(options) <= len(LETTERS):
            return cls(sample, options, None, None, in_prompts)
        # acc_norm divides each log-probability by its option's length.
        weights = [max(len(option), 1) if metric == "acc_norm" else 1 for option in options]
        pairs = zip(sample["filtered_resps"], weights, strict=False)
        likelihoods = [float(reply[0]) / weight for reply, weight in pairs]
        passed = sample[metric] == 1 if metric in ("acc", "acc_norm") else None
        return cls(sample, options, likelihoods.index(max(likelihoods)), passed, in_prompts)

    def right(self, as_text: bool) -> list[int]:
        """The right options, with a number that could be either read as text or as a position."""
        if self.in_prompts:  # The target is the continuation, so only the score tells.
            known = self.passed or (self.passed is False and len(self.options) == 2)
            return [
                at
                for at in range(len(self.options))
                if known and (at == self.picked) == self.passed
            ]
        target = text_of(self.sample.get("target")).strip()
        listed = spelled(target) if target not in self.options else target
        texts = [text_of(one).strip() for one in (listed if isinstance(listed, list) else [target])]
        by_text = [self.options.index(text) for text in texts if text in self.options]
        by_place = [int(t) for t in texts if t.isdecimal() and int(t) < len(self.options)]
        return (by_text or by_place) if as_text else (by_place or by_text)

    def fit(self, as_text: bool) -> tuple[bool, bool, bool]:
        """How well a reading explains the sample: its score, its target, and its document."""
        target = text_of(self.sample.get("target")).strip()
        is_place = target.isdecimal() and int(target) < len(self.options)
        is_number = is_place and _holds(self.sample["doc"], int(target))
        return (
            (self.picked in self.right(as_text)) == self.passed,
            target in self.options if as_text else is_place,
            _holds(self.sample["doc"], target) and not is_number if as_text else is_number,
        )
