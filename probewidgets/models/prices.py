"""What tokens cost at an endpoint."""

import io
import json
import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

from probewidgets.core.messages import Attachment, Image
from probewidgets.core.nested import dig
from probewidgets.core.records import Json, Request
from probewidgets.models.completions import amount, tokens_of
from probewidgets.models.endpoint import (
    PROVIDERS,
    Endpoint,
    addresses_of,
    is_openai,
    provider_of,
    public_address,
    served_name,
)

HINT = (
    "Pass pw.Endpoint(..., price=(input, output)) with the dollars for a million tokens of each, "
    "or price=(0, 0) if it is free."
)
_IMAGE_BASE, _IMAGE_TILE, _MOST_TILES = 2833, 5667, 8
"""Tokens for an image and for each of its 512-pixel tiles at gpt-4o-mini, which counts many times
more than other models do. So they bound the count for any model."""
_REGIONAL = 1.1
"""OpenAI's regional hosts, such as eu.api.openai.com, charge a tenth more for recent models."""
_OWN_KEY_FEE = 1.05
"""OpenRouter adds a twentieth where the user brings their own key for the model's maker."""


class Prices:
    """The user's price, or nothing for their own server, or the list price in genai-prices."""

    def __init__(self, endpoint: Endpoint) -> None:
        provider = PROVIDERS.get(provider_of(endpoint) or "")
        self._model = served_name(endpoint)
        self._address = address = public_address(addresses_of(endpoint)[0])
        self._seller = "openai" if is_openai(address) else provider and provider.seller
        self._stated = self._users_price = endpoint.price
        self._uplift = _REGIONAL if is_openai(address) and "//api." not in address else 1.0
        self._markup = _OWN_KEY_FEE if "openrouter" in (self._seller or address) else 1.0
        """The most that a bill has been, as a multiple of its tokens at the list price."""
        self._tiers = {"default", str(endpoint.extra.get("service_tier") or "default")}
        self._has_bill = False
        own_server = provider is not None and not provider.hosted
        # Ollama also has a paid service, to which a local server passes some models on.
        cloud = self._model.endswith(("-cloud", ":cloud")) or "//ollama.com" in self._address
        if self._stated is None and own_server and not cloud:
            self._stated = (0.0, 0.0)

    @property
    def confirmed(self) -> bool:
        """Whether the price is the user's, or a reply has shown what this account is charged."""
        return self._stated is not None or self._has_bill

    def highest(
        self, input_tokens: int, output_tokens: int, *, batch: bool = False
    ) -> float | None:
        """The most that so many tokens can cost in dollars, or None with no known price."""
        if self._stated is not None or not self._known:
            return self._cost(input_tokens, output_tokens)
        # An account can make the dearer tier its default, which only a reply shows.
        tiers = self._tiers if self._has_bill or batch else self._tiers | {"priority"}
        # Writing a prompt to the service's cache costs more than reading it plainly.
        return self._markup * max(
            self._listed(input_tokens, output_tokens, {"service_tier": tier}, cache_write_tokens=n)
            for tier in tiers
            for n in (0, input_tokens)
        )

    def charge(
        self, body: Json, bound: Callable[[], tuple[int, int]], *, batch: bool = False
    ) -> float | None:
        """What a reply cost. `bound` gives the most tokens, for a server that reports none."""
        tier = str(dig(body, "service_tier") or "default")
        given, written = tokens if any(tokens := tokens_of(body)) else bound()
        details = dig(body, "usage", "prompt_tokens_details")
        read = min(int(amount(details, "cached_tokens") or 0), given)
        stored = min(int(amount(details, "cache_write_tokens") or 0), given - read)
        context = {"processing": "batch"} if batch else {"service_tier": tier}
        cost = self._cost(
            given, written, context, cache_read_tokens=read, cache_write_tokens=stored
        )
        if self._users_price is None and (billed := _billed(dig(body, "usage"))) is not None:
            self._markup = max(self._markup, billed / cost if cost else 0)
            cost = billed
        if not batch:
            self._tiers, self._has_bill = self._tiers | {tier}, True
        return cost

    def _cost(self, given: int, written: int, context: Json = None, **cache: int) -> float | None:
        if self._stated is not None:
            return (given * self._stated[0] + written * self._stated[1]) / 1e6
        return self._listed(given, written, context, **cache) if self._known else None

    @cached_property
    def _known(self) -> bool:
        if self._seller is None and not self._address.startswith("https:"):
            return False  # No listed service is at such an address, and the list is slow to load.
        try:
            # The list has models with no price filled in, which must not pass for free.
            return self._listed(1000, 1000, None) > 0 or self._model.endswith(":free")
        except LookupError:
            return False

    def _listed(self, given: int, written: int, context: Json, **cache: Any) -> float:
        from genai_prices import Usage, calc_price

        usage = Usage(input_tokens=given, output_tokens=written, **cache)
        seller: dict[str, Any] = (
            {"provider_id": self._seller} if self._seller else {"provider_api_url": self._address}
        )
        listed = calc_price(usage, self._model, price_context=context, **seller).total_price
        return float(listed) * self._uplift


def _billed(usage: Json) -> float | None:
    """The cost that a gateway reports. With the user's own key, `cost` is only its fee."""
    fee, upstream = amount(usage, "cost"), amount(usage, "cost_details", "upstream_inference_cost")
    if not upstream:
        return fee
    own_key = dig(usage, "is_byok")
    if own_key or fee is None or (own_key is None and upstream > fee):
        return (fee or 0) + upstream
    return fee  # Otherwise the second figure repeats the first.


def most_input_tokens(request: Request) -> int:
    """A bound on the tokens of all that a request holds."""
    parts = [part for turn in request.messages for part in turn.parts]
    texts = [turn.text for turn in request.messages]
    texts += [f"{call} {call.id}" * 2 for turn in request.messages for call in turn.tool_calls]
    texts += [json.dumps(part.fields) for part in parts if isinstance(part, Attachment)]
    # A schema is sent twice. Tools come with a service's instructions on how to call them.
    texts += [json.dumps(request.schema)] * 2 if request.schema else []
    tools = most_tokens(json.dumps(request.tools, default=str)) + 1024 if request.tools else 0
    images = sum(_most_image_tokens(part) for part in parts if isinstance(part, Image))
    return most_tokens(*texts) + tools + images


def _most_image_tokens(image: Image) -> int:
    import PIL.Image

    try:
        width, height = PIL.Image.open(io.BytesIO(image.data or b"")).size
        tiles = min(math.ceil(width / 512) * math.ceil(height / 512), _MOST_TILES)
    except (OSError, ValueError, PIL.Image.DecompressionBombError):  # A web address, say.
        tiles = _MOST_TILES
    return _IMAGE_BASE + _IMAGE_TILE * tiles


def most_tokens(*texts: str) -> int:
    """A bound on the tokens of texts, with their framing. No token is shorter than a byte."""
    return sum(len(text.encode(errors="replace")) + 16 for text in texts)
