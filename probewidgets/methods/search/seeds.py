"""Seeds: cases answered before the search. Micro steps vary them, and they cost no budget."""

from collections import deque
from collections.abc import Iterable, Iterator

from probewidgets.core.records import Attempt, Json
from probewidgets.methods.search.selection import Choice
from probewidgets.methods.search.tree import Node, Tree


class Seeds:
    """A queue of attempts. What has been taken from it is read from the tree, as a replay would."""

    def __init__(self, attempts: Iterable[Attempt]) -> None:
        self._queue = deque(attempts)

    def any_left(self, tree: Tree) -> bool:
        while self._queue and self._queue[0].case.id in tree.nodes:
            self._queue.popleft()
        return bool(self._queue)

    def left(self, tree: Tree) -> Iterator[Attempt]:
        return (attempt for attempt in self._queue if attempt.case.id not in tree.nodes)

    @staticmethod
    def add_to_tree(seed: Attempt, choice: Choice, tree: Tree) -> tuple[Json, Choice]:
        """The move that adds a seed under a branch, and the choice with that seed as its node."""
        move = Choice(choice.node, "macro").move(
            case=seed.case.to_json(),
            change="answered before this search",
            answer=[seed.verdict.status, seed.verdict.score],
        )
        node = Node(seed.case.id, choice.node, seed.case, failed=seed.failed(tree.pass_mark))
        return move, Choice(node, choice.regime, choice.dig)
