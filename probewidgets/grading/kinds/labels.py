"""Answers that are one of a column's labels, or a set of them."""

import re
from dataclasses import dataclass

from probewidgets.core.parsing.labels import Labels, label_key
from probewidgets.core.parsing.prose import stems
from probewidgets.grading.findings import Finding, Kind, Mention, Outcome, Target, right_if
from probewidgets.grading.stance import IDLE

_AND = re.compile(r"""["'*`]{0,2}(?:,? (?:and|&|\+) |[,;|\n]\s{0,3}(?:[-*•] )?)["'*`]{0,2}""")
_OR = re.compile(r" (?:and|or|&) |/")
_JOINED = re.compile(r"[^\W_]{1,40}(?:[-_][^\W_]{1,40}){1,9}")
_DEGREES = frozenset("very somewhat slightly mostly partly extremely strongly highly anti".split())


def read(target: Target) -> Kind | None:
    right = target.labels and target.labels.named(target.reference)
    return Label(target, target.labels, right) if target.labels and right else None


@dataclass(frozen=True)
class Label(Kind):
    name = "labels"
    labels: Labels
    right: tuple[str, ...]

    def whole(self, text: str) -> Finding | None:
        if picked := self.labels.named(text) or self.labels.named(_OR.sub(",", text)):
            is_hedged = len(picked) > 1 and " or " in text
            return Finding(right_if(picked == self.right and not is_hedged), ", ".join(picked))
        parts = _AND.split(text.strip("[]")) if self.labels.several else [text]
        is_invented = all(label_key(part) and " " not in part.strip() for part in parts)
        return Finding("wrong", text) if is_invented and not re.search("[:=]", text) else None

    def mentions(self, text: str) -> list[Mention]:
        joined = {at: m.span() for m in _JOINED.finditer(text) for at in range(*m.span())}
        found: list[Mention] = []
        for start, end, name in self.labels.mentions(text):
            # The `billing` of `billing_refund` is part of another label.
            span = joined.get(start, (start,))[0], joined.get(end - 1, (0, end))[1]
            picked: tuple[str, ...] = (name if span == (start, end) else text[slice(*span)],)
            if self.labels.several and found and _AND.fullmatch(text, found[-1].end, span[0]):
                span, before = (found[-1].start, span[1]), found.pop().value
                picked = tuple(sorted({*picked, *(before if isinstance(before, tuple) else ())}))
            found.append(Mention(*span, picked, self._compare(picked, text[: span[0]][-30:], text)))
        return found

    def _compare(self, picked: tuple[str, ...], before: str, text: str) -> Outcome:
        if picked != self.right:
            # Prose may name the labels of a set one at a time.
            is_part = set(picked) < set(self.right)
            names_more = is_part and len(self.labels.mentions(text)) > len(picked)
            return "unsure" if names_more else "wrong"
        word = before.split()[-1] if before[-2:-1].isalpha() and before.endswith(" ") else ""
        is_new = word and not (IDLE | self.target.asked).issuperset(w.text for w in stems(word))
        is_name = is_new and word.istitle() and picked[0].istitle()
        return "unsure" if is_name or word.lower() in _DEGREES else "correct"

    def otherwise(self, text: str) -> Finding | None:
        return Finding("wrong", text)
