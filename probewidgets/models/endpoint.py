"""The user's description of a model by name: on a server, or embedded."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any
from urllib.parse import urlsplit

from probewidgets.core.records import Json
from probewidgets.errors import InputError, require_count
from probewidgets.models.settings import check_pace, check_prompt, require_amount


@dataclass(frozen=True)
class Provider:
    """Where the models with one prefix are, unless the user says otherwise."""

    address: str
    address_variable: str
    key_variables: tuple[str, ...]
    concurrency: int
    seller: str | None
    """For a paid service, which needs a key: its name in the price list."""

    @property
    def hosted(self) -> bool:
        return self.seller is not None


PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",), 16, "openai"
    ),
    "anthropic": Provider(
        "https://api.anthropic.com/v1", "ANTHROPIC_BASE_URL", ("ANTHROPIC_API_KEY",), 8, "anthropic"
    ),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_BASE_URL",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        8,
        "google",
    ),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1",
        "OPENROUTER_BASE_URL",
        ("OPENROUTER_API_KEY",),
        16,
        "openrouter",
    ),
    "ollama": Provider("http://localhost:11434/v1", "OLLAMA_HOST", ("OLLAMA_API_KEY",), 4, None),
    "vllm": Provider("http://localhost:8000/v1", "VLLM_BASE_URL", ("VLLM_API_KEY",), 32, None),
}
DEFAULT_TIMEOUT = 300
_OWN_FIELDS = ("model", "messages", "stream", "n", "max_tokens", "max_completion_tokens")


@dataclass(frozen=True, repr=False, eq=False)
class Endpoint:
    """A model on any OpenAI-compatible server, or the embedded model, with its settings.

    Parameters
    ----------
    name
        With `base_url` or `client`, the model's name exactly as that server knows it. Otherwise
        ``openai/``, ``anthropic/``, ``gemini/``, ``openrouter/``, ``ollama/`` or ``vllm/`` and the
        name, or ``local/`` and a Hugging Face id or a folder.
    base_url
        The server's address, usually ending in ``/v1``, or a list of its replicas' addresses.
    api_key
        Defaults to the provider's usual environment variable. A `base_url` gets only a key
        that is passed here. Keys are never stored.
    client
        Your own ``openai.OpenAI`` or ``openai.AzureOpenAI``, in place of `base_url` and `api_key`.
    concurrency
        The most requests in flight. It is lowered for a while when the server is busy.
    system, template
        A system prompt, and a text in which ``{question}`` stands for the question and
        ``{name}`` for the cell in any other column but the reference.
    temperature, top_p, max_tokens, seed, stop
        Sampling settings. Those left out are the server's. The embedded model is greedy and
        stops at 256 tokens unless told otherwise.
    extra
        Further fields for each request's body, such as ``{"reasoning_effort": "low"}``.
    headers
        Further HTTP headers. They are treated as secrets.
    price
        Dollars for a million input tokens and for a million output tokens, as a pair.
    timeout
        Seconds to wait for one reply from a server.
    retries
        How often a call that failed on the way is sent again.
    batch_size
        Questions that the embedded model answers together, or texts in a request for embeddings.
    """

    name: str
    _: KW_ONLY
    base_url: str | Sequence[str] | None = None
    api_key: str | None = None
    client: Any = None
    concurrency: int | None = None
    system: str | None = None
    template: str | None = None
    temperature: float | None = None
    top_p: float | None = None
    max_tokens: int | None = None
    seed: int | None = None
    stop: str | Sequence[str] | None = None
    extra: Mapping[str, Json] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    price: tuple[float, float] | None = None
    timeout: float = DEFAULT_TIMEOUT
    retries: int = 4
    batch_size: int | None = None

    def __post_init__(self) -> None:
        _check_place(self)
        _check_secrets(self)
        check_pace(self.concurrency, self.batch_size)
        require_amount("timeout", self.timeout, positive=True)
        check_prompt(self.system, self.template)
        require_count("retries", self.retries, at_least=0)
        if self.price is not None:
            if not isinstance(self.price, tuple | list) or len(self.price) != 2:
                raise InputError(
                    f"price={self.price!r} is not usable. Pass the dollars for a million input "
                    "tokens and for a million output tokens, such as price=(0.25, 2.00)."
                )
            for amount in self.price:
                require_amount("price", amount)
        if own := [name for name in _OWN_FIELDS if name in self.extra]:
            raise InputError(
                f"extra cannot set {own[0]!r}, which probewidgets fills in. Leave it out; "
                "the limit on a reply's length is Endpoint(max_tokens=...)."
            )
        try:
            json.dumps(sampling_of(self) | dict(self.extra))
        except TypeError as error:
            raise InputError(f"extra and stop must hold only JSON values: {error}.") from None

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value!r}" for name, value in settings_of(self).items())
        return f"Endpoint({self.name!r}{settings})"


def provider_of(endpoint: Endpoint) -> str | None:
    """The prefix that says where the model is, or None for a server named by its address."""
    by_prefix = endpoint.base_url is None and endpoint.client is None
    return endpoint.name.partition("/")[0] if by_prefix else None


def served_name(endpoint: Endpoint) -> str:
    """The model's name without the provider's prefix."""
    return endpoint.name if provider_of(endpoint) is None else endpoint.name.partition("/")[2]


def addresses_of(endpoint: Endpoint) -> list[str]:
    """The address of each replica, as given, secrets and all."""
    if endpoint.client is not None:
        return [str(endpoint.client.base_url)]
    if endpoint.base_url is not None:
        return [endpoint.base_url] if isinstance(endpoint.base_url, str) else [*endpoint.base_url]
    prefix = endpoint.name.partition("/")[0]
    provider = PROVIDERS[prefix]
    address = os.environ.get(provider.address_variable) or provider.address
    if prefix == "ollama":
        # Ollama's own variable names a host, with an optional scheme and port.
        parts = urlsplit(address if "://" in address else f"http://{address}")
        port = "" if "://" in address or parts.port else ":11434"
        path = parts.path.rstrip("/").removesuffix("/v1")
        address = f"{parts.scheme}://{parts.netloc}{port}{path}/v1"
    if prefix == "anthropic":  # Anthropic's own client takes this variable without the /v1.
        address = address.rstrip("/").removesuffix("/v1") + "/v1"
    _check_address(provider.address_variable, address)
    return [address]


def public_address(address: str) -> str:
    """An address without the user name, password and query, which may hold keys."""
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"


def is_openai(address: str) -> bool:
    """Whether it is OpenAI's own service, in any region."""
    return f".{urlsplit(address).hostname}".endswith(".api.openai.com")


