"""Embeddings from a server. They pass through the runner, since they are paid for."""

from collections.abc import Mapping, Sequence
from contextlib import closing

from probewidgets.core.nested import dig
from probewidgets.core.records import Reply, Request
from probewidgets.errors import InputError, ModelError
from probewidgets.models import minilm
from probewidgets.models.complaints import TOO_LONG
from probewidgets.models.completions import tokens_of
from probewidgets.models.endpoint import Endpoint, provider_of, served_name
from probewidgets.models.model import Answer, Setback
from probewidgets.models.prices import most_tokens
from probewidgets.models.runner import Runner
from probewidgets.models.served import OnServer
from probewidgets.models.vectors import VectorStore, packed

MAX_CHARACTERS = 6000
"""Texts are cut here, since servers refuse a whole request for one text that is too long."""
_SHORTEST_CUT = 200


class ServedEmbeddings(OnServer):
    """A request's `inputs` are one call's texts, by key. The vectors are kept, and no reply."""

    stores_replies = False

    def __init__(self, endpoint: Endpoint, vector_store: VectorStore) -> None:
        if provider_of(endpoint) == "local":
            raise InputError(
                f"{endpoint.name} cannot be the embedder: the only embedded one is "
                f"local/{minilm.SOURCE}. Put it on a server, or pass a function of a list of texts."
            )
        super().__init__(endpoint)
        self._vector_store = vector_store

    def fill(self, runner: Runner, texts: Mapping[str, str], *, offline: bool) -> None:
        """Embed and keep the texts. Those that the server finds too long are cut until they fit."""
        size = self._endpoint.batch_size or 64
        cut = [(key, text[:MAX_CHARACTERS]) for key, text in texts.items()]
        requests = [_request(cut[at : at + size]) for at in range(0, len(cut), size)]
        while requests:
            with closing(runner.run(self, requests, role="embedder", offline=offline)) as run:
                errors = {index: r.error for arrived in run for index, r in arrived if r.error}
            requests = [
                smaller
                for index, error in errors.items()
                for smaller in self._smaller(requests[index], error)
            ]

    def highest_cost(self, request: Request) -> float | None:
        return self._prices.highest(most_tokens(*request.inputs.values()), 0)

    def send(self, requests: Sequence[Request], *, capped: bool) -> list[Answer]:
        (request,) = requests
        texts = [text.strip() or "." for text in request.inputs.values()]  # Blanks are refused.
        wanted = {"model": served_name(self._endpoint), "input": texts, "encoding_format": "float"}
        body = self._post("embeddings", wanted | dict(self._endpoint.extra))
        rows = dig(body, "data")
        if not isinstance(rows, list) or len(rows) != len(texts):
            raise Setback("fault", f"The server's reply does not hold {len(texts)} embeddings.")
        if all(isinstance(dig(row, "index"), int) for row in rows):
            rows.sort(key=lambda row: row["index"])
        keys = list(request.inputs)
        vectors = packed(self.name, keys, [dig(row, "embedding") for row in rows])
        self._vector_store.add_vectors(self.identity, vectors)
        cost = self._prices.charge(body, lambda: (most_tokens(*texts), 0))
        return [Answer(Reply(input_tokens=tokens_of(body)[0]), cost)]

    def _smaller(self, request: Request, error: str) -> list[Request]:
        """Two halves of the texts, or the first half of a single text."""
        texts = list(request.inputs.items())
        key, text = texts[0]
        if TOO_LONG.search(error) and len(texts) > 1:
            return [_request(texts[: len(texts) // 2]), _request(texts[len(texts) // 2 :])]
        if TOO_LONG.search(error) and len(text) > _SHORTEST_CUT:
            return [_request([(key, text[: len(text) // 2])])]
        raise ModelError(
            f"{self.name} gave no embeddings: {error}\nCheck that it is an embedding model, or "
            "leave embedder= out to embed on this machine."
        )


def _request(texts: Sequence[tuple[str, str]]) -> Request:
    return Request(messages=(), inputs=dict(texts))
