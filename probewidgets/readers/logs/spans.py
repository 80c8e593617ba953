"""Traces of an application, in OpenInference's or OpenTelemetry's conventions for generative AI.

A trace is one attempt. Its root span has the user's question and the answer, its model spans have
the conversation, and others have the tools' results and the retrieved passages.
"""

from collections import defaultdict
from typing import Any

from probewidgets.core.nested import dig
from probewidgets.core.wording import counted
from probewidgets.readers import calls, chat, roles
from probewidgets.readers.logs.fields import asked, followed, row
from probewidgets.readers.logs.span_records import Span, nested, spans_in
from probewidgets.readers.table import NotATable, Table
from probewidgets.readers.values import first_of, spelled, text_of

Turns = list[dict[str, Any]]


def read(table: Table) -> None:
    """Give the table a row for each trace that holds a question."""
    traces: dict[str, list[Span]] = defaultdict(list)
    for span in sorted(spans_in(table), key=lambda span: span.start):
        traces[span.trace_id].append(span)
    rows = [fields for fields in map(_row, traces.values()) if fields["question"]]
    if not rows:
        raise NotATable(
            f"{table.source}: its spans hold no messages. Have the instrumentation record them; "
            "OpenTelemetry's does with OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT set."
        )
    table.notes.append(f"read {counted(len(rows), 'trace')} of spans, each as one attempt")
    if silent := len(traces) - len(rows):
        table.notes.append(f"left out {counted(silent, 'trace')} with no question")
    table.frame, table.unit = Table.of(rows, table.source).frame, "trace"


def _row(spans: list[Span]) -> dict[str, Any]:
    ids = {span.id for span in spans}
    root = next((span for span in spans if span.parent not in ids), spans[0])
    asks = [(span, given) for span in spans if (given := _given(span))]
    asks = [pair for pair in asks if pair[0] is not root] or asks
    last, whole = asks[-1] if asks else (root, [])
    # An agent's loop asks again and again, each time with all the turns so far.
    given = next((turns for _, turns in asks if turns == whole[: len(turns)]), [])
    trace = _with_tools([*whole[len(given) :], *_said(last)], spans)
    passages = _passages(spans)
    question = _plain(root.get("input.value")) if last is not root or not asks else None
    question = question or next(filter(None, map(_query, spans)), None)
    response = _plain(root.get("output.value")) if last is not root or not asks else None
    said = [chat.content_of(turn) for turn in trace if chat.role_of(turn) == "assistant"]
    if response and said[-1:] != [response]:
        trace.append({"role": "assistant", "content": response})
    error = (root.error or last.error) if not (response or any(said[-1:])) else None
    return row(
        question=_input(given, question, passages or [], is_own=bool(root.get("input.value"))),
        model=last.get("llm.model_name", "gen_ai.request.model", "gen_ai.response.model"),
        response=response or next(filter(None, reversed(said)), None),
        trace=followed(trace),
        contexts=passages,
        tools=_tools(last),
        status="error" if error else None,
        feedback=error,
        finish_reason=last.get("llm.finish_reason")
        or dig(spelled(last.get("gen_ai.response.finish_reasons")), 0),
        trace_id=root.trace_id,
    )


def _input(given: Turns, question: str | None, passages: list[str], *, is_own: bool) -> Any:
    """What the application was asked: not its prompt, into which it wrote what it retrieved."""

    def quotes(turn: dict[str, Any]) -> bool:
        return any(passage in chat.content_of(turn) for passage in passages)

    users = [at for at, turn in enumerate(given) if chat.role_of(turn) == "user"]
    if not users:
        return question or given
    earlier = [turn for turn in given[: users[-1]] if not quotes(turn)]
    own = given[users[-1]]
    if question and question != chat.content_of(own) and (is_own or quotes(own)):
        return [*earlier, {"role": "user", "content": question}]
    return asked([*earlier, *given[users[-1] :]])


