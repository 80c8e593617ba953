"""Inspect's logs: `.eval` archives and `.json`."""

import copy
import json
import math
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import zstandard

from probewidgets.core.nested import dig
from probewidgets.core.wording import counted
from probewidgets.readers import chat, limits
from probewidgets.readers.logs.fields import asked, followed, row
from probewidgets.readers.scores import score_of
from probewidgets.readers.table import Options, Table

HEADERS = ("header.json", "_journal/start.json")
"""An unfinished log has only the second."""
_ZSTD = 93
_OVERFLOW = "model_length"
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}


def recognises(document: Any) -> bool:
    """Whether a JSON document is an Inspect log."""
    return bool(dig(document, "eval", "model") and dig(document, "eval", "task"))


def read_archive(archive: zipfile.ZipFile, source: str, options: Options) -> Table:
    """Samples are unpacked one at a time, since their transcripts can be large."""
    members = {member.filename: member for member in archive.infolist()}  # A retry's comes last.
    header = next(members[name] for name in HEADERS if name in members)
    samples = (
        _unpacked(archive, member)
        for name, member in members.items()
        if name.startswith("samples/") and name.endswith(".json")
    )
    return read(_unpacked(archive, header), samples, source, options)


def read(header: Any, samples: Iterable[Any], source: str, options: Options) -> Table:
    """A row per sample and epoch, scored by one scorer."""
    table = Table.of([], source, "sample")
    found = [(_row(header, sample, source), dict(_scores(sample))) for sample in samples]
    found.sort(key=lambda pair: (len(str(pair[0]["id"])), str(pair[0]["id"]), pair[0]["repeat"]))
    scorer = table.choose(
        "scorer", options.scorer, (name for _, scores in found for name in scores)
    )
    if (status := header.get("status", "started")) != "success":
        table.hazards.append(f"the run's status is {status!r}, so it may lack samples")
    _settle_questions([fields for fields, _ in found])
    rows = [_scored(fields, scores, scorer) for fields, scores in found]
    if overflows := sum("source_score" in fields for fields in rows):
        table.notes.append(
            f"left {counted(overflows, 'sample')} unscored that overflowed the model's context"
        )
    return table.with_rows(rows)


def _scored(fields: dict[str, Any], scores: dict[str, Any], scorer: str | None) -> dict[str, Any]:
    if fields.get("status") == "error":
        return fields
    if scorer is None:
        return _overflowed(fields) if fields.get("finish_reason") == _OVERFLOW else fields
    given: dict[str, Any] = scores.get(scorer, {})
    if (score := score_of(given.get("score"))) is not None and math.isnan(score):
        if fields.get("finish_reason") == _OVERFLOW:
            return _overflowed(fields)
        # Inspect leaves such a sample out of its metrics, so no other grader may fill it in.
        note = given.get("feedback") or "Inspect left this sample unscored."
        return fields | {"status": "unsure", "graded_by": "source", "feedback": note}
    if fields.get("finish_reason") == _OVERFLOW and not score:
        return _overflowed(fields) | {"source_score": score}
    return fields | given


def _overflowed(fields: dict[str, Any]) -> dict[str, Any]:
    """Inspect stores the service's refusal of too long a prompt as if the model had said it."""
    reason = f"The prompt did not fit the model's context. {fields['response'] or ''}".strip()
    return fields | {
        **dict.fromkeys(["response", "finish_reason"]),
        "trace": fields.get("trace", [])[:-1] or None,
        "status": "error",
        "feedback": reason,
    }


def _settle_questions(rows: list[dict[str, Any]]) -> None:
    """Give each id one question: the text that the solver sent, if every epoch sent the same."""
    sent: dict[str, set[str]] = defaultdict(set)
    for fields in rows:
        sent[str(fields["id"])] |= {fields.pop("_sent", None)} - {None}
    for fields in rows:
        if len(texts := sent[str(fields["id"])]) == 1:
            *earlier, own = chat.messages_in(fields["question"]) or [
                {"content": fields["question"]}
            ]
            if chat.content_of(own) not in texts:
                fields["sample_input"] = chat.content_of(own)
                parts = own["content"] if isinstance(own["content"], list) else []
                others = [part for part in parts if part.get("type") != "text"]
                turn = {"role": "user", "content": [*others, {"type": "text", "text": min(texts)}]}
                fields["question"] = [*earlier, turn]


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Any:
    """Never more than the member's stated size, which was checked against the limit."""
    if member.compress_type != _ZSTD:
        with archive.open(member) as stream:
            return json.loads(stream.read(member.file_size))
    # zipfile has no zstd before Python 3.14, and then reads only a member's first frame.
    packed = copy.copy(member)
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, member.compress_size
    del packed.CRC
    with archive.open(packed) as stream:
        reader = zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)
        data = reader.read(member.file_size)
    if zlib.crc32(data) != member.CRC:
        raise zipfile.BadZipFile(f"{member.filename} fails its checksum")
    return json.loads(data)


