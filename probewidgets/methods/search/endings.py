"""Why a search ends before its budget does."""

from collections import Counter
from collections.abc import Sequence

from probewidgets.core.records import Json
from probewidgets.methods.search.tree import Tree

MAX_IN_A_ROW = 32
"""The search ends after this many proposals in a row are rejected, or first answers go unscored."""
MAX_REJECTIONS_WITHOUT_HELPER = 400
"""With no helper, a rejection costs only time."""


def reason_to_give_up(tree: Tree, helper: str | None) -> str | None:
    """Why more proposals or more answers would be wasted, or None."""
    if helper and (streak := tree.rejected_in_a_row) >= MAX_IN_A_ROW:
        return (
            f"The last {streak} proposals of the helper {helper!r} were all rejected "
            f"({_tallied(tree.rejected[-streak:])}). Read them in `.rejected`, and try a "
            "stronger helper, or none. A larger budget gives this one another try."
        )
    latest = tree.rejected[-MAX_REJECTIONS_WITHOUT_HELPER:]
    if (
        not helper
        and len(latest) == MAX_REJECTIONS_WITHOUT_HELPER
        and latest[0]["after"] == len(tree.probes)
    ):
        return (
            f"None of the last {len(latest)} changes could be made ({_tallied(latest)}). "
            "A `helper` can write new questions."
        )
    if any(node.failed is not None for node in tree.probes):
        return None
    statuses = Counter(node.status for node in tree.probes if node.status)
    if statuses.total() < MAX_IN_A_ROW:
        return None
    return (
        f"None of the first {statuses.total()} answers could be scored (most have the status "
        f"{statuses.most_common(1)[0][0]!r}). Read their `feedback` in `.to_frame()`, and "
        "check that the model answers and that the cases have references."
    )


def nothing_left(tree: Tree, helper: str | None) -> str:
    reason = "There is nothing new left to ask in the branches that are open"
    if not tree.rejected:
        return f"{reason}. Start from more cases, or from tasks with wider ranges."
    advice = "Start from more cases" if helper else "A `helper` can write new ones"
    return f"{reason} (rejected: {_tallied(tree.rejected)}). {advice}."


def _tallied(rejections: Sequence[Json]) -> str:
    reasons = Counter(rejection["rejected"] for rejection in rejections)
    return ", ".join(f"{reason}: {count}" for reason, count in reasons.most_common())
