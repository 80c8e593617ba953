"""What a user's function may return, read as a reply.

Other libraries' objects are recognised by their fields, so none of those libraries is imported.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from numbers import Number

import numpy as np

from probewidgets.core.codec import decode_message
from probewidgets.core.messages import Message, last_answer, question_index
from probewidgets.core.nested import dig
from probewidgets.core.records import Json, Reply, Request
from probewidgets.models import completions
from probewidgets.models.complaints import complaint_of
from probewidgets.models.model import Setback, storable, without_secrets

_ANSWER_KEYS = ("response", "answer", "result")
_PASSAGE_KEYS = (
    "contexts",
    "context",
    "passages",
    "retrieved_contexts",
    "retrieval_context",
    "source_documents",
)
_ROLES = ("system", "developer", "user", "assistant", "tool")
_LANGCHAIN_ROLES = {
    "ai": "assistant",
    "AIMessageChunk": "assistant",
    "human": "user",
    "system": "system",
    "tool": "tool",
}
_SHAPES = (
    {"choices"},
    {"message", "finish_reason"},
    {"content", "role"},
    {"content", "type"},
    {"page_content"},
)
"""The fields of a completion, a choice, a message and a document, in objects without pydantic."""
_FINISH_KEYS = ("finish_reason", "stop_reason", "stopReason", "done_reason")
_ERROR_ENVELOPE = ("error", "message", "type", "code", "status", "status_code", "request_id", "id")
_FAILED_CALL = re.compile(
    r"\b[45]\d\d\b|time[ds]?[ _-]?out|rate.?limit|quota|overload|unavailable|connection|failed"
    r"|server|api.?key|unauthori[sz]ed",
    re.IGNORECASE,
)


def reply_of(value: object, request: Request) -> Reply:
    """The reply that a returned value stands for. One that is no answer is an error."""
    try:
        return storable(_read(_plain(value), request))
    except Setback as setback:
        return Reply(error=without_secrets(str(setback)))


def _read(value: Json, request: Request) -> Reply:
    if isinstance(value, Number) and value != value:
        return Reply(error="The function returned NaN. Return the answer as text.")
    if isinstance(value, str | Number | date | np.bool_):
        return Reply(str(value))
    if not isinstance(value, dict | list):
        # Its `repr` would be graded as a wrong answer.
        what = "None" if value is None else f"a {type(value).__name__}"
        return Reply(error=f"The function returned {what}. Return the answer as text.")
    if _is_error(value):
        return Reply(
            error=without_secrets(f"The function returned an error: {complaint_of(value)}")
        )
    if completion := _completion(value):
        return completions.reply_of(completion)
    # A helper's dict is the JSON that was asked for, whatever its keys.
    if request.schema is None and (reply := _application_reply(value, request)):
        return reply
    return Reply(json.dumps(value, ensure_ascii=False, default=str))


def _plain(value: object) -> Json:
    """Pydantic objects and objects that hold a message, as dicts."""
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if callable(dump := getattr(value, "model_dump", None)):
        fields = _plain(dump())
        return dump(mode="json") if _holds_objects(fields) else fields
    fields = getattr(value, "__dict__", {})
    known = any(fields.keys() >= shape for shape in _SHAPES)
    return _plain(dict(fields)) if known else value


def _holds_objects(value: Json) -> bool:
    """Whether it has such values as enums, dates or sets, which pydantic knows how to spell."""
    if isinstance(value, dict | list):
        return any(map(_holds_objects, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, str | int | float | None)


def _is_error(value: Json) -> bool:
    """Whether it is a service's error body. `{"error": "KeyError"}` may well be an answer."""
    error = dig(value, "error")
    if not error or any(item for key, item in value.items() if key not in _ERROR_ENVELOPE):
        return False
    return isinstance(error, dict) or (isinstance(error, str) and bool(_FAILED_CALL.search(error)))


def _completion(value: Json) -> Json | None:
    """A chat completion, or one assistant message of any library in the form of one."""
    if isinstance(dig(value, "choices", 0), dict) and (
        "message" in value["choices"][0] or "finish_reason" in value["choices"][0]
    ):
        return value
    if dig(value, "object") == "response" and isinstance(value.get("output"), list):
        return _from_responses_api(value)
    message = _message(value) or _message(dig(value, "message"))  # The second is Ollama's.
    if message is None or message["role"] != "assistant":
        return None
    facts = {**value, **(value.get("response_metadata") or {})}
    finish = next((facts[key] for key in _FINISH_KEYS if facts.get(key)), "stop")
    return _wrapped(message, finish, value.get("usage_metadata") or value.get("usage"))


