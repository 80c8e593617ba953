"""Words: taking the topic out of an account, and finding what sets a group's texts apart."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from functools import cache

from probewidgets.methods.modes.evidence import Failure

_WORD = re.compile(r"[^\W\d_]+")
_CLAUSE = re.compile(r"[^.,;:!?()\n\d]+")
_MAX_READ = 4000
"""Characters of any one text. The embedder reads fewer still."""
_LONGEST_PHRASE = 4
_MIN_ACCOUNTS_TO_COUNT = 100
# Any account says that something is wrong and that it spoils the result.
_STOCK = re.compile(
    r"(?:lead|result|affect|caus|propagat|occur|step|solution|answer|outcome|error|mistake|model"
    r"|student|response|doe|did)(?:s|e|es|ed|ing)?"
    r"|(?:correct|incorrect|wrong|mistaken|erroneous|actual)(?:ly)?|final|subsequent|doesn|didn"
    r"|occurred|lies|fact|reality"
)


def words_in(text: str) -> list[str]:
    return _WORD.findall(text[:_MAX_READ].lower())


@cache
def _stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(ENGLISH_STOP_WORDS)


def content_words(text: str) -> list[str]:
    return [word for word in words_in(text) if len(word) > 2 and word not in _stop_words()]


def _topic_of(failure: Failure) -> set[str]:
    attempt = failure.attempt
    texts = (attempt.case.question, attempt.response or "", *attempt.case.reference)
    return {_singular(word) for text in texts for word in set(_WORD.findall(text.lower()))}


def _singular(word: str) -> str:
    return word.removesuffix("s")


def without_topic(failures: Sequence[Failure]) -> list[str]:
    """Of each written account, only the words that can tell one kind of error from another.

    Out go numbers, stock words, and the words of its own question and response. With enough
    accounts to judge by, so do rare words and those that belong more to the cases than to accounts.
    """
    in_cases: Counter[str] = Counter()
    accounts = []
    for failure in failures:
        topic = _topic_of(failure) if failure.written else set()
        in_cases.update(topic)
        telling = (w for w in content_words(failure.account) if not _STOCK.fullmatch(w))
        accounts.append([word for word in telling if _singular(word) not in topic])
    if sum(map(bool, accounts)) >= _MIN_ACCOUNTS_TO_COUNT:
        uses = Counter(word for account in accounts for word in set(map(_singular, account)))
        kept = {word for word, count in uses.items() if count >= max(3, in_cases[word] / 2)}
        accounts = [[word for word in account if _singular(word) in kept] for account in accounts]
    return [" ".join(account) for account in accounts]


def speaks_of_errors(phrase: str, telling: Set[str]) -> bool:
    """Whether a phrase has one of the `telling` words, and otherwise only stock ones."""
    own = [word for word in content_words(phrase) if not _STOCK.fullmatch(word)]
    return bool(own) and all(word in telling for word in own)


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
        lift = math.log(1.05 * share / background[phrase])
        # A phrase reads better than a word, so it may be rarer.
        return share * lift * (2.5 if " " in phrase else 1)

    shares = {
        phrase: share
        for phrase, share in phrase_shares(texts).items()
        if share >= least and phrase in background
    }
    chosen: list[str] = []
    for phrase in sorted(shares, key=lambda phrase: (-weight(phrase, shares[phrase]), phrase)):
        if len(chosen) == count:
            break
        if not _stems([phrase]) & _stems(chosen):
            chosen.append(phrase)
    return chosen


def _stems(phrases: Iterable[str]) -> set[str]:
    return {word[:5] for phrase in phrases for word in content_words(phrase)}
