"""OpenAI Batch files: writing requests, and taking the replies into the ledger."""

import json
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from probewidgets.core.nested import dig
from probewidgets.core.paths import writing
from probewidgets.core.ports import Ledger
from probewidgets.core.records import Json, Reply, Request, digest
from probewidgets.core.wording import counted
from probewidgets.errors import InputError, ProbeWarning
from probewidgets.models.complaints import OUT_OF_TOKENS, complaint_of
from probewidgets.models.completions import CUT_OFF_COMPLETION
from probewidgets.models.model import Answer, Model, Setback, without_secrets
from probewidgets.models.runner import Runner
from probewidgets.models.served import ServedModel
from probewidgets.readers import documents, limits
from probewidgets.readers.files import reading
from probewidgets.readers.texts import read_text

MAX_REQUESTS = 50_000
MAX_BYTES = 200_000_000
"""OpenAI's limits on one input file."""


def served(model: Model | None) -> ServedModel:
    """The model, if a batch can be sent to it."""
    if not isinstance(model, ServedModel):
        raise InputError(
            "A batch needs a model on a server, with its settings, and this study has none that it "
            'can call. Use study.with_model("openai/<name>"), or an Endpoint, also after '
            "Study.open. To read a batch, give the model that wrote it."
        )
    return model


def write(runner: Runner, model: ServedModel, requests: Sequence[Request], path: Path) -> int:
    """Write and count the requests that have no stored reply, as far as caps and limits allow."""
    wanted = {model.key(request): request for request in requests}
    stored = runner.ledger.replies(list(wanted))
    obstacles = {key: model.obstacle(r) for key, r in wanted.items() if key not in stored}
    missing = [key for key, why in obstacles.items() if why is None]
    if len(missing) < len(obstacles):
        first = next(filter(None, obstacles.values()))
        message = (
            f"{path.name} leaves out {counted(len(obstacles) - len(missing), 'case')}. {first}"
        )
        warnings.warn(message, ProbeWarning, stacklevel=3)
    lines, size = [], 0
    for key in missing[: _affordable(runner, model, [wanted[k] for k in missing[:MAX_REQUESTS]])]:
        line = {"custom_id": key, "method": "POST", "url": "/v1/chat/completions"}
        encoded = f"{json.dumps(line | {'body': model.body(wanted[key])})}\n".encode()
        if (size := size + len(encoded)) > MAX_BYTES:
            break
        lines.append(encoded)
    with writing(path) as file:
        file.write_bytes(b"".join(lines))
    if len(lines) < len(missing):
        warnings.warn(
            f"{path.name} holds {len(lines):,} of the {len(missing):,} requests: a file takes "
            f"{MAX_REQUESTS:,} or {MAX_BYTES // 10**6} MB, and must fit the study's caps. Read its "
            "output with read_batch, and write_batch then gives the rest.",
            ProbeWarning,
            stacklevel=3,
        )
    return len(lines)


def _affordable(runner: Runner, model: ServedModel, requests: Sequence[Request]) -> int:
    """How many fit the caps. Nothing stays booked, since the file may never be sent."""
    if requests and runner.max_cost is not None and model.needs_ceiling:
        raise InputError(
            f"max_cost cannot be kept in a batch with no limit on the replies of {model.name}. "
            "Pass pw.Endpoint(..., max_tokens=...)."
        )
    if runner.max_calls is None and runner.max_cost is None:
        return len(requests)
    costs = [model.highest_cost(request, batch=True) for request in requests]
    tickets = runner.ledger.reserve(
        "model", model.name, costs, max_calls=runner.max_calls, max_cost=runner.max_cost
    )
    runner.ledger.release(tickets)
    return len(tickets)


def read(
    runner: Runner, model: ServedModel, requests: Sequence[Request], paths: Sequence[Path]
) -> tuple[Model, int]:
    """Store the replies in output files. They are paid for, so no cap turns them away.

    Returns a stand-in for the model that calls nothing, and how many of `requests` it takes to
    cover all that the files mention.
    """
    places: dict[str, int] = {}
    for place, request in enumerate(requests):
        places.setdefault(model.key(request), place)
    lines: list[_Line] = []
    unmatched = 0
    for row in (row for path in paths for row in _rows(path)):
        if (key := row["custom_id"]) in places:
            lines.append(_line(model, requests[places[key]], row))
        else:
            unmatched += 1
    _check_match(model, len(lines), unmatched)
    _record(runner.ledger, model, [line for line in lines if line.billed])
    errors = {line.key: line.answer.reply.error for line in lines if line.answer.reply.error}
    return _StoredOnly(model, errors), 1 + max(places[line.key] for line in lines)


