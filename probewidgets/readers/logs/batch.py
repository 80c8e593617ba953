"""OpenAI Batch: requests and replies in separate files, joined on `custom_id`."""

from collections.abc import Sequence
from typing import Any

from probewidgets.core.nested import dig
from probewidgets.errors import InputError
from probewidgets.readers import chat
from probewidgets.readers.logs.fields import asked, followed, row
from probewidgets.readers.table import Table
from probewidgets.readers.values import text_of

_OK = "200"


def is_request(record: Any) -> bool:
    """Whether a record is a line of an input file."""
    return (
        isinstance(record, dict) and "custom_id" in record and isinstance(record.get("body"), dict)
    )


def is_reply(record: Any) -> bool:
    """Whether a record is a line of an output file, or of an error file."""
    if not isinstance(record, dict) or "custom_id" not in record:
        return False
    response = record.get("response")
    return isinstance(response, dict) or (
        response is None and isinstance(record.get("error"), dict)
    )


def read(lines: Sequence[dict[str, Any]], source: str) -> Table:
    """A row per request. One with no reply is an `error`, unless there are no replies at all."""
    requests = [line for line in lines if is_request(line)]
    # A retry's success stands over an earlier failure.
    ordered = sorted((line for line in lines if is_reply(line)), key=lambda line: not _error(line))
    replies = {text_of(line["custom_id"]): line for line in ordered}
    known = {text_of(request["custom_id"]): request["body"] for request in requests}
    if len(known) < len(requests):
        raise InputError(f"{source}: requests share a custom_id. Give each batch its own folder.")
    for stray in sorted(replies.keys() - known):
        raise InputError(
            f"{source}: the reply {stray!r} has no request, and so no question. Put the batch's "
            "input and output files in one folder, and load the folder."
        )
    rows = [
        row(
            id=id,
            question=_question(body),
            tools=body.get("tools") or body.get("functions"),
            **(_answer(body, replies.get(id)) if replies else {}),
        )
        for id, body in known.items()
    ]
    return Table.of(rows, source, "request")


def _question(body: dict[str, Any]) -> Any:
    prompt = asked(body.get("messages") or body.get("input") or body.get("prompt"))
    if not (system := body.get("instructions")):
        return prompt
    turns = chat.messages_in(prompt) or [{"role": "user", "content": prompt}]
    return [{"role": "system", "content": system}, *turns]


def _error(reply: dict[str, Any] | None) -> str | None:
    if reply is None:
        return "The batch has no reply to this request."
    error = reply.get("error") or dig(reply, "response", "body", "error")
    status = text_of(dig(reply, "response", "status_code") or _OK)
    if error or status != _OK:
        return text_of(dig(error, "message") or error or f"The server answered {status}.")
    return None


def _answer(request: dict[str, Any], reply: dict[str, Any] | None) -> dict[str, Any]:
    body = dig(reply, "response", "body")
    # The request's name, not the reply's dated one, so that failed requests have the same.
    model = request.get("model") or dig(body, "model")
    if error := _error(reply):
        return {"model": model, "status": "error", "feedback": error}
    items = [i for i in dig(body, "output") or [] if i.get("type") in ("message", "function_call")]
    outputs = [item for item in items if item["type"] == "message"]
    message = (
        dig(body, "choices", 0, "message")
        or dig(outputs, -1)
        or {"content": dig(body, "choices", 0, "text")}
    )
    refusal = message.get("refusal") or dig(message, "content", 0, "refusal")
    ending = dig(body, "choices", 0, "finish_reason") or dig(body, "incomplete_details", "reason")
    if not (ending or dig(body, "choices", 0) or dig(body, "output")):
        return {"model": model, "status": "error", "feedback": "The reply holds no completion."}
    return {
        "model": model,
        "response": chat.content_of(message) or refusal or "",
        "trace": followed([{"role": "assistant"} | turn for turn in items or [message]]),
        "reasoning": message.get("reasoning_content") or message.get("reasoning"),
        "status": "refused" if refusal or ending == "content_filter" else None,
        "finish_reason": ending,
    }
