"""From the network's frames to spellings: the likeliest ones, and the likelihood of a given one.

`frames` are log probabilities by frame and symbol. Under CTC a spelling's likelihood is the sum
over all ways to lay its symbols on the frames in order, with blanks between them.
"""

import math
from collections import defaultdict
from collections.abc import Container
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from tocstream.models.reader.network import Floats
from tocstream.models.reader.symbols import BLANK, SPACE

Codes = tuple[int, ...]
"""Places in the alphabet."""

BEAM_WIDTH = 8
MIN_PATH_SHARE = 0.001
MAX_BLENDED_CHANGES = 6
WIDE_GAP_FRAMES = 12
NEVER_LOG = -30.0
MIN_SYMBOL_LOG = -6.0
"""A symbol that the image makes less likely than this is never proposed."""


def log_probabilities(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


def with_wide_spaces(frames: Floats, inked: NDArray[np.bool_]) -> Floats:
    """Put a space at each end of a gap that is wider than the network can see across."""
    places = np.flatnonzero(inked | (frames.argmax(axis=1) > SPACE))
    for gap in np.flatnonzero(np.diff(places) > WIDE_GAP_FRAMES).tolist():
        ends = [places[gap] + 2, places[gap + 1] - 2]
        frames[ends] = NEVER_LOG
        frames[ends, SPACE] = 0
    return frames


def word_spans(frames: Floats) -> list[tuple[int, int]]:
    """The frames of each word: from the space before it up to the space after it."""
    best = frames.argmax(axis=1)
    edges = [0, *np.flatnonzero(best == SPACE).tolist(), len(best)]
    spans = pairwise(edges)
    return [(start, stop) for start, stop in spans if (best[start:stop] > SPACE).any()]


def rival_chances(frames: Floats) -> Floats:
    """For each frame, the chance of a symbol that would change the likeliest spelling.

    That a symbol starts a frame sooner or ends a frame later changes nothing.
    """
    best, rows = frames.argmax(axis=1), np.arange(len(frames))
    before, after = np.roll(best, 1), np.roll(best, -1)
    is_gap = best <= SPACE
    spare = is_gap | (best == before) | (best == after)
    harmless = np.exp(frames[rows, best]) * ~is_gap + spare * np.exp(frames[:, BLANK])
    harmless += is_gap * np.exp(frames[:, SPACE])
    for neighbour in (before, np.where(after == before, BLANK, after)):
        harmless += is_gap * (neighbour > SPACE) * np.exp(frames[rows, neighbour])
    return np.asarray(np.maximum(1 - harmless, 0), np.float32)


def without_outer_spaces(frames: Floats) -> Floats:
    """A word's frames, in which a space before its first symbol or after its last is a blank."""
    inked = np.flatnonzero(frames.argmax(axis=1) > SPACE)
    outer = np.ones(len(frames), bool)
    if len(inked):
        outer[inked[0] + 1 : inked[-1]] = False
    frames = frames.copy()
    frames[outer, BLANK] = np.logaddexp(frames[outer, BLANK], frames[outer, SPACE])
    frames[outer, SPACE] = -np.inf
    return frames


def likely_spellings(frames: Floats) -> dict[Codes, float]:
    """The best few spellings and their log likelihoods, by prefix beam search."""
    rows, codes = np.nonzero(frames > MIN_SYMBOL_LOG)
    choices: list[list[tuple[int, float]]] = [[] for _ in frames]
    for row, code, chance in zip(
        rows.tolist(), codes.tolist(), np.exp(frames[rows, codes]).tolist(), strict=True
    ):
        choices[row].append((code, chance))
    beam: list[tuple[Codes, float, float]] = [((), 1.0, 1.0)]
    for options, last in zip(choices, [[], *choices], strict=False):
        if len(options) == len(last) == 1 and options[0][0] == last[0][0]:
            continue  # a certain blank or symbol goes on
        closed: dict[Codes, float] = defaultdict(float)  # the paths that end in a blank
        totals: dict[Codes, float] = defaultdict(float)
        floor = beam[0][1] * MIN_PATH_SHARE
        for prefix, total, blank in beam:
            for code, chance in options:
                if total * chance < floor:
                    continue
                if code == BLANK:
                    closed[prefix] += total * chance
                    totals[prefix] += total * chance
                elif prefix and code == prefix[-1]:
                    totals[prefix] += (total - blank) * chance
                    totals[(*prefix, code)] += blank * chance
                else:
                    totals[(*prefix, code)] += total * chance
        best = sorted(totals, key=totals.__getitem__, reverse=True)[:BEAM_WIDTH]
        beam = [(prefix, totals[prefix], closed[prefix]) for prefix in best] or beam
    return {prefix: math.log(total) for prefix, total, _ in beam if total > 0}


def blends(frames: Floats, spellings: dict[Codes, float], other: Codes) -> dict[Codes, float]:
    """Another witness's spelling, and the steps to it from the best of ours, the cheapest first.

    In a long word both are often wrong, in different places.
    """
    best = max(spellings, key=spellings.__getitem__)
    blocks = Levenshtein.opcodes(best, other)
    found: dict[Codes, float] = {}

    def weigh(taken: Container[int]) -> float:
        """Of the spelling that follows the other in these blocks."""
        parts = (
            other[block.dest_start : block.dest_end]
            if n in taken
            else best[block.src_start : block.src_end]
            for n, block in enumerate(blocks)
        )
        codes = tuple(chain.from_iterable(parts))
        if codes not in found:
            found[codes] = spellings.get(codes) or log_likelihood(frames, codes)
        return found[codes]

    changes = [n for n, block in enumerate(blocks) if block.tag != "equal"]
    if len(changes) <= MAX_BLENDED_CHANGES:
        changes.sort(key=lambda n: -weigh([n]))
        for count in range(2, len(changes)):
            weigh(changes[:count])
    weigh(changes)
    return {codes: log for codes, log in found.items() if log > -math.inf}


def lattice(frames: Floats, codes: Codes, merge: np.ufunc) -> NDArray[np.float64]:
    """Log likelihoods by frame and state. State 2n + 1 is symbol n, and even states are blanks.

    `merge` joins the paths into a state: `np.logaddexp` sums them, `np.maximum` keeps the best.
    """
    states = np.full(2 * len(codes) + 1, BLANK)
    states[1::2] = codes
    skip = np.full(len(states), -np.inf)
    skip[2:][states[2:] != states[:-2]] = 0
    table = np.full((len(frames) + 1, len(states) + 2), -np.inf)
    table[0, 2] = 0
    for row, emitted in enumerate(frames[:, states]):
        last = table[row]
        table[row + 1, 2:] = merge(merge(last[2:], last[1:-1]), last[:-2] + skip) + emitted
    return table[1:, 2:]


def log_likelihood(frames: Floats, codes: Codes) -> float:
    """Of one spelling. It is minus infinity if the spelling does not fit on the frames."""
    if len(frames) < max(len(codes), 1):
        return -math.inf
    return float(np.logaddexp.reduce(lattice(frames, codes, np.logaddexp)[-1, -2:]))
