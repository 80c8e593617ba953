"""A question without its particulars, to stand in for the capability that it tests."""

import re

_HEAD, _TAIL = 45, 20
"""Words kept from a long question: its start sets the subject and its end asks for the skill."""
_MIN_STEM_WORDS = 10
"""A stem with fewer words, such as "Which is true?", needs its options to say anything."""
_EDGE = 2_000

_OPTION = re.compile(r"^[ \t]{0,8}\(?[A-Ja-j][.):][ \t]+", re.MULTILINE)
_NUMBER = re.compile(r"(?<![A-Za-z\d])\d+(?:[.,:/]\d+)*")
_NAME = re.compile(r"\b[A-Z][a-z]{1,30}\b")
_OPENING = re.compile(r"(?:^|[.?!:;\n]|[\"“(])\s{0,4}$")
_ACTS = re.compile(
    r"['’]s\b| (?:ha[sd] #|buys|bought|sells|sold|wants|decide|went|earns|pays|paid|and [A-Z])"
)
_VERB = re.compile(r" (?:[a-z]{1,20}(?:s|ed)|had|can|will)\b")
_PRONOUN = re.compile(r"\b(?:s?he|his|her|him)\b", re.IGNORECASE)
_EPONYM = re.compile(
    r"(?:['’]s)? (?:law|rule|theor|principle|equation|formula|transform|series|test|model|effect"
    r"|number|constant|method|distribution|cycle|matri|syndrome|disease|algorithm|paradox)",
    re.IGNORECASE,
)
_NOT_NAMES = frozenset(
    re.findall(
        r"\w+",
        "after an as at each every find for he her his how if in it let many on one she some that "
        "the then there these they this two what when where which who why you",
    )
)


def masked(question: str) -> str:
    """The stem of a question, with `#` for each number and `X` for each name."""
    if len(question) > 2 * _EDGE:
        question = f"{question[:_EDGE]} {question[-_EDGE:]}"
    stem, *options = _OPTION.split(question)
    if len(options) < 2 or len(stem.split()) < _MIN_STEM_WORDS:
        stem = "\n".join([stem, *options])
    words = _without_names(_NUMBER.sub("#", stem)).split()
    return " ".join(
        words if len(words) <= _HEAD + _TAIL else [*words[:_HEAD], "…", *words[-_TAIL:]]
    )


def _without_names(text: str) -> str:
    capitals = list(_NAME.finditer(text))
    if len(capitals) > 0.6 * len(text.split()):  # A title, where capitals mean nothing.
        return text
    story = bool(_PRONOUN.search(text))
    names = {word[0] for word in capitals if _is_name(word, text, story=story)}
    return _NAME.sub(lambda word: "X" if word[0] in names else word[0], text)


def _is_name(word: re.Match[str], text: str, *, story: bool) -> bool:
    """Whether a word is a person's name, to be masked.

    The name in "Newton's law" is kept, since it tells the skill. A sentence's first word has a
    capital anyway, so it counts only where it is used as a person would be.
    """
    if word[0].lower() in _NOT_NAMES or _EPONYM.match(text, word.end()):
        return False
    opens = _OPENING.search(text[max(0, word.start() - 5) : word.start()])
    acts = _ACTS.match(text, word.end()) or (story and _VERB.match(text, word.end()))
    return not opens or bool(acts)
