"""Cases as vectors: by their text, and by whatever else tells them apart, such as their images."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from probewidgets.core import frames
from probewidgets.core.messages import Image
from probewidgets.core.ports import Embed, Vectors
from probewidgets.core.records import Case, digest

EmbedImages: TypeAlias = Callable[[Sequence[str], Sequence[tuple[Image, ...]]], Vectors]
"""A row for each case's text and images: of unit length, or zero if no image can be read."""

_CONTEXT_WEIGHT = 0.5
"""The question and the images each weigh 1. What is asked tells more than its context does."""
_ROOM = 600
_MIN_LINE_LENGTH = 100
"""Characters for all of a case's context, and at least for each line that is kept."""


@dataclass(frozen=True, slots=True)
class Surroundings:
    """What a case has beside its question, less what all cases share."""

    context: str = ""
    images: tuple[Image, ...] = ()

    @property
    def key(self) -> str:
        """Empty for a case that has nothing but its question."""
        urls = [image.url for image in self.images]
        return digest(self.context, urls) if self.context or urls else ""


@dataclass(frozen=True, eq=False)
class Likeness:
    """Embeds cases like those of one table. A part that is the same in all of them is ignored."""

    table: pd.DataFrame
    embed: Embed
    embed_images: EmbedImages

    @cached_property
    def _cases(self) -> list[Case]:
        """Empty for a table of bare questions."""
        names = [name for name in frames.INPUT_COLUMNS if name in self.table]
        return frames.to_cases(self.table[["id", "question", *names]]) if names else []

    @cached_property
    def _shared_lines(self) -> set[str]:
        shared = set(_lines(self._cases[0])) if self._cases else set()
        for case in self._cases:
            if not (shared := shared.intersection(_lines(case))):
                break
        return shared

    @cached_property
    def has_context(self) -> bool:
        return any(set(_lines(case)) - self._shared_lines for case in self._cases)

    @cached_property
    def has_images(self) -> bool:
        return len({_images(case) for case in self._cases}) > 1

    @property
    def is_plain(self) -> bool:
        """Whether the questions alone tell the cases apart."""
        return not (self.has_context or self.has_images)

    @cached_property
    def own(self) -> list[Surroundings]:
        """For each row of the table."""
        return [Surroundings()] * len(self.table) if self.is_plain else self.of(self._cases)

    def of(self, cases: Sequence[Case]) -> list[Surroundings]:
        """For any cases, such as new ones."""
        return [
            Surroundings(
                _excerpt([line for line in _lines(case) if line not in self._shared_lines])
                if self.has_context
                else "",
                _images(case) if self.has_images else (),
            )
            for case in cases
        ]

    def vectors(self, texts: Sequence[str], around: Sequence[Surroundings]) -> Vectors:
        """The text's embedding, then the context's and the images'. Rows have unit length."""
        blocks = [self.embed(texts)]
        if self.has_context:
            rows = [at for at, each in enumerate(around) if each.context]
            blocks.append(np.zeros_like(blocks[0]))
            if rows:
                blocks[-1][rows] = _CONTEXT_WEIGHT * self.embed([around[r].context for r in rows])
        if self.has_images:
            blocks.append(self.embed_images(texts, [each.images for each in around]))
        if len(blocks) == 1:
            return blocks[0]
        joined = np.hstack(blocks)
        return np.asarray(joined / np.linalg.norm(joined, axis=1, keepdims=True), np.float32)

    def __call__(self, cases: Sequence[Case]) -> Vectors:
        """By their questions and all else."""
        return self.vectors([case.question or "(no text)" for case in cases], self.of(cases))


def _images(case: Case) -> tuple[Image, ...]:
    return (*case.images, *(image for turn in case.messages for image in turn.images))


def _lines(case: Case) -> Iterator[str]:
    """The most telling first: passages, tools, and then the other turns from the last back."""
    functions = (tool.get("function", tool) for tool in case.tools)
    tools = (f"{each.get('name', '')} {each.get('description', '')}" for each in functions)
    asked = len(case.earlier)
    turns = (turn for at, turn in reversed(list(enumerate(case.messages))) if at != asked)
    said = ("\n".join([turn.text, *map(str, turn.tool_calls)]) for turn in turns)
    for text in (*case.passages, *tools, *said):
        yield from filter(None, map(str.strip, text.splitlines()))


def _excerpt(lines: list[str]) -> str:
    kept = list(dict.fromkeys(lines))[: _ROOM // _MIN_LINE_LENGTH]
    return "\n".join(line[: _ROOM // len(kept)] for line in kept)
