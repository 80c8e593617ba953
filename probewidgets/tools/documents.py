"""Look-up in a folder of the user's documents."""

import re
import textwrap
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from probewidgets.errors import InputError
from probewidgets.readers.texts import read_text

SUFFIXES = (".txt", ".md", ".rst")
MAX_BYTES = 200 * 2**20
_PASSAGE = 1_200


class Documents:
    """Finds passages by the words that they share with a query (TF-IDF), on this machine."""

    description = "Searches the user's documents. Use it for every fact that they may hold."
    inspires = True

    def __init__(self, folder: Path, name: str = "documents") -> None:
        self.name, self._folder = name, folder
        self._files = sorted(
            path
            for path in folder.rglob("*")
            if path.suffix.lower() in SUFFIXES
            and path.is_file()
            and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        )
        size = sum(path.stat().st_size for path in self._files)
        if not 0 < size <= MAX_BYTES:
            raise InputError(
                f"{folder} holds {size:,} bytes in {', '.join(SUFFIXES)} files, and 1 to "
                f"{MAX_BYTES:,} can be searched. Save the documents as text, or pass a function "
                "that searches them."
            )

    def __call__(self, query: str) -> list[tuple[str, str]]:
        passages, vectorizer, matrix = self._index
        scores = (vectorizer.transform([query]) @ matrix).toarray()[0]
        return [passages[place] for place in (-scores).argsort(kind="stable")[:5] if scores[place]]

    @cached_property
    def _index(self) -> tuple[list[tuple[str, str]], Any, Any]:
        from sklearn.feature_extraction.text import TfidfVectorizer

        try:
            passages = [
                (path.relative_to(self._folder).as_posix(), passage)
                for path in self._files
                for passage in passages_of(read_text(path)[0])
            ]
            vectorizer = TfidfVectorizer(sublinear_tf=True, token_pattern=r"\w+")
            matrix = vectorizer.fit_transform(f"{source} {text}" for source, text in passages)
        except (OSError, ValueError) as error:
            raise InputError(f"The documents in {self._folder} cannot be read: {error}") from error
        return passages, vectorizer, matrix.T.tocsr()


def passages_of(text: str) -> Iterator[str]:
    """The text in pieces that fit a prompt, cut between paragraphs where possible."""
    passage = ""
    for paragraph in re.split(r"\n[ \t]*\n", text):
        for piece in (
            textwrap.wrap(paragraph, _PASSAGE) if len(paragraph) > _PASSAGE else [paragraph]
        ):
            if passage and len(passage) + len(piece) > _PASSAGE:
                yield passage
                passage = ""
            passage = f"{passage}\n{piece}".strip()
    if passage:
        yield passage
