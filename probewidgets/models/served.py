"""Models on an OpenAI-compatible server."""

import json
from collections.abc import Sequence
from dataclasses import replace

from probewidgets.core.messages import calls_in
from probewidgets.core.nested import dig
from probewidgets.core.records import Json, Reply, Request, digest
from probewidgets.models import completions, prices
from probewidgets.models.client import Route
from probewidgets.models.complaints import OUT_OF_TOKENS
from probewidgets.models.connection import Connection
from probewidgets.models.dialect import Dialect
from probewidgets.models.endpoint import (
    PROVIDERS,
    Endpoint,
    is_openai,
    provider_of,
    sampling_of,
    served_name,
    settings_of,
)
from probewidgets.models.model import Answer, Model, Setback
from probewidgets.models.overflow import dropped_prompt
from probewidgets.models.prompting import chat_of


class OnServer(Model):
    """What chat and embedding models on a server share."""

    price_hint = prices.HINT

    def __init__(self, endpoint: Endpoint, name: str | None = None) -> None:
        self._endpoint = endpoint
        self.connection = Connection(endpoint)
        self._prices = prices.Prices(endpoint)
        # OpenAI has retired the older name, which other servers need, as some ignore the newer.
        at_openai = all(map(is_openai, self.connection.addresses))
        self._dialect = Dialect("max_completion_tokens" if at_openai else "max_tokens")
        self.name = name or endpoint.name
        settings = digest(settings_of(endpoint), dict(endpoint.extra))
        # Only the first address counts, so that replicas can come and go without losing replies.
        self.identity = f"{served_name(endpoint)} at {self.connection.addresses[0]} {settings}"
        provider = PROVIDERS.get(provider_of(endpoint) or "")
        usual = provider.concurrency if provider else 8 * len(self.connection.addresses)
        self.concurrency = endpoint.concurrency or usual
        self.retries = endpoint.retries
        self.timeout = 2 * endpoint.timeout + 30  # Only in case the connection's own clock fails.

    @property
    def description(self) -> dict[str, Json]:
        more = {"extra": sorted(self._endpoint.extra), "adapted": list(self._dialect.changes)}
        return {
            "name": self.name,
            "kind": "endpoint",
            "address": ", ".join(self.connection.addresses),
            **settings_of(self._endpoint),
            **{name: value for name, value in more.items() if value},
        }

    @property
    def price_confirmed(self) -> bool:
        return self._prices.confirmed

    def prepare(self) -> None:
        self.connection.open(self.concurrency)

    def _post(self, route: Route, wanted: Json, *, ceiling: bool = False) -> Json:
        body = self._dialect.spell(wanted, ceiling=ceiling)
        try:
            return self.connection.post(route, body)
        except Setback as setback:
            if setback.kind not in ("rejected", "unfit"):
                raise
            if route == "chat" and OUT_OF_TOKENS.search(str(setback)):
                return completions.CUT_OFF_COMPLETION
            raise (
                self._dialect.adapt(wanted, body, str(setback), ceiling=ceiling) or setback
            ) from None


