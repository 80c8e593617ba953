"""The lettered options of a multiple-choice question."""

import re
from dataclasses import dataclass
from string import ascii_uppercase

_OPTION = re.compile(r"^ {0,4}(\(?)([A-Z])([).:]) {1,4}(?=\S)", re.MULTILINE)


@dataclass(frozen=True)
class Options:
    """A question cut up around its options, which stand one to a line."""

    before: str
    texts: tuple[str, ...]
    after: str
    style: str
    """How a letter is written, such as `({})`."""

    def __str__(self) -> str:
        lines = (
            f"{self.style.format(a)} {b}" for a, b in zip(ascii_uppercase, self.texts, strict=False)
        )
        return self.before + "\n".join(lines) + self.after

    def lettered(self, answer: str) -> int | None:
        """The place of the option whose letter this answer is."""
        letter = answer.strip("(). ").upper()
        letters = list(ascii_uppercase[: len(self.texts)])
        return letters.index(letter) if letter in letters else None

    def worded(self, answer: str) -> int | None:
        """The place of the option whose text this answer is."""
        texts = [text.casefold().strip(". ") for text in self.texts]
        wanted = answer.casefold().strip(". ")
        return texts.index(wanted) if texts.count(wanted) == 1 else None


def options_of(question: str) -> Options | None:
    """The question's options, if it has exactly one run of them from A on."""
    marks = list(_OPTION.finditer(question))
    if len(marks) < 2 or "".join(mark[2] for mark in marks) != ascii_uppercase[: len(marks)]:
        return None
    block = question[marks[0].start() :].split("\n", len(marks))
    lines = [_OPTION.match(line) for line in block[: len(marks)]]
    texts = tuple(line.string[line.end() :].strip() for line in lines if line)
    if len(texts) < len(marks):
        return None
    after = "".join(f"\n{rest}" for rest in block[len(marks) :])
    return Options(question[: marks[0].start()], texts, after, f"{marks[0][1]}{{}}{marks[0][3]}")
