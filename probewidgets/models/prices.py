"""What tokens cost at an endpoint."""

import io
import json
import math
from functools import cached_property
from typing import Any

from probewidgets.core.messages import Attachment, Image
from probewidgets.core.records import Request
from probewidgets.models.endpoint import (
    PROVIDERS,
    Endpoint,
    addresses_of,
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


class Prices:
    """The user's price, or nothing for their own server, or the list price in genai-prices."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._provider, self._model = provider_of(endpoint), served_name(endpoint)
        self._address = public_address(addresses_of(endpoint)[0])
        self._stated = endpoint.price
        own_server = self._provider is not None and not PROVIDERS[self._provider].hosted
        # Ollama also has a paid service, to which a local server passes some models on.
        cloud = self._model.endswith(("-cloud", ":cloud")) or "//ollama.com" in self._address
        if self._stated is None and own_server and not cloud:
            self._stated = (0.0, 0.0)

    def cost(
        self, input_tokens: int, output_tokens: int, *, cached: int = 0, batch: bool = False
    ) -> float | None:
        """Dollars, or None with no known price. `cached` tokens are among the input."""
        if self._stated is not None:
            return (input_tokens * self._stated[0] + output_tokens * self._stated[1]) / 1e6
        return self._listed(input_tokens, output_tokens, cached, batch) if self._known else None

    @cached_property
    def _known(self) -> bool:
        if self._provider is None and not self._address.startswith("https:"):
            return False  # No listed service is at such an address, and the list is slow to load.
        try:
            # The list has models with no price filled in, which must not pass for free.
            return self._listed(1000, 1000, 0, False) > 0 or self._model.endswith(":free")
        except LookupError:
            return False

    def _listed(self, input_tokens: int, output_tokens: int, cached: int, batch: bool) -> float:
        from genai_prices import Usage, calc_price

        usage = Usage(
            input_tokens=input_tokens,
            output_tokens=output_tokens,
            cache_read_tokens=min(cached, input_tokens),
        )
        seller: dict[str, Any] = (
            {"provider_id": self._provider}
            if self._provider
            else {"provider_api_url": self._address}
        )
        tier = {"processing": "batch"} if batch else None
        return float(calc_price(usage, self._model, price_context=tier, **seller).total_price)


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