class ServedModel(OnServer):
    """A chat model on a server."""

    def __init__(self, endpoint: Endpoint, name: str | None = None) -> None:
        super().__init__(endpoint, name)
        self.system, self.template = endpoint.system, endpoint.template
        self._sampling = sampling_of(endpoint)
        self._thinks_first = False

    @property
    def needs_ceiling(self) -> bool:
        """Whether nothing that the user set bounds the cost of a reply."""
        return "max_tokens" not in self._sampling and self._prices.highest(0, 1000) != 0

    def highest_cost(self, request: Request, *, batch: bool = False) -> float | None:
        return self._prices.highest(self._most_input(request), self._most_output, batch=batch)

    @property
    def _most_output(self) -> int:
        return int(self._sampling.get("max_tokens", self._dialect.ceiling))

    def _most_input(self, request: Request) -> int:
        # Further fields may be put into the prompt, and so may a system prompt of the server's own.
        extra = [json.dumps(dict(self._endpoint.extra))] if self._endpoint.extra else []
        return prices.most_input_tokens(request) + prices.most_tokens(*extra) + 128

    def body(self, request: Request) -> Json:
        """The request as it would be sent now."""
        return self._dialect.spell(self._wanted(request))

    def answer(self, request: Request, completion: Json, *, batch: bool = False) -> Answer:
        """The reply in a completion, and its cost. Raises `Setback` if there is none."""
        if completion is completions.CUT_OFF_COMPLETION:  # It reports no tokens.
            return Answer(Reply(truncated=True), self.highest_cost(request, batch=batch))
        self._thinks_first |= completions.opens_with_thinking(completion)
        reply = completions.reply_of(completion, thinks_first=self._thinks_first)
        if error := dropped_prompt(request, reply.input_tokens, ollama=self._is_ollama(completion)):
            reply = replace(reply, error=error)
        if reply.trace and not (reply.text or request.tools):
            # With tools in `extra`, a grader function finds the calls in the response.
            calls = dig(completion, "choices", 0, "message", "tool_calls")
            reply = replace(reply, text=json.dumps(calls) if calls else "")

        def bound() -> tuple[int, int]:
            written = [reply.text, reply.reasoning or "", *map(str, calls_in(reply.trace))]
            most = self._most_output if reply.truncated else prices.most_tokens(*written)
            return self._most_input(request), most

        return Answer(reply, self._prices.charge(completion, bound, batch=batch))

    def billed_failure(self, completion: Json, error: str) -> Answer:
        """An error, with the tokens and the cost that a batch's unusable completion reports."""
        given, written = completions.tokens_of(completion)
        cost = self._prices.charge(completion, lambda: (given, written), batch=True)
        return Answer(Reply(error=error, input_tokens=given, output_tokens=written), cost)

    def _is_ollama(self, completion: Json) -> bool:
        signed = dig(completion, "system_fingerprint") == "fp_ollama"
        return signed or provider_of(self._endpoint) == "ollama"

    def send(self, requests: Sequence[Request], *, capped: bool) -> list[Answer]:
        (request,) = requests
        ceiling = capped and self.needs_ceiling
        try:
            completion = self._post("chat", self._wanted(request), ceiling=ceiling)
        except Setback as setback:
            only_text = not request.tools and all(turn.is_plain for turn in request.messages)
            if setback.kind == "unfit" and only_text:  # The fault is then in every request.
                raise Setback("rejected", str(setback)) from None
            raise
        try:
            answer = self.answer(request, completion)
        except Setback as setback:
            billed = any(completions.tokens_of(completion))
            raise Setback("lost" if billed else setback.kind, str(setback)) from None
        if ceiling and answer.reply.truncated:
            # The limit is ours, so the model is not blamed, and the cut reply is not stored.
            error = (
                f"The reply was cut at {self._dialect.ceiling} tokens, to keep max_cost. "
                "With pw.Endpoint(..., max_tokens=...) it would be scored, but that setting makes "
                "another model, which is asked every case anew."
            )
            answer = replace(answer, reply=replace(answer.reply, error=error))
        return [answer]

    def _wanted(self, request: Request) -> Json:
        body: dict[str, Json] = {
            "model": served_name(self._endpoint),
            "messages": chat_of(request),
            **self._sampling,
        }
        if request.temperature is not None:
            body["temperature"] = request.temperature
        if "seed" in body:
            body["seed"] += request.sample
        if request.schema is not None:
            schema = {"name": "reply", "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        body |= self._endpoint.extra
        if request.tools:
            own = {dig(tool, "function", "name") for tool in request.tools}
            more = (t for t in body.get("tools", ()) if dig(t, "function", "name") not in own)
            body["tools"] = [*request.tools, *more]
        return body