class _Line(NamedTuple):
    """What one line of an output file says."""

    key: str
    answer: Answer
    billed: bool
    receipt: str
    """Tells this line from another answer to the same request."""


def _line(model: ServedModel, request: Request, row: Json) -> _Line:
    try:
        answer, billed = model.answer(request, _completion(row), batch=True), True
    except Setback as setback:
        answer = model.billed_failure(dig(row, "response", "body"), without_secrets(str(setback)))
        billed = bool(answer.reply.input_tokens or answer.reply.output_tokens)
    return _Line(row["custom_id"], answer, billed, digest("batch line", row))


def _record(ledger: Ledger, model: Model, lines: Sequence[_Line]) -> None:
    """Store the new replies, and add each line to the spending once.

    A line is paid for even if its reply is unusable, or its request has another reply by now.
    It then leaves an empty reply under its receipt, so that a second reading skips it.
    """
    stored = ledger.replies([key for line in lines for key in (line.key, line.receipt)])
    new = []
    for key, answer, _, receipt in lines:
        reply = answer.reply
        if receipt in stored or stored.get(key) == reply:
            continue
        if reply.error is not None or key in stored:
            key = receipt
            reply = Reply(input_tokens=reply.input_tokens, output_tokens=reply.output_tokens)
        stored[key] = reply
        new.append((key, reply, answer.cost))
    costs = [cost for _, _, cost in new]
    tickets = ledger.reserve("model", model.name, costs, max_calls=None, max_cost=None)
    ledger.settle((ticket, *call) for ticket, call in zip(tickets, new, strict=True))


def _check_match(model: Model, known: int, unmatched: int) -> None:
    same = "The study needs the questions, model and settings that the batch was written with."
    if not known:
        raise InputError(f"No line answers a request of this study to {model.name}. {same}")
    if unmatched:
        message = f"{unmatched:,} lines answer no request of this study, and are left out. {same}"
        warnings.warn(message, ProbeWarning, stacklevel=4)


def _rows(path: Path) -> Iterator[Json]:
    with reading(str(path)):
        lines = documents.parse(read_text(path)[0], str(path))
    if len(lines) == 1 and isinstance(listed := next(iter(lines.values())), list):
        lines = dict(enumerate(listed, 1))
    for number, row in lines.items():
        if not isinstance(dig(row, "custom_id"), str) or not {"response", "error"} & row.keys():
            raise InputError(
                f"{path}, line {number} has no custom_id with a response or an error. Pass the "
                "batch's output file, and its error file if there is one."
            )
        if limits.too_deep(row):
            raise InputError(f"{path}, line {number}: {limits.TOO_DEEP}")
        yield row


def _completion(row: Json) -> Json:
    body = dig(row, "response", "body")
    if not row.get("error") and dig(row, "response", "status_code") in (200, "200", None):
        return body
    if OUT_OF_TOKENS.search(complaint := complaint_of(row.get("error") or body)):
        return CUT_OFF_COMPLETION
    raise Setback("rejected", f"Failed in the batch: {complaint}")


class _StoredOnly(Model):
    """Has the model's identity, so its replies replay, and answers all else with an error."""

    def __init__(self, model: ServedModel, errors: Mapping[str, str]) -> None:
        self.name, self.identity = model.name, model.identity
        self.system, self.template = model.system, model.template
        self._model, self._errors = model, errors

    @property
    def description(self) -> dict[str, Json]:
        return self._model.description

    def highest_cost(self, request: Request) -> float:
        return 0.0

    def send(self, requests: Sequence[Request], *, capped: bool) -> list[Answer]:
        error = self._errors.get(self.key(requests[0]), "The batch's output has no line for it.")
        raise Setback("rejected", error)
