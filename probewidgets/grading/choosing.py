"""Choosing a response's answer among several values, of which only some may be right.

Working ends with its answer, and prose starts with it, unless a clause claims another value. A
rival is a wrong value beside a right one.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from probewidgets.core.parsing.prose import sentences
from probewidgets.grading.candidates import is_result
from probewidgets.grading.findings import CONFLICT, Finding, Kind, Mention, best
from probewidgets.grading.stance import BRIEF, CONTRAST, is_claim, other_words

_CONCLUDES = re.compile(r"\b(?:so|therefore|thus|hence|in total|altogether|finally)\b", re.I)


def choose(text: str, candidates: list[Mention], kind: Kind) -> Finding | None:
    """The finding for the value that is the answer. Unsure if a rival could as well be."""
    if not candidates:
        return None
    chosen = _Chooser(text, candidates, kind).answer()
    if chosen is None:
        return Finding("unsure", text[candidates[0].start : candidates[-1].end], CONFLICT)
    return Finding(chosen.outcome, text[chosen.start : chosen.end])


@dataclass(frozen=True)
class _Chooser:
    """The rules for one response. Each gives None where it cannot tell."""

    text: str
    candidates: list[Mention]
    kind: Kind

    def answer(self) -> Mention | None:
        first, last = self.candidates[0], self.candidates[-1]
        if first is last:
            return first
        is_working = self._is_working()
        if len({m.outcome for m in self.candidates}) == 1:
            return last if is_working else first
        # A response may give the right answer first, and then show its working.
        answers_first = self._opens_with_claim and first.outcome == "correct"
        if is_working and not (answers_first and last not in self._claims):
            return self._in_working()
        if not self._right:
            return None
        chosen = max(self._right, key=lambda m: (m in self._claims, self._closeness(m)))
        rivals = [m for m in self.candidates if m.outcome == "wrong"]
        if len(self.text) < BRIEF:
            return self._in_brief_prose(chosen, rivals)
        return None if any(self._competes(rival, chosen) for rival in rivals) else chosen

    def _is_working(self) -> bool:
        """Whether the text calculates, or leads to its last value with a word such as "so"."""
        text, first, last = self.text, self.candidates[0], self.candidates[-1]
        if self.kind.name == "text" and len(text) >= 2 * BRIEF:
            return False
        since = max(self._last_sentence, first.end)
        return "=" in text or bool(_CONCLUDES.search(text, since, last.start))

    def _in_working(self) -> Mention | None:
        """The last result. A wrong one counts only if no right value could be meant instead."""
        text = self.text
        ending = [m for m in self.candidates if m.start >= self._last_sentence]
        results = [m for m in ending if is_result(text, m)] or ending
        final = results[-1]
        if len({m.outcome for m in results}) > 1 and not is_result(text, final):
            return None
        if final.outcome == "correct":
            return final
        alternatives = [m for m in ending if m.start > final.start]
        if self._opens_with_claim:
            alternatives.append(self.candidates[0])
        if final not in self._claims and not _CONCLUDES.search(text, self._last_sentence):
            # The last sentence may be only a remark that follows the real result.
            alternatives += [m for m in self.candidates if is_result(text, m)][-1:]
        return final if best(m.outcome for m in alternatives) == "wrong" else None

    def _in_brief_prose(self, chosen: Mention, rivals: list[Mention]) -> Mention | None:
        text, last = self.text, self.candidates[-1]
        claimed = [m for m in rivals if m in self._claims]
        if chosen in self._claims:
            turns_away = CONTRAST.search(text, chosen.end, last.start) and is_result(text, last)
            return None if claimed or turns_away else chosen
        # "The capital is Sydney, near Canberra" has the reference only in passing.
        closer = [m for m in claimed if self._closeness(m) > self._right_closeness]
        return closer[0] if len(closer) == 1 and not is_result(text, chosen) else None

    def _competes(self, rival: Mention, chosen: Mention) -> bool:
        """In longer prose, a rival must be put forward, and fit the question at least as well."""
        text, is_claimed = self.text, chosen in self._claims
        closeness, right_closeness = self._closeness(rival), self._right_closeness
        is_short, is_long = len(text) < 2 * BRIEF, len(text) > 2 * BRIEF
        is_in_passing = not is_claimed and not is_result(text, chosen)
        if is_short and is_in_passing and closeness > right_closeness:
            return True
        opens_sentence = text[: rival.start].rstrip("* ")[-1:] in ("", ".", "!", "\n")
        if not opens_sentence and not is_result(text, rival):
            return False
        between = text[min(chosen.end, rival.end) : max(chosen.start, rival.start)]
        if is_long and ". " not in between and not CONTRAST.search(between):
            return False  # Both are part of one statement.
        if rival not in self._claims:
            comes_first = rival.start < self._right[0].start
            return comes_first and not is_claimed and closeness > right_closeness
        is_last_word = not text[rival.end :].strip(" .!*")
        if is_short and (is_last_word or (rival == self.candidates[0] and is_in_passing)):
            return True
        if is_result(text, chosen) and (is_claimed or right_closeness):
            return False
        if closeness == right_closeness:
            return closeness > 1 and not is_claimed
        return closeness > max(right_closeness, 1 if is_long else 0)

    def _closeness(self, mention: Mention) -> int:
        """How many of the question's words stand in a value's clause."""
        said = other_words(self.text, mention.start, mention.end, self.kind.target)
        return len({word.text for word in said} & self.kind.target.asked)

    @cached_property
    def _right(self) -> list[Mention]:
        return [m for m in self.candidates if m.outcome == "correct"]

    @cached_property
    def _right_closeness(self) -> int:
        return max(map(self._closeness, self._right))

    @cached_property
    def _claims(self) -> list[Mention]:
        return [m for m in self.candidates if is_claim(self.text, m, self.kind.target)]

    @cached_property
    def _opens_with_claim(self) -> bool:
        first = self.candidates[0]
        return first in self._claims and "=" not in self.text[: first.end + 3]

    @cached_property
    def _last_sentence(self) -> int:
        """Where the sentence with the last candidate starts."""
        last = self.candidates[-1]
        return max(start for start, _ in sentences(self.text) if start <= last.start or not start)
