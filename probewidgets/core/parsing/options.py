"""The lettered options of a multiple-choice question.

`offered` reads them in any layout. `options_of` takes only a layout that can be written back.
"""

import re
from dataclasses import dataclass
from string import ascii_uppercase

_OPTION = re.compile(r"^ {0,4}(\(?)([A-Z])([).:]) {1,4}(?=\S)", re.MULTILINE)
_LABEL = re.compile(
    r"(?<!\S)(?:\*\*)?(?:[(\[]([A-Za-z])[)\]]|([A-Za-z])\)|([A-Z])[.:])(?:\*\*)?\s"
    # These styles are too like prose to count in the middle of a line.
    r"|^(?:([a-z])\. |([A-Z]) - |\(?([A-Z])[).:](?![A-Z]\.))",
    re.MULTILINE,
)
_SECOND_LABEL = re.compile(r"[Bb](?:[)\].:]| - )")
"""Any run of options has a label for B, and looking for that alone is quick."""


def offered(question: str) -> dict[str, str]:
    """The text of each option by its letter. Empty if the question has none."""
    if not (labels := _labels(question)):
        return {}
    ends = [*(label.start() for label in labels[1:]), len(question)]
    return {
        letter: question[label.end() : end].strip().partition("\n")[0].rstrip(",;?").strip()
        for letter, label, end in zip(ascii_uppercase, labels, ends, strict=False)
    }


def stem(question: str) -> str:
    """What comes before the options."""
    labels = _labels(question)
    return question[: labels[0].start()] if labels else question


def _labels(question: str) -> list[re.Match[str]]:
    """The last run of labels from A onwards, since worked examples may come first."""
    if not _SECOND_LABEL.search(question):
        return []
    labels = list(_LABEL.finditer(question))
    leading = [
        label for label in labels if not label.start() or question[label.start() - 1] == "\n"
    ]
    return max(_last_run(leading), _last_run(labels), key=len)


def _last_run(labels: list[re.Match[str]]) -> list[re.Match[str]]:
    run: list[re.Match[str]] = []
    found: list[re.Match[str]] = []
    for label in labels:
        position = ascii_uppercase.index(label[label.lastindex or 0].upper())
        if position in (0, len(run)):
            run = [*run[:position], label]
            found = run if len(run) > 1 else found
    return found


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
