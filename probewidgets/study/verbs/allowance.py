"""What one stage of a verb has spent, and how much more it may spend."""

from probewidgets.study.workspace import Workspace

_FIRST_CALLS = 2
"""Under a cap on cost, this many calls are made first, to learn what one costs."""


class Allowance:
    """A share of what the study's caps had left when it was made."""

    def __init__(self, workspace: Workspace, share: float = 1.0) -> None:
        self._workspace, self._share = workspace, share
        self._start = self._totals()

    def spent(self) -> tuple[int, float]:
        """Calls and dollars since it was made."""
        calls, cost = self._totals()
        return calls - self._start[0], cost - self._start[1]

    def next_calls(self, wanted: int) -> int:
        """How many of so many calls to make next. With the whole share, the caps decide."""
        if self._share >= 1:
            return wanted
        setup, (calls, cost) = self._workspace.setup, self.spent()
        if setup.max_calls is not None:
            wanted = min(wanted, int(self._share * (setup.max_calls - self._start[0])) - calls)
        if setup.max_cost is not None:
            left = self._share * (setup.max_cost - self._start[1]) - cost
            if not calls:
                wanted = min(wanted, _FIRST_CALLS)
            elif cost:
                wanted = min(wanted, int(left * calls / cost))
        return max(wanted, 0)

    def _totals(self) -> tuple[int, float]:
        spending = self._workspace.spending()
        return sum(each.calls for each in spending), sum(each.cost or 0 for each in spending)