def _plain(value: Any) -> str | None:
    """A span's input or output, if it is a text or a record with one."""
    if isinstance(record := spelled(value), dict):
        texts = {name: text for name, text in record.items() if isinstance(text, str)}
        known = (t for n, t in texts.items() if n in ("answer", "output", "response", "result"))
        asks = (t for n, t in texts.items() if roles.is_question(n) or len(record) == 1)
        return next(known, None) or next(asks, None)
    return None if value is None or isinstance(record, list) else text_of(value)


def _query(span: Span) -> str | None:
    has_documents = span.get("retrieval.documents") is not None
    return _plain(span.get("gen_ai.retrieval.query.text", *["input.value"] * has_documents))


def _given(span: Span) -> Turns:
    system = spelled(span.get("gen_ai.system_instructions"))
    turns = _turns(span, "llm.input_messages", "gen_ai.input.messages", "gen_ai.prompt")
    return [{"role": "system", "content": system}, *turns] if system and turns else turns


def _said(span: Span) -> Turns:
    """The first of the model's choices."""
    return _turns(span, "llm.output_messages", "gen_ai.output.messages", "gen_ai.completion")[:1]


def _turns(span: Span, openinference: str, *others: str) -> Turns:
    if listed := _records(span, openinference):
        return [_openinference_turn(item["message"]) for item in listed]
    return chat.messages_in(span.get(*others)) or []


def _records(span: Span, name: str) -> list[Any]:
    listed = nested(spelled(span.get(name)))
    return listed if isinstance(listed, list) else []


def _openinference_turn(message: dict[str, Any]) -> dict[str, Any]:
    parts = [item["message_content"] for item in message.get("contents") or []]
    made = [item["tool_call"] for item in message.get("tool_calls") or []]
    if name := message.get("function_call_name"):
        made.append({"name": name, "arguments": message.get("function_call_arguments_json")})
    content = parts or message.get("content")
    return {"role": "assistant"} | message | {"content": content, "tool_calls": made}


def _with_tools(trace: Turns, spans: list[Span]) -> Turns:
    """Where the messages lack the tools' calls or results, the tools' own spans have them."""
    runs = [run for run in map(_tool_run, spans) if run]
    if not runs or any(map(chat.holds_results, trace)):
        return trace
    if trace and chat.calls_tools(trace[-1]):
        return [*trace, *(turn for turn in calls.as_turns(runs) if turn["role"] == "tool")]
    return [*calls.as_turns(runs), *trace]


def _tool_run(span: Span) -> dict[str, Any] | None:
    kind = span.get("openinference.span.kind") or span.fields.get("span_kind")
    name = span.get("gen_ai.tool.name", "tool.name") or (kind == "TOOL" and span.fields.get("name"))
    if not name or _given(span):
        return None
    arguments = span.get("gen_ai.tool.call.arguments", "input.value")
    return {
        "id": span.get("gen_ai.tool.call.id", "tool.id"),
        "name": name,
        "arguments": arguments
        if isinstance(spelled(arguments or {}), dict)
        else {"input": arguments},
        "output": span.get("gen_ai.tool.call.result", "output.value") or span.error,
    }


def _passages(spans: list[Span]) -> list[str] | None:
    """What a reranker kept, or else all that was retrieved."""
    for name in ("reranker.output_documents", "retrieval.documents", "gen_ai.retrieval.documents"):
        documents = (dig(d, "document") or d for span in spans for d in _records(span, name))
        texts = (first_of(d, "content", "text") if isinstance(d, dict) else d for d in documents)
        if found := [text_of(text) for text in texts if text]:
            return list(dict.fromkeys(found))
    return None


def _tools(span: Span) -> list[Any] | None:
    listed = [dig(item, "tool", "json_schema") for item in _records(span, "llm.tools")]
    return list(filter(None, listed)) or spelled(span.get("gen_ai.tool.definitions")) or None
