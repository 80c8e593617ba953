"""Words: taking the topic out of an account, and finding what sets a group's texts apart."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from probewidgets.modes.evidence import Failure

_WORD = re.compile(r"[^\W\d_]+")
_CLAUSE = re.compile(r"[^.,;:!?()\n\d]+")
_READ = 4000
"""Characters of any one text. The embedder reads fewer still."""
_LONGEST_PHRASE = 4


def words_in(text: str) -> list[str]:
    return _WORD.findall(text[:_READ].lower())


@cache
def _stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(ENGLISH_STOP_WORDS)


def content_words(text: str) -> list[str]:
    return [word for word in words_in(text) if len(word) > 2 and word not in _stop_words()]


def without_topic(failure: Failure) -> str:
    """The written account, less its numbers and the words of the question and the response."""
    attempt = failure.attempt
    texts = (attempt.case.question, attempt.response or "", *attempt.case.reference)
    topic = {word.removesuffix("s") for text in texts for word in _WORD.findall(text.lower())}
    words = words_in(failure.written or "")
    return " ".join(word for word in words if word.removesuffix("s") not in topic)


def _phrases(text: str) -> set[str]:
    found = set()
    for clause in _CLAUSE.findall(text[:600]):
        words = words_in(clause)
        ends = [at for at, word in enumerate(words) if len(word) > 2 and word not in _stop_words()]
        for rank, first in enumerate(ends):
            for last in ends[rank : rank + _LONGEST_PHRASE]:
                if last - first < _LONGEST_PHRASE:
                    found.add(" ".join(words[first : last + 1]))
    return found


def phrase_shares(texts: Sequence[str]) -> dict[str, float]:
    """The share of texts that hold each phrase, among at most 2,000 evenly spaced texts."""
    some = texts[:: len(texts) // 2000 + 1]
    counts = Counter(phrase for text in some for phrase in _phrases(text))
    return {phrase: count / len(some) for phrase, count in counts.items()}


def distinctive(texts: Sequence[str], background: dict[str, float], count: int = 3) -> list[str]:
    """Phrases that are common in these texts and rare in the background, with no word twice."""
    least = min(2, len(texts)) / min(len(texts), 2000)

    def weight(phrase: str, share: float) -> float:
        lift = math.log(1.05 * share / background.get(phrase, share))
        # A phrase reads better than a word, so it may be rarer.
        return share * lift * (1 + 0.7 * min(2, len(content_words(phrase)) - 1))

    shares = {phrase: share for phrase, share in phrase_shares(texts).items() if share >= least}
    chosen: list[str] = []
    for phrase in sorted(shares, key=lambda phrase: (-weight(phrase, shares[phrase]), phrase)):
        if len(chosen) == count:
            break
        if not _stems([phrase]) & _stems(chosen):
            chosen.append(phrase)
    return chosen


def _stems(phrases: Iterable[str]) -> set[str]:
    return {word[:5] for phrase in phrases for word in content_words(phrase)}
