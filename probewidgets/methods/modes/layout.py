"""The map of failures: a disc for each group, with like groups and like failures close together."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from probewidgets.methods.modes import words
from probewidgets.methods.modes.density import Points, principal
from probewidgets.methods.modes.evidence import Failure

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def vocabulary(members: Sequence[Failure]) -> Counter[str]:
    """The words in which a group's errors are told, from up to 80 of its members."""
    some = members[:: len(members) // 80 + 1]
    accounts = zip(some, words.without_topic(some), strict=True)
    texts = (text or " ".join(clue.name for clue in f.clues[:1]) for f, text in accounts)
    return Counter(word for text in texts for word in set(words.content_words(text)))


def likeness_vectors(vocabularies: Sequence[Counter[str]]) -> Points:
    """Rows of unit length, whose products tell how alike the groups' errors are."""
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.feature_extraction.text import TfidfTransformer

    counts = DictVectorizer().fit_transform(
        [dict(each.most_common(50)) or {"": 1} for each in vocabularies]
    )
    vectors: Points = TfidfTransformer().fit_transform(counts).toarray()
    return vectors


def lay_out(groups: Sequence[tuple[Sequence[Failure], Points]]) -> list[Points]:
    """For each group of members and their points, the members' places on the map."""
    if not groups:
        return []
    radii = np.sqrt([len(members) for members, _ in groups])
    preferred = principal(likeness_vectors([vocabulary(members) for members, _ in groups]), 2)
    centres = _pack(preferred, radii + 0.6 + 0.02 * np.linalg.norm(radii))
    return [centre + _disc(points) for centre, (_, points) in zip(centres, groups, strict=True)]


def _disc(points: Points) -> Points:
    """Spread points evenly over a disc, keeping their order along the two main axes."""
    count = len(points)
    turns = np.arange(count)
    grid = np.sqrt(turns + 0.5 * (count > 1))[:, None] * _directions(turns)
    flat = principal(points, 2)
    places: Points = np.empty_like(grid)
    strips = max(1, round(np.sqrt(count)))
    ours, theirs = (
        np.array_split(np.argsort(each[:, 0], kind="stable"), strips) for each in (flat, grid)
    )
    for rows, spots in zip(ours, theirs, strict=True):
        places[rows[np.argsort(flat[rows, 1])]] = grid[spots[np.argsort(grid[spots, 1])]]
    return places


def _pack(preferred: Points, radii: Points) -> Points:
    """Draw discs in from their preferred places, and push apart those that overlap."""
    room = np.linalg.norm(radii)
    centres: Points = preferred * [2 * room, room] + 0.05 * room * _directions(
        np.arange(len(radii))
    )
    apart = radii[:, None] + radii
    np.fill_diagonal(apart, 0)
    for step in range(200):
        if step < 150:
            centres *= (0.992, 0.97)  # The map is wider than it is tall.
        gaps = centres[:, None] - centres
        distances = np.maximum(np.linalg.norm(gaps, axis=2), 1e-9)
        centres += 0.45 * (gaps * (np.maximum(apart - distances, 0) / distances)[..., None]).sum(
            axis=1
        )
    return centres


def _directions(turns: np.ndarray) -> Points:
    return np.column_stack([np.cos(turns * _GOLDEN_ANGLE), np.sin(turns * _GOLDEN_ANGLE)])
