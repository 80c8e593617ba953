"""The embedded model: a small chat model that runs in this process."""

from collections.abc import Sequence
from pathlib import Path

from probewidgets.core.records import Json, Reply, Request, digest
from probewidgets.errors import InputError
from probewidgets.models import engine
from probewidgets.models.completions import thinking_apart
from probewidgets.models.conversion import fingerprint
from probewidgets.models.endpoint import Endpoint, sampling_of, served_name, settings_of
from probewidgets.models.model import Answer, Model
from probewidgets.models.prompting import chat_of

DEFAULTS = {"max_tokens": 256, "temperature": 0.0}


class EmbeddedModel(Model):
    """`local/<hub id or folder>`."""

    def __init__(self, endpoint: Endpoint, name: str | None = None) -> None:
        if endpoint.extra or endpoint.seed is not None:
            raise InputError(
                f"{endpoint.name} takes no extra or seed. Its settings are system, template, "
                "max_tokens, temperature, top_p, stop and batch_size."
            )
        self.name = name or endpoint.name
        self.system, self.template = endpoint.system, endpoint.template
        self.group = endpoint.batch_size or 64
        self._source = served_name(endpoint)
        self._sampling = DEFAULTS | sampling_of(endpoint)
        self._settings = DEFAULTS | settings_of(endpoint)
        # A folder may be trained further and keep its name.
        folder = Path(self._source).expanduser()
        self._version = digest(fingerprint(sorted(folder.glob("*.safetensors"))))
        self.identity = f"{endpoint.name} {digest(self._settings, self._version)}"
        self._engine: engine.Engine | None = None

    @property
    def description(self) -> dict[str, Json]:
        return {"name": self.name, "kind": "embedded", **self._settings}

    def highest_cost(self, request: Request) -> float:
        return 0.0

    def obstacle(self, request: Request) -> str | None:
        turns = request.messages
        if request.tools or any(
            turn.tool_calls or not isinstance(turn.content, str) for turn in turns
        ):
            return (
                "The case was not sent, because the embedded engine takes only text, and no images "
                "or tool calls. Put the model on a server, such as Ollama or llama-server."
            )
        return None

    def prepare(self) -> None:
        self._load()

    def send(self, requests: Sequence[Request], *, capped: bool) -> list[Answer]:
        prompts = dict(enumerate(map(self._prompt, requests)))
        replies = {row: prompt for row, prompt in prompts.items() if isinstance(prompt, Reply)}
        for temperature in {request.temperature for request in requests}:
            alike = {
                row: prompt
                for row, prompt in prompts.items()
                if isinstance(prompt, list) and requests[row].temperature == temperature
            }
            settings = self._sampling | (
                {} if temperature is None else {"temperature": temperature}
            )
            answered = self._load().generate(list(alike.values()), settings)
            replies.update(zip(alike, answered, strict=True))
        return [
            Answer(thinking_apart(replies[row], thinks_first=_opens_thinking(prompt)), 0.0)
            for row, prompt in prompts.items()
        ]

    def _load(self) -> engine.Engine:
        self._engine = self._engine or engine.load(self._source, self._version)
        return self._engine

    def _prompt(self, request: Request) -> list[str] | Reply:
        """The request's tokens, or the error that stands in for its reply."""
        from jinja2 import TemplateError

        try:
            tokens = self._load().format.encode(chat_of(request))
        except TemplateError as error:
            return Reply(error=f"The model's chat template refuses these messages: {error}")
        most, context = self._sampling["max_tokens"], self._load().context
        if len(tokens) + most > context:
            return Reply(
                error=f"The prompt's {len(tokens):,} tokens and max_tokens={most} do not fit the "
                f"model's context of {context:,}. Shorten the prompt, or lower max_tokens."
            )
        if len(tokens) > (longest := self._load().longest_prompt):
            return Reply(
                error=f"The prompt has {len(tokens):,} tokens, and the embedded engine has memory "
                f"for {longest:,} with this model. Shorten it, or put the model on a server."
            )
        return tokens


def _opens_thinking(prompt: list[str] | Reply) -> bool:
    """Whether the chat template ends the prompt inside a block of thinking."""
    ending = "".join(prompt[-6:]) if isinstance(prompt, list) else ""
    return "<think>" in ending and "</think>" not in ending
