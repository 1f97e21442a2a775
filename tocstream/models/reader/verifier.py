"""The verifier: align a word's image with a proposed text, by dynamic programming."""

import itertools
from dataclasses import dataclass

import numpy as np

from tocstream.models.reader.decoding import Codes, lattice
from tocstream.models.reader.network import FRAME_WIDTH, STRIP_BASELINE, Floats
from tocstream.pages.scan import Pixels

VETO_LOG = -8.0
"""The image vetoes a text if, at any frame, it prefers something else by more than this."""
INK_LEVEL = 128
CORE_ROWS = slice(STRIP_BASELINE - 14, STRIP_BASELINE)


@dataclass(frozen=True)
class Match:
    """A symbol and its columns in the word's image."""

    code: int
    left: int
    right: int


@dataclass(frozen=True)
class Verdict:
    matches: list[Match]
    cuts: list[int]
    """The matches whose ink is in several pieces."""
    merges: list[int]
    """The matches whose ink runs on into the next one."""
    surprise: float
    """By how much the image prefers its own best reading, in log likelihood."""
    accepted: bool


def verify(image: Pixels, frames: Floats, codes: Codes) -> Verdict:
    """Whether the image, for which the reader gave these frames, can show this spelling."""
    table = lattice(frames, codes, np.maximum)
    state = table.shape[1] - 1 - int(table[-1, -2:][::-1].argmax())
    if not codes or not np.isfinite(table[-1, state]):
        return Verdict([], [], [], np.inf, accepted=False)
    path = [state]
    for row in table[-2::-1]:
        may_skip = state % 2 and state > 1 and codes[state // 2] != codes[state // 2 - 1]
        state = max(range(max(0, state - 1 - may_skip), state + 1), key=row.__getitem__)
        path.append(state)
    states = np.array(path[::-1])
    shortfall = np.diff(table[np.arange(len(states)), states], prepend=0) - frames.max(axis=1)
    middles = [
        (np.flatnonzero(states == 2 * n + 1).mean() + 0.5) * FRAME_WIDTH for n in range(len(codes))
    ]
    ink = (image[CORE_ROWS] >= INK_LEVEL).sum(axis=0)
    edges = _edges(ink, middles)
    matches = [Match(*match) for match in zip(codes, edges, edges[1:], strict=False)]
    starts = np.diff(ink > 0, prepend=False) & (ink > 0)
    cuts = [
        n
        for n, match in enumerate(matches)
        if starts[match.left + 1 : match.right].sum() + (ink[match.left] > 0) > 1
    ]
    merges = [n for n, edge in enumerate(edges[1:-1]) if ink[edge]]
    return Verdict(
        matches, cuts, merges, float(-shortfall.sum()), accepted=bool(shortfall.min() > VETO_LOG)
    )


def _edges(ink: np.ndarray, middles: list[float]) -> list[int]:
    """Part each two symbols at the column between them that has least ink."""
    places = np.minimum(np.rint(middles).astype(int), len(ink) - 1).tolist()
    pairs = itertools.pairwise(places)
    return [0, *(left + int(ink[left : right + 1].argmin()) for left, right in pairs), len(ink)]