def _wrapped(message: Json, finish: Json, usage: Json) -> Json:
    counts = {
        "prompt_tokens": dig(usage, "input_tokens"),
        "completion_tokens": dig(usage, "output_tokens"),
    }
    return {"choices": [{"message": message, "finish_reason": finish}], "usage": counts}


def _from_responses_api(value: Json) -> Json:
    items = value["output"]
    parts = [part for item in items if dig(item, "type") == "message" for part in item["content"]]
    calls = [_call(item) for item in items if dig(item, "type") == "function_call"]
    finish = dig(value, "incomplete_details", "reason") or value.get("status") or "stop"
    return _wrapped({"content": parts, "tool_calls": calls}, finish, value.get("usage"))


def _message(value: Json) -> Json | None:
    """A message of OpenAI, LiteLLM, Anthropic or LangChain, in OpenAI's format."""
    if not isinstance(value, dict) or not {"content", "tool_calls"} & value.keys():
        return None
    role = value.get("role") or _LANGCHAIN_ROLES.get(str(value.get("type")))
    if role not in _ROLES:
        return None
    content = value.get("content")
    calls = [*(value.get("tool_calls") or ()), *(value.get("invalid_tool_calls") or ())]
    if not calls and isinstance(content, list):
        calls = [part for part in content if dig(part, "type") == "tool_use"]
    further = value.get("additional_kwargs") or {}
    return {**further, **value, "role": role, "tool_calls": [_call(call) for call in calls]}


def _call(call: Json) -> Json:
    if isinstance(dig(call, "function"), dict):
        return call
    arguments = dig(call, "args") or dig(call, "arguments") or dig(call, "input")
    function = {"name": dig(call, "name"), "arguments": arguments}
    return {"id": dig(call, "call_id") or dig(call, "id"), "function": function}


def _application_reply(value: Json, request: Request) -> Reply | None:
    """A trace, or an answer with the trace or the passages behind it."""
    if isinstance(value, list):
        return _traced(value, request)
    reply = _traced(value.get("trace") or value.get("messages"), request)
    passages = next((value[k] for k in _PASSAGE_KEYS if isinstance(value.get(k), list)), None)
    answer_key = next((key for key in _ANSWER_KEYS if key in value), None)
    if answer_key is not None and (reply is not None or passages is not None):
        answer, trace = _read(value[answer_key], request), reply.trace if reply else ()
        if trace and answer.text and answer.text != last_answer(trace):
            trace = (*trace, Message("assistant", answer.text))
        reply = replace(answer, trace=trace or answer.trace)
    if reply is None or passages is None:
        return reply
    return replace(reply, passages=tuple(map(_passage, passages)))


def _traced(value: Json, request: Request) -> Reply | None:
    turns = [_message(item) for item in value] if isinstance(value, list) else []
    if not turns or None in turns:
        return None
    trace = _after_the_input([_turn(turn) for turn in turns], request.messages)
    if not any(turn.role == "assistant" for turn in trace):
        return Reply(error="The function returned messages, but none of them is a new answer.")
    # The last message says whether the answer was cut off or refused.
    ending = _completion(value[-1])
    reply = completions.reply_of(ending) if ending else Reply()
    if len(trace) == 1 and ending:
        return reply
    if ending:
        trace[-1] = replace(trace[-1], content=reply.text)
    return replace(reply, text=last_answer(trace), trace=tuple(trace))


def _turn(turn: Json) -> Message:
    """Images stay. Other parts of a turn, such as thinking, are no part of what was said."""
    content = turn.get("content")
    parts = content if isinstance(content, list) else []
    images = [part for part in parts if isinstance(dig(part, "image_url"), dict)]
    text = completions.text_of(content)
    if not text and turn["role"] == "tool" and parts and not images:
        text = json.dumps(parts, ensure_ascii=False, default=str)
    return decode_message({**turn, "content": [{"type": "text", "text": text}, *images]})


def _after_the_input(turns: list[Message], sent: Sequence[Message]) -> list[Message]:
    """Agents often return the whole conversation, perhaps behind a system turn of their own."""
    question = sent[question_index(sent)].text
    repeats = sum(turn.role == "user" and turn.text == question for turn in sent)
    asked = [at for at, turn in enumerate(turns) if turn.role == "user" and turn.text == question]
    if asked:
        start = asked[:repeats][-1] + 1
        for given in sent[question_index(sent) + 1 :]:
            start += start < len(turns) and turns[start].text == given.text
        return turns[start:]
    return turns


def _passage(item: Json) -> str:
    text = dig(item, "page_content") or dig(item, "text") or dig(item, "content") or item
    return text if isinstance(text, str) else json.dumps(text, ensure_ascii=False, default=str)
