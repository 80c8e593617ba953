"""Cards for causes that rules have proved, as narrow as enough failures allow."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from probewidgets.methods.modes.evidence import Failure

MOST_NARROW, MOST_WIDER = 25, 8
"""At a fineness of 1 and for each depth of name: the most cards with a clue's own name, and the
most with one of its wider names."""
_FEW = 40
"""Among fewer failures than this, two questions make a card. Otherwise it takes three."""


def by_cause(
    failures: Sequence[Failure], fineness: float
) -> Iterator[tuple[str, list[Failure], bool]]:
    """Each card's name, its members, and whether they are just leftovers of narrower cards.

    A failure with several proved causes goes with the commonest. Where too few questions share a
    name, their failures move on to the next wider one. Every name is true of every member.
    """
    counts = Counter(clue.name for failure in failures for clue in failure.clues if clue.proved)
    waiting = []
    for failure in failures:
        proved = [clue for clue in failure.clues if clue.proved]
        # A person's label comes first and has no wider name. It is not outvoted.
        chosen = max(proved, key=lambda c: counts[c.name]) if proved[0].wider else proved[0]
        waiting.append((failure, (chosen.name, *chosen.wider)))
    smallest = max(2, round((2 if len(failures) < _FEW else 3) / fineness))
    room = {True: MOST_NARROW * fineness, False: MOST_WIDER * fineness}
    narrowed: Counter[str] = Counter()
    # Narrow names go first, so that a wider one has gained their leftovers by its turn.
    for depth in range(max((len(names) for _, names in waiting), default=0), 0, -1):
        sharing = defaultdict(list)
        for failure, names in waiting:
            if len(names) == depth:
                sharing[names[0]].append((failure, names))
        waiting = [each for each in waiting if len(each[1]) < depth]
        sizes = {n: len({f.attempt.case.fingerprint for f, _ in s}) for n, s in sharing.items()}
        left = dict(room)
        for name in sorted(sharing, key=lambda name: (-sizes[name], name)):
            members, is_narrowest = sharing[name], name in counts
            if depth == 1 or (sizes[name] >= smallest and left[is_narrowest] >= 1):
                left[is_narrowest] -= 1
                narrowed.update({wider for _, names in members for wider in names[1:]})
                taken = [failure for failure, _ in members]
                shared = _narrowest_shared(taken, name)
                yield shared, taken, shared == name and depth == 1 and narrowed[name] > 1
            else:
                waiting += [(failure, names[1:]) for failure, names in members]


def _narrowest_shared(members: Sequence[Failure], name: str) -> str:
    """The narrowest name that is true of every member. It may be narrower than `name`."""
    clue = members[0].clue(name)
    shared = (each for each in (clue.names if clue else ()) if all(f.clue(each) for f in members))
    return next(shared, name)
