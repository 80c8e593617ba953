"""Which prompts the embedded engine should answer together.

CTranslate2 reads a batch in one pass only up to its shortest prompt, and feeds in the rest a
token at a time. So a batch saves the steps of answering apart, and costs a step for each token
between its shortest prompt and its longest. Costs here are in tokens read in one pass, and were
measured with SmolLM2 on one core.
"""

from collections.abc import Sequence

_STEP = 15
"""One step of a batch, whatever its size: all the weights pass through the processor."""
_CONTEXT_TOKEN = 1 / 120
"""What each token of context adds to one prompt's step."""
_USUAL_REPLY = 64


def batches(lengths: Sequence[int], max_tokens: int, room: int) -> list[list[int]]:
    """The cheapest split of rows into runs of like length, each within `room` tokens in all."""
    order = sorted(range(len(lengths)), key=lambda row: lengths[row])
    answering = _STEP * 0.75 * min(max_tokens, _USUAL_REPLY)
    best: list[tuple[float, int]] = [(0, 0)]  # For each count of rows: the cost, and the last cut.
    for end, last in enumerate(order, 1):
        most = max(1, room // (lengths[last] + max_tokens))
        options, squares = [], 0
        for start in reversed(range(max(0, end - most), end)):
            shortest = lengths[order[start]]
            squares += shortest**2
            fed = (squares - (end - start) * shortest**2) / 2 * _CONTEXT_TOKEN
            cost = answering + _STEP * (lengths[last] - shortest) + fed
            options.append((best[start][0] + cost, start))
        best.append(min(options))
    groups, end = [], len(order)
    while end:
        start = best[end][1]
        groups.append(order[start:end])
        end = start
    return groups