def sampling_of(endpoint: Endpoint) -> dict[str, Json]:
    """The sampling settings that the user gave, spelt so that equal settings have equal JSON."""
    settings: dict[str, Json] = {}
    for name in ("temperature", "top_p"):
        if (value := getattr(endpoint, name)) is not None:
            settings[name] = require_amount(name, value)
    for name, least in (("max_tokens", 1), ("seed", 0)):
        if (value := getattr(endpoint, name)) is not None:
            settings[name] = require_count(name, value, at_least=least)
    if endpoint.stop:
        settings["stop"] = [endpoint.stop] if isinstance(endpoint.stop, str) else [*endpoint.stop]
    return settings


def settings_of(endpoint: Endpoint) -> dict[str, Json]:
    """The prompt and sampling settings. `extra` is left out, since it may hold a secret."""
    prompt = {"system": endpoint.system, "template": endpoint.template}
    return {name: text for name, text in prompt.items() if text is not None} | sampling_of(endpoint)


def _check_place(endpoint: Endpoint) -> None:
    if not isinstance(endpoint.name, str) or not endpoint.name:
        raise InputError(f"name={endpoint.name!r} is not usable. Pass the model's name as text.")
    if endpoint.client is not None:
        _check_client(endpoint)
    elif endpoint.base_url is not None:
        for address in addresses_of(endpoint) or [""]:
            _check_address("base_url", address)
    elif provider_of(endpoint) not in (*PROVIDERS, "local") or not served_name(endpoint):
        raise InputError(
            f"{endpoint.name!r} does not say where the model is. Start the name with "
            f"{', '.join(f'{prefix}/' for prefix in PROVIDERS)} or local/, or name its server: "
            f'pw.Endpoint({endpoint.name!r}, base_url="http://.../v1").'
        )


def _check_client(endpoint: Endpoint) -> None:
    import openai

    if not isinstance(endpoint.client, openai.OpenAI):
        raise InputError(
            f"client is a {type(endpoint.client).__name__}. Pass an openai.OpenAI or AzureOpenAI, "
            "and not their async forms. For any other client, pass a function that calls it."
        )
    if endpoint.base_url is not None or endpoint.api_key is not None:
        raise InputError("A client has its own address and key. Leave out base_url and api_key.")


def _check_secrets(endpoint: Endpoint) -> None:
    """The errors show no value, since any of these may hold a key."""
    if not isinstance(endpoint.api_key, str | None):
        raise InputError(f"api_key is a {type(endpoint.api_key).__name__}. Pass the key as text.")
    if not isinstance(endpoint.extra, Mapping):
        raise InputError("extra is not a dict. Pass one such as {'reasoning_effort': 'low'}.")
    headers = endpoint.headers
    if not isinstance(headers, Mapping) or not all(
        isinstance(text, str) for text in (*headers, *headers.values())
    ):
        raise InputError("headers is not a dict of texts. Pass one such as {'X-Team': 'search'}.")


def _check_address(setting: str, address: object) -> None:
    try:
        parts = urlsplit(address if isinstance(address, str) else "")
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        # The value is not shown, as it may hold a password, or be a key in the wrong place.
        raise InputError(
            f"{setting} is not a web address. Pass one such as http://localhost:8000/v1."
        )
