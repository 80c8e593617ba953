"""Common kinds of error, and the words in which people and judges report them.

They only put a readable name on a cluster of accounts, and play no part in forming it.
"""

import re
from collections.abc import Sequence

_CUES = {
    "Makes a calculation error": "(mis)?calculat|(mis)?comput|arithmetic|simplif",
    "Miscounts": "(mis|double.|over|under)?count(s|ed|ing)\\b|miscount",
    "Uses the wrong operation": "operator|wrong operation|instead of (add|subtract|multipl|divi)",
    "Uses a wrong formula, or misapplies one": "formula|theorem|misappl",
    "Converts units wrongly": "conver(t|sion)",
    "Takes a wrong value from the question": "misread|misquot|referenc(es|ed|ing)"
    "|problem (states|specifies)",
    "Misunderstands the question or a concept": "misunderst|misinterpret|misconception|confus",
    "Builds on a false assumption": "assum|presum|(mistakenly|incorrectly"
    "|wrongly) (believ|think|thought)",
    "Invents information": "hallucinat|fabricat|fictitious|made.up|invent"
    "|not (mentioned|present|provided)",
    "Skips a step": "missing|omit|omission|skip",
    "Overlooks a condition or a case": "overlook|ignor|neglect|forg[eo]t"
    "|(fail\\w* to|not) (consider|account)",
    "Contradicts its own earlier work": "contradict|inconsisten|discrepan",
    "Draws a conclusion that does not follow": "conclu|infer|not (imply|necessarily"
    "|follow)|illogical",
    "Judges an option wrongly": "options?\\b|choices?\\b",
    "Gets a general fact wrong": "usually|typically|generally|primarily|commonly|factual",
    "Breaks the format or the instructions": "format|instruction",
    "Takes the wrong tone": "tone\\b|rude|impolite|verbose",
}
_PATTERNS = {name: re.compile(rf"\b(?:{cues})", re.IGNORECASE) for name, cues in _CUES.items()}
_LEAST_SHARE, _LEAST_LIFT = 0.4, 1.5


def kind_shares(accounts: Sequence[str]) -> dict[str, float]:
    """The share of accounts that speak of each kind, among at most 500 evenly spaced ones."""
    some = accounts[:: len(accounts) // 500 + 1]
    return {
        name: sum(bool(pattern.search(text, 0, 1000)) for text in some) / len(some)
        for name, pattern in _PATTERNS.items()
    }


def kind_of(accounts: Sequence[str], background: dict[str, float]) -> str | None:
    """The kind that these accounts speak of often, and much more often than the others do."""
    shares = kind_shares(accounts)
    best = max(shares, key=lambda name: (shares[name] - background[name], shares[name]))
    stands_out = shares[best] >= min(0.8, _LEAST_LIFT * background[best])
    return best if shares[best] >= _LEAST_SHARE and stands_out else None
