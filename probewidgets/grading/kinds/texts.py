"""Answers that are a name, a word or a short phrase."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from functools import cached_property

from probewidgets.core.parsing.languages import ENGLISH
from probewidgets.core.parsing.prose import (
    UNSPACED,
    bare,
    fold,
    plain,
    sentences,
    stem,
    stems,
    words,
)
from probewidgets.core.parsing.values import same_value
from probewidgets.grading.findings import Finding, Kind, Mention, Outcome, right_if
from probewidgets.grading.kinds import formulas
from probewidgets.grading.kinds.overlap import overlap, places_of
from probewidgets.grading.stance import BRIEF, IDLE, is_claim, is_new, other_words

MAX_RIVALS = 100

_QUOTED = re.compile(
    r"""(?<!\w)(?:["“'‘`]|\*\*)([^"“”'‘’`*\n]{1,200}?)[.,]?(?:["”'’`]|\*\*)(?!\w)"""
)
# "A", "I" and small letters may be words or stray marks, so what follows must set them apart.
_LONE_LETTER = re.compile(
    r"(?<![\w'’-])(?:[^\W\d_](?=[\"'”’*)]|[.,!]|$| is\b)|[B-HJ-Z](?=\s))", re.M
)
_COMPOUND = re.compile(r"-[a-z]{1,3}-[a-z]")  # As in "brother-in-law".
_RELATION = re.compile(r"\b(?:(\w{1,20}) of|near|outside|next to) $", re.I)
_DONE_BY = re.compile(r"\b(\w{1,20}e[dn]) by $")
_HEADING = re.compile(r"[^.,;\n]{0,80}:")
_SEPARATOR = r"(?:,? or|,? and|,) (?:an? |the )?"
_LISTING = re.compile(rf"\b\w{{1,30}}(?:{_SEPARATOR}\w{{1,30}}\b){{1,500}}")
_ASKS_SPELLING = (
    r"\b(?:letters|string|spell\w{0,3}|backwards?|reversed?|anagram|unscramble|"
    r"plural|singular|tense|(?:de|en)(?:code|crypt)|cipher)\b"
)
_HAS_SIGN = r"\w[+#]+$|\b[A-Z]{1,2}-$|^(?:[.!]|[.~]{0,2}/|--)[a-z]\S*$|\w ?[!<>]= ?\S"
_ASKS_CASE = r"upper.?case|lower.?case|capital letters|capitals\b|capitali[sz]e"
_NEGATIONS = frozenset(word.text for word in stems("not non never nothing neither nor isn t"))
_TITLES = frozenset(
    map(
        stem,
        """mount river lake ocean sea city town state republic kingdom king queen president saint
        pope lord general""".split(),
    )
)
"""Words that say what a named thing is, and so do not make it another."""


class Text(Kind):
    name = "text"

    def whole(self, text: str) -> Finding | None:
        reference = self.target.reference
        if len(text) > 2 * len(reference) + 40:
            return None
        if text == reference or (not self._is_literal and same_value(text, reference)):
            return Finding("correct", text)
        if len(reference) == 1 and formulas.is_maths(text):
            return formulas.Formula(self.target).whole(text)  # The letter is a variable.
        is_plain = self.target.language is None and len(words(text)) <= len(words(reference))
        return self.otherwise(text) if is_plain else None

    def mentions(self, text: str) -> list[Mention]:
        reference = self.target.reference
        if len(reference) == 1 and reference.isascii() and not self._is_literal:
            letters = [(m, fold(m[0])) for m in _LONE_LETTER.finditer(text)]
            return [Mention(*m.span(), s, right_if(s == fold(reference))) for m, s in letters]
        right = [
            Mention(a, b, reference, self._outcome_at(text, a, b)) for a, b in self._places(text)
        ]
        named = "|".join(map(re.escape, self._offered))
        offered = re.finditer(rf"(?<!\w)(?:{named})(?!\w)", text, re.I) if named else ()
        rivals = [Mention(*m.span(), fold(m[0]), "wrong") for m in offered]
        rivals += self._new_claims(text, right) if right else []
        apart = [r for r in rivals if all(r.end <= m.start or r.start >= m.end for m in right)]
        return sorted(right + apart, key=lambda mention: mention.start)

    def otherwise(self, text: str) -> Finding:
        """The answer is taken to be the last new quotation, or what the first sentence adds."""
        outcome = "wrong" if self._is_strict or self._is_literal else overlap(self.target, text)
        sentence = next((text[a:b] for a, b in sentences(text)), text)
        quotes = [
            q for q in _QUOTED.findall(sentence) if plain(q) not in self.target.plain_question
        ]
        new = [word for word in stems(sentence) if self._is_new(word.text)]
        if quotes or not new or sentence.count(" ") < 4:
            return Finding(outcome, quotes[-1] if quotes else bare(sentence))
        said = sentence[new[0].start : new[-1].end]
        return Finding(outcome, bare(sentence) if re.search(r'[][()"]', said) else said)

    def given(self) -> Counter[Hashable]:
        reference = self.target.reference
        own = [reference] * (plain(reference) in self.target.plain_question and len(reference) > 1)
        return Counter([*map(fold, self._offered), *own])

    @cached_property
    def _is_literal(self) -> bool:
        """Whether signs or letter case are the point, as in "C++" and "write it in capitals"."""
        reference = self.target.reference
        if not words(reference) or re.search(_HAS_SIGN, reference):
            return True
        return plain(reference) in self.target.plain_question and self.target.asks(_ASKS_CASE)

    @cached_property
    def _is_strict(self) -> bool:
        """Whether the answer is a spelling, or rearranges the question's words."""
        own = plain(self.target.reference).split()
        rearranges = len(own) > 2 and set(own) <= set(self.target.plain_question.split())
        return self.target.exact or rearranges or self.target.asks(_ASKS_SPELLING)

    def _is_new(self, stem: str) -> bool:
        return is_new(stem, self.target) and stem not in _NEGATIONS

    def _places(self, text: str) -> list[tuple[int, int]]:
        if self._is_literal:
            pattern = rf"(?<![a-zA-Z]){re.escape(self.target.reference)}(?![a-zA-Z+#])"
            return [found.span() for found in re.finditer(pattern, text)][:MAX_RIVALS]
        split = words if self._is_strict else stems
        wanted = [word.text for word in split(self.target.reference)]
        has_article = wanted[0] in ("the", "a", "an") and wanted[1:] and not self._is_strict
        return places_of(split(text), wanted[1:] if has_article else wanted)[:MAX_RIVALS]

    def _outcome_at(self, text: str, start: int, end: int) -> Outcome:
        """For the reference at this place. Unsure if it is in a longer name: "West Virginia"."""
        if re.search(r"[^\W_]_$|\b(?:anti|un|ex)-$", text[max(start - 6, 0) : start], re.I):
            return "wrong"
        if re.match(r"_[^\W_]|\.[a-z]{3}|\+\+|#(?!\w)", text[end : end + 4]):
            return "wrong"
        is_spelled_out = fold(self.target.reference).endswith(fold(text[start:end]))
        if text[end : end + 1].isdigit() and not is_spelled_out:
            return "unsure"  # After the very word, a digit is a footnote.
        relation = self._is_off_topic(text, start) and _RELATION.search(text, 0, start)
        if relation and self._is_new(noun := stem(relation[1] or "near")) and noun not in _TITLES:
            return "unsure"  # As in "a suburb of Lyon".
        if len(text) < BRIEF and _COMPOUND.match(text, end):
            return "unsure"
        around = other_words(text, start, end, self.target)
        new = [word for word in around if self._is_new(word.text)]
        before = [w for w in new if text[w.end : start] in ("", " ", "-") and w.end <= start]
        after = [w for w in new if text[end : w.start] in ("", " ", "-") and w.start >= end]
        if self.target.language is not ENGLISH:
            # Its nouns cannot be told from its verbs, so only an answer that stands alone is seen.
            new = [w for w in stems(text) if self._is_new(w.text) and not start <= w.start < end]
            is_longer = (
                new and len(new) <= 1 + bool(UNSPACED.search(text)) and len(text) < BRIEF / 2
            )
            return "unsure" if is_longer and {*new} & {*before, *after} else "correct"
        # At the start of a sentence, a capital does not show that a word is a name.
        is_name = text[start].isupper() and bool(start or not self.target.reference.islower())
        is_name = is_name and not (text[start:end].isupper() and text.count(" ") < 2)
        if is_name and self.target.asks(r"\b(?:who|whom|whose)\b"):
            before = []  # A given name or a title.
        room = BRIEF if " " in self.target.reference else 2 * BRIEF
        for word in before + after if len(text) < room else ():
            is_title = word.text in _TITLES and not self.target.reference.islower()
            if is_title or word.text in self.target.accepted_stems or word.start == end:
                continue
            is_verb = word in before and any(w.end == word.start - 1 for w in around)
            is_all_there_is = len(new) <= 2 and len(text) < BRIEF and not is_verb
            if text[word.start].isupper() if is_name else is_all_there_is:
                return "unsure"
        return "correct"

    def _new_claims(self, text: str, right: list[Mention]) -> Iterator[Mention]:
        """Other answers that the response offers: a few new words that are all a clause adds."""
        is_name = (
            any(text[m.start].isupper() and m.start for m in right)
            or self.target.reference[0].isupper()
        )
        runs: list[list[int]] = []
        for word in stems(text):
            inside = any(m.start <= word.start < m.end for m in right)
            if inside or not self._is_new(word.text) or word.text in self.target.accepted_stems:
                continue
            if runs and text[runs[-1][1] : word.start] in ("", " ", "-"):
                runs[-1][1] = word.end
            else:
                runs.append([word.start, word.end])
        for start, end in runs[:MAX_RIVALS]:
            said = text[start:end]
            if said.count(" ") > 2 or (is_name and not said[0].isupper()) or said[0].isdigit():
                continue
            rival = Mention(start, end, fold(said), "wrong")
            if self._is_rival(text, rival, right):
                yield rival

    def _is_rival(self, text: str, rival: Mention, right: list[Mention]) -> bool:
        """Whether new words are offered as another answer, and do not just describe this one."""
        between = [text[min(m.end, rival.end) : max(m.start, rival.start)] for m in right]
        if any(re.search(r"^\W{0,3}(?:or\b|/)", gap) and len(gap) < 20 for gap in between):
            return True
        if _HEADING.match(text, rival.end):
            return False
        if self._is_subject(text, rival, right):
            return True
        if any(gap in (" ", "-", "") for gap in between):
            return False  # Part of the same name.
        if (
            text[rival.start - 1 : rival.start] == "("
            or " (" in between
            or (", " in between and self.target.asks(r"\bwhere\b"))
        ):
            return False  # A gloss, or the region that a place lies in.
        if (
            text[rival.start - 1 : rival.start] in (*"\"'“",)
            and self.target.reference in self.given()
        ):
            return True  # The reference is quoted only as the question's word.
        if self.target.language is not ENGLISH:
            others = other_words(text, *rival[:2], self.target)
            is_predicate = others and others[-1].end < rival.start - (" " in text[: rival.start])
            if not is_predicate or text[rival.end : rival.end + 1] not in (*".,。，",):
                return False
        is_last_word = len(text) < BRIEF and rival.end >= len(text) - 1
        if is_last_word and text[: rival.start].endswith((" to ", " be ", " is ")):
            return True
        deed = _DONE_BY.search(text, 0, rival.start) if len(text) < 2 * BRIEF else None
        return bool(deed and stem(deed[1]) in self.target.asked) or is_claim(
            text, rival, self.target
        )

    def _is_off_topic(self, text: str, start: int) -> bool:
        """Whether a brief response has none of the question's words before this place."""
        if len(text) >= BRIEF or self.target.language is not ENGLISH:
            return False
        return (self.target.asked - IDLE).isdisjoint(w.text for w in stems(text) if w.end <= start)

    def _is_subject(self, text: str, rival: Mention, right: list[Mention]) -> bool:
        """Whether a brief response is about something else, as "A lion beats a tiger" is."""
        if not self._is_off_topic(text, right[0].start) or rival.value in _TITLES:
            return False
        opens = text[: rival.start].lower() in ("", "a ", "an ", "the ")
        is_one_name = text[rival.start : right[0].end].istitle() and rival.end + 1 >= right[0].start
        is_claimed = any(is_claim(text, mention, self.target) for mention in right)
        return opens and not is_one_name and not is_claimed

    @cached_property
    def _offered(self) -> list[str]:
        """The other answers that the question offers: what it lists, quotes or names alongside."""
        reference, question = self.target.reference, self.target.question
        if plain(reference) not in self.target.plain_question:
            return []
        groups = [re.split(_SEPARATOR, listed[0]) for listed in _LISTING.finditer(question)]
        groups.append(_QUOTED.findall(question))
        if len(question) < 600 and self.target.language is ENGLISH:
            subjects = "" if reference in self.target.request else self.target.request
            names = re.findall(r"\b[A-Z][a-z]{1,30}\b", question)
            common = set(re.findall(r"\b[a-z]+\b", question)) | IDLE
            groups.append([n for n in names if n.lower() not in common and n not in subjects])
        found = (item for group in groups if fold(reference) in map(fold, group) for item in group)
        return [item for item in dict.fromkeys(found) if fold(item) != fold(reference)][:MAX_RIVALS]
