"""One interface to the `tokenizers` library, whose version 1 differs from those before it.

Both must work: transformers and LiteLLM require a version before 1.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any


class Tokenizer:
    """A `tokenizer.json`, with no padding, and with texts cut at `max_tokens` if that is given."""

    def __init__(self, file: Path, max_tokens: int | None = None) -> None:
        import tokenizers

        library: Any = tokenizers
        self._is_old = library.__version__.startswith("0.")
        self._plain: Any = None
        loaded = library.Tokenizer.from_file(str(file))
        if self._is_old:
            loaded.no_padding()
            loaded.enable_truncation(max_tokens) if max_tokens else loaded.no_truncation()
            self._tokenizer, added = loaded, loaded.get_added_tokens_decoder()
        else:
            loaded.padding = None
            loaded.truncation = library.Truncation(max_length=max_tokens) if max_tokens else None
            self._tokenizer = loaded.compile()
            added = self._tokenizer.added_tokens
        self.special_tokens: list[str] = [t.content for t in added.values() if t.special]

    def token(self, number: int) -> str | None:
        token: str | None = self._tokenizer.id_to_token(number)
        return token

    def number(self, token: str) -> int | None:
        number: int | None = self._tokenizer.token_to_id(token)
        return number

    def encode_batch(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text's token numbers, with the marks that the model expects around a text."""
        return [encoding.ids for encoding in self._tokenizer.encode_batch(texts)]

    def encode(self, text: str, *, plain: bool) -> list[int]:
        """With no marks around it. With `plain`, what spells a special token is ordinary text."""
        if self._is_old:
            tokenizer = self._old_plain() if plain else self._tokenizer
            return list(tokenizer.encode(text, add_special_tokens=False).ids)
        found = self._tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=plain)
        return list(found.ids)

    def decode(self, numbers: Sequence[int]) -> str:
        return str(self._tokenizer.decode(numbers))

    def _old_plain(self) -> Any:
        """A copy, since before version 1 this is set on the tokenizer, which threads share."""
        if self._plain is None:
            copy = self._tokenizer.from_str(self._tokenizer.to_str())
            copy.encode_special_tokens = True
            self._plain = copy
        return self._plain