def _row(header: Any, sample: dict[str, Any], source: str) -> dict[str, Any]:
    attachments = sample.get("attachments") or dig(sample, "transcript", "content") or {}
    asks = (event for event in sample.get("events") or [] if event.get("event") == "model")
    held = [sample["input"], sample.get("messages") or [], dig(sample, "output", "choices", 0)]
    held = _with_attachments([*held, dig(next(asks, None), "tools")], attachments)
    what = f"the text of sample {sample['id']!r}"
    limits.require_size(source, what, limits.characters(held), limits.MAX_TRANSCRIPT_CHARACTERS)
    prompt, turns, choice, tools = held
    prompt, sent, trace = _split_turns(asked(prompt), turns)
    message, ending = dig(choice, "message"), dig(choice, "stop_reason")
    parts = dig(message, "content")
    thoughts = [
        part.get("summary") if part.get("redacted") else part.get("reasoning")
        for part in (parts if isinstance(parts, list) else [])
        if part.get("type") == "reasoning"
    ]
    error = dig(sample, "error", "message") or dig(sample, "output", "error")
    return row(
        sample.get("metadata"),
        id=sample["id"],
        repeat=int(sample.get("epoch", 1)) - 1,
        question=prompt,
        # For multiple choice, `load` lists the options itself, in the order that the target has.
        _sent=None if sample.get("choices") else sent,
        trace=followed(trace),
        tools=tools or None,
        choices=sample.get("choices"),
        reference=sample.get("target"),
        model=dig(header, "eval", "model"),
        task=dig(header, "eval", "task"),
        response=chat.content_of(message) if message and not error else None,
        reasoning="\n".join(filter(None, thoughts)) or None,
        finish_reason=ending,
        status="error" if error else "refused" if ending == "content_filter" else None,
        feedback=error,
    )


def _split_turns(prompt: Any, turns: list[Any]) -> tuple[Any, str | None, list[Any]]:
    """The sample's question after the solver's earlier turns, its text as sent, and the trace."""
    own = chat.messages_in(prompt) or [{"role": "user", "content": prompt}]
    replies = [at for at, turn in enumerate(turns) if turn.get("role") == "assistant"]
    # Older logs do not say which turns the model wrote, and which came with the input.
    generated = [at for at in replies if turns[at].get("source") == "generate"]
    generated = generated or replies[sum(turn["role"] == "assistant" for turn in own) :]
    start = next(iter(generated), len(turns))
    users = [at for at in range(start) if turns[at].get("role") == "user"]
    if not users or own[-1]["role"] != "user":
        return prompt, None, turns[start:]
    whole = [*turns[: users[-1]], own[-1]]
    return whole if users[-1] else prompt, chat.content_of(turns[users[-1]]), turns[start:]


def _with_attachments(value: Any, attachments: dict[str, str]) -> Any:
    """The value with each attachment in place of its address."""
    if isinstance(value, dict):
        return {name: _with_attachments(v, attachments) for name, v in value.items()}
    if isinstance(value, list):
        return [_with_attachments(inner, attachments) for inner in value]
    if isinstance(value, str) and value.startswith(("attachment://", "tc://")):
        return attachments.get(value.partition("://")[2], value)
    return value


def _scores(sample: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each scorer's fields. One whose value is a dict or a list counts as several."""
    response = dig(sample, "output", "completion") or dig(
        sample, "output", "choices", 0, "message", "content"
    )
    scores = sample.get("scores") or ({"score": sample["score"]} if sample.get("score") else {})
    for name, score in scores.items():
        value, answer, explanation = (score.get(key) for key in ("value", "answer", "explanation"))
        # Several scorers give the whole response as their answer or their explanation.
        fields = {
            "extracted": answer if answer and answer != response else None,
            "feedback": explanation if explanation and explanation != response else None,
        }
        if str(explanation).startswith("Grade not found in model output"):
            # Older versions store an unreadable judge as incorrect, which blames the model.
            yield name, fields
            continue
        parts = dict(enumerate(value)) if isinstance(value, list) else value
        named = (
            {f"{name}/{k}": v for k, v in parts.items()}
            if isinstance(parts, dict)
            else {name: value}
        )
        for label, part in named.items():
            unanswered = {"status": "unanswered"} if part == "N" else {}
            yield label, fields | {"score": _GRADES.get(str(part), part)} | unanswered
