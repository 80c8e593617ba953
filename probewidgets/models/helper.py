"""The stronger model, asked for replies that are validated against a schema."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from typing import Any

from probewidgets.core.messages import Content, Message
from probewidgets.core.ports import Shape
from probewidgets.core.records import Case, Json, Reply, Request, Unreadable
from probewidgets.grading.failed_calls import is_failed_call
from probewidgets.models.json_replies import objects_in, with_schema_keys
from probewidgets.models.model import Model
from probewidgets.models.runner import Runner


class HelperModel:
    """Implements `ports.Helper`. An unreadable reply is asked for once more, with the reason."""

    def __init__(self, runner: Runner, model: Model, *, offline: bool = False) -> None:
        self.model = model
        self._runner, self._offline = runner, offline

    @property
    def name(self) -> str:
        return self.model.name

    def ask(
        self,
        prompts: Sequence[Content],
        shape: type[Shape],
        *,
        role: str = "helper",
        sample: int = 0,
        temperature: float | None = None,
    ) -> list[Shape | Unreadable]:
        """A validated reply for each prompt, in order. Raises `CapReached` or `ModelError`."""
        schema = _schema_of(shape)

        turns = [Message("user", prompt) for prompt in prompts]

        def replies_to(turns: Sequence[Message]) -> list[Reply]:
            plain = (self.model.request(Case("", turn.text, messages=(turn,))) for turn in turns)
            asked = [
                replace(r, sample=sample, schema=schema, temperature=temperature) for r in plain
            ]
            return self._replies(asked, role)

        replies = replies_to(turns)
        results = [read(reply, shape) for reply in replies]
        again = {
            index: turns[index].with_text(
                f"{turns[index].text}\n\nAn earlier reply could not be used: {result.reason}"
            )
            for index, result in enumerate(results)
            if isinstance(result, Unreadable) and replies[index].error is None
        }
        for index, reply in zip(again, replies_to(list(again.values())), strict=True):
            if reply.error is None:
                results[index] = read(reply, shape)
        return results

    def _replies(self, requests: Sequence[Request], role: str) -> list[Reply]:
        with closing(
            self._runner.run(self.model, requests, role=role, offline=self._offline)
        ) as run:
            replies = dict(pair for arrived in run for pair in arrived)
        # A function may return a failed call's message in place of raising it.
        failed = [at for at, r in replies.items() if is_failed_call(Case("", ""), r.text.strip())]
        if failed and not self._offline:
            self._runner.ledger.forget([self.model.key(requests[at]) for at in failed])
        replies |= {at: Reply(error=replies[at].text) for at in failed}
        return [replies[index] for index in range(len(requests))]


def read(reply: Reply, shape: type[Shape]) -> Shape | Unreadable:
    """The last JSON object in a reply that fits the shape, whatever fence or prose is around it."""
    from pydantic import ValidationError

    if reply.error is not None:
        return Unreadable(f"the call failed: {reply.error}")
    reason = None
    for found in reversed(list(objects_in(reply.text))):
        try:
            return shape.model_validate(with_schema_keys(found, _schema_of(shape)))
        except RecursionError:
            reason = reason or "it is nested too deeply"
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:3])
            reason = reason or f"it does not fit the schema ({'; '.join(faults)})"
    if reply.truncated or reply.refused:
        reason = "it was cut off at the token limit" if reply.truncated else "it was a refusal"
    return Unreadable(reason or "it holds no JSON object", reply.text)


@lru_cache(maxsize=64)
def _schema_of(shape: Any) -> Json:
    return shape.model_json_schema()
