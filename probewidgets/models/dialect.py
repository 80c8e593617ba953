"""The request bodies that one server accepts, learnt from what it refuses."""

import re
import threading

from probewidgets.core.codec import decode_messages, encode_messages
from probewidgets.core.messages import Message
from probewidgets.core.records import Json
from probewidgets.models.complaints import TOO_LONG
from probewidgets.models.model import Setback

CEILING = 8192
"""The limit on a reply's tokens under a cost cap, where the user set none."""
_LOWEST_CEILING = 1024
_LIMITS = ("max_tokens", "max_completion_tokens")
_NAMED = re.compile(
    r"\b(max_tokens|max_completion_tokens|temperature|top_p|seed|stop|system|encoding_format)\b",
    re.IGNORECASE,
)
_ABOUT_FORMAT = re.compile(
    r"response.format|output.format|schema|json.(object|mode)|structured.output", re.IGNORECASE
)
_FORMATS = {
    "schema": "",
    "strict schema": "the schema is sent as strict",
    "JSON mode": "the schema is not enforced",
    "prompt": "JSON mode is not used",
}
"""Ways to ask for JSON, the strongest first, each with the words for having fallen back to it."""
_LIMITS_ON_VALUES = re.compile(r"(exclusiveM|m)(in|ax)(imum|Length|Items)|multipleOf|default")
_REFUSED = re.compile(
    r"support|unknown|unrecogni[sz]ed|unexpected|not (permitted|allowed|enabled|available)"
    r"|unavailable|deprecated|invalid (schema|param)|cannot both",
    re.IGNORECASE,
)
_BAD_VALUE = re.compile(r"invalid value|must be|should be|\brange\b", re.IGNORECASE)


class Dialect:
    """Remembers each refusal, so that it costs one round trip and not one for every request."""

    def __init__(self, limit_name: str = "max_tokens") -> None:
        self.ceiling = CEILING
        self.changes: list[str] = []
        """What was adapted, in words."""
        self._limit_name = limit_name
        self._renamed = False
        self._format = "schema"
        self._dropped: set[str] = set()
        self._lock = threading.Lock()

    def spell(self, wanted: Json, *, ceiling: bool = False) -> Json:
        """The body to send for the one we would like to send. With `ceiling`, it has a limit."""
        body = {name: value for name, value in wanted.items() if name not in self._dropped}
        if limit := body.pop("max_tokens", self.ceiling if ceiling else None):
            body[self._limit_name] = limit
        if (asked := body.pop("response_format", None)) and self._format != "prompt":
            body["response_format"] = _in_format(asked, self._format)
        if "system" in self._dropped:
            body["messages"] = _without_system(body["messages"])
        return body

    def adapt(self, wanted: Json, sent: Json, complaint: str, *, ceiling: bool) -> Setback | None:
        """Learn from the refusal of a body. None if it is not about anything that can change."""
        with self._lock:
            if sent != self.spell(wanted, ceiling=ceiling):
                return Setback("adapted", "")  # Another request met this refusal first.
            names = [name.lower() for name in _NAMED.findall(complaint)]
            bad_value = _BAD_VALUE.search(complaint)
            # A limit of the wrong size is not renamed: the server may ignore the other name.
            bad_limit = bad_value and not set(_LIMITS).isdisjoint(names)
            if bad_limit or TOO_LONG.search(complaint):
                ours = ceiling and "max_tokens" not in wanted
                meant = bad_limit or str(self.ceiling) in complaint
                if not (ours and meant) or self.ceiling <= _LOWEST_CEILING:
                    return None
                self.ceiling //= 2
                return self._note(f"replies are limited to {self.ceiling} tokens")
            # Any complaint about the format weakens it. That is safe: every reply is validated.
            if "response_format" in sent and _ABOUT_FORMAT.search(complaint):
                return self._weaken_format(sent["response_format"], complaint)
            if not (bad_value or _REFUSED.search(complaint)):
                return None
            return next(
                filter(None, (self._adapt_parameter(name, sent, complaint) for name in names)), None
            )

    def _adapt_parameter(self, name: str, sent: Json, complaint: str) -> Setback | None:
        if name in _LIMITS:
            if name not in sent or self._renamed:
                return None
            self._renamed, self._limit_name = True, _LIMITS[name == _LIMITS[0]]
            return self._note(f"{name} is sent as {self._limit_name}")
        if name == "system":
            if not any(turn["role"] == "system" for turn in sent.get("messages", ())):
                return None
            self._dropped.add(name)
            return self._note("the system prompt is sent in the first user turn", complaint)
        if name not in sent:
            return None
        self._dropped.add(name)
        return self._note(f"{name} is not sent", None if name == "encoding_format" else complaint)

    def _weaken_format(self, sent: Json, complaint: str) -> Setback:
        if "json_schema" not in sent:
            self._format = "prompt"
        elif self._format == "schema" and "strict" in complaint:
            self._format = "strict schema"
        else:
            self._format = "JSON mode"
        return self._note(_FORMATS[self._format])

    def _note(self, change: str, complaint: str | None = None) -> Setback:
        """Record a change. If it can alter the answers, the setback's text warns the user."""
        self.changes.append(change)
        return Setback(
            "adapted", f"{change}, as the server refused it ({complaint})" if complaint else ""
        )


def _in_format(asked: Json, form: str) -> Json:
    if form == "schema" or "json_schema" not in asked:
        return asked
    if form == "JSON mode":
        return {"type": "json_object"}
    named = asked["json_schema"]
    return asked | {"json_schema": named | {"strict": True, "schema": _strict(named.get("schema"))}}


def _strict(schema: Json) -> Json:
    """As strict mode takes it: every field required, no further ones, and no limits on values."""
    if isinstance(schema, list):
        return list(map(_strict, schema))
    if not isinstance(schema, dict):
        return schema
    strict = {k: _strict(v) for k, v in schema.items() if not _LIMITS_ON_VALUES.fullmatch(k)}
    if fields := schema.get("properties"):
        fields = {name: _strict(field) for name, field in fields.items()}
        strict |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    return strict


def _without_system(messages: Json) -> Json:
    turns = decode_messages(messages)
    prompts = [turn.text for turn in turns if turn.role == "system"]
    first, *rest = [turn for turn in turns if turn.role != "system"] or [Message("user")]
    return encode_messages([first.with_text("\n\n".join([*prompts, first.text])), *rest])
