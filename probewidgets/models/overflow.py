"""Noticing that a server dropped part of a prompt. Only its count of tokens shows that."""

import re

from probewidgets.core.records import Request

_SMALLEST_CONTEXT = 2048
_AT_LEAST_A_TOKEN = re.compile(r"[^\W\d_\u2e80-\ud7ff]+|\d{1,3}|[\u2e80-\ud7ff]{1,4}")
"""A word, three digits, or four Chinese, Japanese or Korean characters."""


def dropped_prompt(request: Request, tokens_read: int, *, ollama: bool) -> str | None:
    """An error message, if the server read fewer tokens than the prompt must have had."""
    # Other servers' small counts are more often a placeholder than the size of a context.
    if tokens_read < (1 if ollama else _SMALLEST_CONTEXT // 2):
        return None
    # Ollama fills its context, whose size is a power of two, or leaves out whole earlier turns.
    full = ollama and any(_is_context_size(tokens_read + spare) for spare in (0, 1))
    # Chat templates leave out the thinking in earlier turns.
    texts = (turn.text.rpartition("</think>")[2] for turn in request.messages)
    fewest = sum(len(_AT_LEAST_A_TOKEN.findall(text)) for text in texts)
    if not full and (fewest < _SMALLEST_CONTEXT // 2 or tokens_read >= 0.9 * fewest):
        return None
    return (
        f"The server read only {tokens_read:,} tokens, and dropped the rest of the prompt. Give "
        "the model a longer context: for Ollama, start it with OLLAMA_CONTEXT_LENGTH=32768."
    )


def _is_context_size(tokens: int) -> bool:
    return tokens >= _SMALLEST_CONTEXT and tokens.bit_count() == 1
