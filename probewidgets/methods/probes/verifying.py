"""Decides whether a helper's reference can be trusted."""

import itertools
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from probewidgets.core.records import Case, Verification
from probewidgets.methods.probes import rejections
from probewidgets.methods.probes.deriving import Derivation, Deriver
from probewidgets.methods.probes.screening import wrong_answers

_SLIP_RATE = 0.3
"""The share of wrong derivations that verification is built to withstand."""
_OPEN_ALTERNATIVES = 10
"""An open question is taken to have this many wrong answers, since mistakes tend to coincide."""
_TOLERATED = 0.003
"""Wrong references accepted per right one. It is low because each would show up as a failure."""
_ERRATIC = 0.25
"""If more than this share of a batch is disputed, the others need one more derivation each."""


@dataclass
class Claim:
    """The derivations of one question's answer so far. The first gives the reference."""

    case: Case
    """Without its reference."""
    derivations: list[Derivation] = field(default_factory=list)
    rejected: str | None = None

    @property
    def answer(self) -> str:
        return self.derivations[0].answer if self.derivations else ""

    def is_open(self, extra: int = 0) -> bool:
        """Whether it needs another derivation, if `extra` more than usual are wanted."""
        needed = derivations_needed(wrong_answers(self.case.question, self.answer)) + extra
        return self.rejected is None and len(self.derivations) < needed

    @property
    def verification(self) -> Verification:
        if self.rejected == rejections.DISAGREEMENT:
            return "disputed"
        return "unverified" if self.rejected or self.is_open() else "verified"

    @property
    def evidence(self) -> str:
        return "\n\n".join(f"{number}. {step}" for number, step in enumerate(self.derivations, 1))


def derivations_needed(wrong: int | None) -> int:
    """How many must agree. The fewer wrong answers there are, the sooner slips agree by chance."""
    wrong = min(wrong or _OPEN_ALTERNATIVES, _OPEN_ALTERNATIVES)
    count = 2
    while wrong * (_SLIP_RATE / wrong / (1 - _SLIP_RATE)) ** count > _TOLERATED:
        count += 1
    return count


def verify(claims: Collection[Claim], derive: Deriver, same: Callable[[str, str], bool]) -> None:
    """Add derivations to each claim until enough agree, or until one fails or disagrees."""
    for turn in itertools.count():
        disputed = sum(claim.rejected == rejections.DISAGREEMENT for claim in claims)
        extra = disputed > _ERRATIC * len(claims)
        pending = [claim for claim in claims if claim.is_open(extra)]
        if not pending:
            return
        # Two methods are enough: a closed question's further derivations may reuse them.
        earlier = [claim.derivations[-1].program if turn == 1 else "" for claim in pending]
        derived = derive([claim.case for claim in pending], turn, earlier)
        for claim, derivation in zip(pending, derived, strict=True):
            claim.derivations.append(derivation)
            if derivation.rejected:
                claim.rejected = derivation.rejected
            elif derivation.answer != claim.answer and not same(derivation.answer, claim.answer):
                claim.rejected = rejections.DISAGREEMENT
