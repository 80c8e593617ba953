"""Spans in any layout: OTLP JSON, the OpenTelemetry SDK's JSON, and Phoenix's frames and JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from probewidgets.core.frames import rows_of
from probewidgets.core.nested import dig
from probewidgets.readers.table import Table
from probewidgets.readers.values import first_of, spelled, text_of, unpacked

_OTLP = ("resourceSpans", "resource_spans")
_TRACE_IDS = ("context.trace_id", "trace_id", "traceId")


@dataclass(frozen=True)
class Span:
    """One step of an application's run. Its fields and attributes have dotted names."""

    fields: dict[str, Any]

    @property
    def trace_id(self) -> str:
        return str(first_of(self.fields, *_TRACE_IDS))

    @property
    def id(self) -> Any:
        return first_of(self.fields, "context.span_id", "span_id", "spanId")

    @property
    def parent(self) -> Any:
        return first_of(self.fields, "parent_id", "parent_span_id", "parentSpanId")

    @property
    def start(self) -> str:
        """A text that sorts by time."""
        time = first_of(self.fields, "start_time", "startTimeUnixNano", "start_time_unix_nano")
        return str(time).zfill(24) if str(time).isdigit() else str(time)

    @property
    def error(self) -> str | None:
        code = first_of(self.fields, "status_code", "status.status_code", "status.code")
        if str(code) not in ("2", "ERROR", "STATUS_CODE_ERROR"):
            return None
        said = first_of(self.fields, "status_message", "status.description", "status.message")
        return text_of(said or "The span ended in an error.")

    def get(self, *names: str) -> Any:
        """The first of these attributes, put together from its parts if it was flattened."""
        for name in (f"attributes.{name}" for name in names):
            if (value := self.fields.get(name)) is not None:
                return value
            start = f"{name}."
            if parts := {k[len(start) :]: v for k, v in self.fields.items() if k.startswith(start)}:
                return nested(parts)
        return None


def recognises(table: Table) -> bool:
    """Whether a table's rows are spans, or OTLP's bundles of them."""
    names = set(map(str, table.frame.columns))
    has_attributes = any(name.partition(".")[0] == "attributes" for name in names)
    has_ids = not names.isdisjoint((*_TRACE_IDS, "context"))
    is_step = not names.isdisjoint(("context.span_id", "span_id", "spanId", "start_time"))
    return not names.isdisjoint(_OTLP) or (has_attributes and has_ids and is_step)


def spans_in(table: Table) -> Iterator[Span]:
    for record in map(unpacked, rows_of(table.frame)):
        if (bundles := first_of(record, *_OTLP)) is None:
            yield Span(dict(_flat({k: _opened(k, v) for k, v in record.items()})))
            continue
        for bundle in bundles if isinstance(bundles, list) else [bundles]:
            for scope in first_of(bundle, "scopeSpans", "scope_spans") or []:
                for span in scope.get("spans") or []:
                    yield Span(dict(_flat(span | {"attributes": _pairs(span.get("attributes"))})))


def nested(value: Any) -> Any:
    """`{"0.message.role": "user"}` as `[{"message": {"role": "user"}}]`."""
    if isinstance(value, list):
        return [nested(item) for item in value]
    if not isinstance(value, dict):
        return value
    groups: dict[str, Any] = {}
    for name, inner in value.items():
        head, dot, rest = name.partition(".")
        if dot and isinstance(groups.setdefault(head, {}), dict):
            groups[head][rest] = inner
        elif not dot:
            groups[head] = dict(inner) if isinstance(inner, dict) else inner
    if groups and all(map(str.isdecimal, groups)):
        return [nested(groups[at]) for at in sorted(groups, key=int)]
    return {name: nested(inner) for name, inner in groups.items()}


def _opened(name: str, value: Any) -> Any:
    """In a CSV, a group of attributes is text."""
    if name == "attributes" and isinstance(value := spelled(value), list):
        return _pairs(value)
    return spelled(value) if name in ("context", "status", "attributes.gen_ai") else value


def _flat(record: dict[str, Any], start: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict) and value:
            yield from _flat(value, f"{start}{name}.")
        elif value is not None and value != "":
            yield start + name, value


def _pairs(pairs: list[Any] | None) -> dict[str, Any]:
    """OTLP lists attributes as keys and typed values."""
    return {pair["key"]: _untyped(pair.get("value") or {}) for pair in pairs or []}


def _untyped(typed: dict[str, Any]) -> Any:
    kind, value = next(iter(typed.items()), ("", None))
    if kind.startswith("array"):
        return [_untyped(item) for item in dig(value, "values") or []]
    if kind.startswith("kvlist"):
        return _pairs(dig(value, "values"))
    return int(str(value)) if kind.startswith("int") else value
