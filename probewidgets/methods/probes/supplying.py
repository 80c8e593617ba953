"""Asks a proposer again and again until there are enough usable probes."""

from collections.abc import Collection, Sequence
from random import Random

from probewidgets.core.ports import Propose
from probewidgets.core.records import Case, ProbeRequest
from probewidgets.errors import CapReached

_MAX_REJECTIONS_IN_A_ROW = 16
"""After this many, the proposer is taken to have no more probes."""
_BATCH = 64
_EXAMPLES = 5


def supply(
    propose: Propose,
    anchors: Sequence[Case],
    count: int,
    *,
    seed: int,
    topic: str | None,
    avoid: Collection[str],
) -> list[Case]:
    """Up to `count` probes like the anchors that can be scored.

    `avoid` holds fingerprints, or bare questions, which rule a question out in any setting.
    """
    rng = Random(seed)
    shuffled = rng.sample(list(anchors), len(anchors))
    # A change costs nothing, so every anchor gets its turn before giving up.
    max_rejections = (
        _MAX_REJECTIONS_IN_A_ROW if propose.writes_new else _MAX_REJECTIONS_IN_A_ROW + len(shuffled)
    )
    seen, not_yet_replayed = set(avoid), set(avoid)
    cases: list[Case] = []
    asked = rejections = 0
    while len(cases) < count and rejections < max_rejections:
        requests = []
        for turn in range(
            asked, asked + min(count - len(cases), _BATCH if cases else _MAX_REJECTIONS_IN_A_ROW)
        ):
            examples = tuple(
                shuffled[(turn + step) % len(shuffled)]
                for step in range(min(_EXAMPLES, len(shuffled)))
            )
            requests.append(ProbeRequest("generated", examples, rng.randrange(2**31), topic=topic))
        asked += len(requests)
        try:
            proposals = propose(requests, seen)
        except CapReached:
            if not cases:
                raise
            break  # What is paid for is returned; the next call meets the cap again.
        for proposal in proposals:
            rejections += 1
            if (case := proposal.case) is None:
                continue
            known_as = {case.fingerprint, case.question}
            if not proposal.rejected and not any(name in avoid for name in known_as):
                cases.append(case)
                seen.add(case.fingerprint)
                rejections = 0
            elif known_as & not_yet_replayed:
                # An earlier call with this seed made this probe, and its stored reply was replayed.
                # That is no rejection: new probes come once those replies are used up.
                not_yet_replayed -= known_as
                rejections = 0
    return cases
