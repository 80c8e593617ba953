"""How far an evaluation's verdicts can be trusted, in words."""

from dataclasses import dataclass

import pandas as pd

from probewidgets.core import frames


@dataclass(frozen=True, slots=True)
class Grading:
    """How the responses were graded, and what the helper made of a sample of the verdicts."""

    how: str = ""
    checked: int = 0
    disputed: tuple[tuple[str, int], ...] = ()
    """The id and repeat of each attempt on which the helper differs from the rules."""

    @property
    def check(self) -> str:
        """Empty if nothing was checked."""
        if not self.checked:
            return ""
        said = f"The helper checked {self.checked} of the rules' verdicts, chosen at random,"
        return f"{said} and disputed {len(self.disputed) or 'none'}."


def mostly_unsure(attempts: pd.DataFrame) -> str:
    """What to lead with when a rate would describe only the few responses that have a score."""
    unsure = attempts["status"] == "unsure"
    graded = attempts[unsure | attempts["score"].notna()]
    if unsure.sum() <= len(graded) / 2:
        return ""
    low, high = (frames.case_scores(graded.fillna({"score": s})).mean() for s in (0.0, 1.0))
    return (
        f"The grader is unsure of {unsure.sum():,} of {len(graded):,} responses, so the accuracy "
        f"could be anything from {low:.0%} to {high:.0%}. Their feedback says why. To settle them, "
        "give the study a helper=, pass your own grader=, or ask the model for just its answer."
    )
