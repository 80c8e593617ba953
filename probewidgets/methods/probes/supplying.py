"""Asks a proposer again and again until there are enough usable probes."""

from collections.abc import Collection, Sequence
from random import Random

from probewidgets.core.ports import Propose
from probewidgets.core.records import Case, ProbeRequest
from probewidgets.errors import CapReached

_PATIENCE = 16
"""Requests in a row that may be rejected before there is taken to be no more."""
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
    ring = rng.sample(list(anchors), len(anchors))
    # A change costs nothing, so every anchor gets its turn before giving up.
    patience = _PATIENCE if propose.writes_new else _PATIENCE + len(ring)
    seen, unmet = set(avoid), set(avoid)
    cases: list[Case] = []
    asked = idle = 0
    while len(cases) < count and idle < patience:
        requests = []
        for turn in range(asked, asked + min(count - len(cases), _BATCH if cases else _PATIENCE)):
            examples = tuple(
                ring[(turn + step) % len(ring)] for step in range(min(_EXAMPLES, len(ring)))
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
            idle += 1
            if (case := proposal.case) is None:
                continue
            known_as = {case.fingerprint, case.question}
            if not proposal.rejected and not any(name in avoid for name in known_as):
                cases.append(case)
                seen.add(case.fingerprint)
                idle = 0
            elif known_as & unmet:
                # An earlier call with this seed made it. New ones lie beyond its stored replies.
                unmet -= known_as
                idle = 0
    return cases
