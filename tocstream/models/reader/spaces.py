"""Spaces that the network saw inside words. It sees only a few letters, and not the whole line."""

from itertools import pairwise

import numpy as np

from tocstream.models.reader.lexicon import Lexicon
from tocstream.models.reader.network import FRAME_WIDTH
from tocstream.models.reader.reading import Reading
from tocstream.models.reader.rows import ScanRow
from tocstream.models.reader.verifier import CORE_ROWS, INK_LEVEL

NARROW, VERY_NARROW = 0.65, 0.4
"""Of the line's usual space."""
REACH_FRAMES = 2
"""A space is read this near to its gap."""


def close_false_spaces(row: ScanRow, lexicon: Lexicon) -> None:
    """Join the words across a narrow gap that make one word, or that are none on their own."""
    if row.hinted or len(row.readings) < 3:
        return
    gaps = _gaps(row)
    shares = gaps / max(float(np.quantile(gaps, 0.6)), 1)
    joined = row.readings[:1]
    for word, share in zip(row.readings[1:], shares.tolist(), strict=True):
        last = joined[-1]
        if share < NARROW and _are_one(last.text, word.text, share, lexicon):
            text, confidence = last.text + word.text, min(last.confidence, word.confidence)
            joined[-1] = Reading(last.start, word.stop, text, confidence, lexicon.knows(text))
        else:
            joined.append(word)
    row.readings = joined


def _are_one(first: str, second: str, share: float, lexicon: Lexicon) -> bool:
    ends = first[-1:] + second[:1]
    if len(ends) < 2 or not (ends.isalpha() or ends.isdecimal()):
        return False
    are_words = lexicon.knows(first) and lexicon.knows(second)
    if lexicon.knows(first + second):
        return share < VERY_NARROW or not are_words
    return share < VERY_NARROW and not are_words and not second[0].isupper()


def _gaps(row: ScanRow) -> np.ndarray:
    """The width of the paper between each two words."""
    inked = np.flatnonzero((row.strip[CORE_ROWS] >= INK_LEVEL).any(axis=0))
    starts, widths = inked[:-1], np.diff(inked) - 1
    reach = REACH_FRAMES * FRAME_WIDTH
    return np.array(
        [
            widths[(starts < right + reach) & (starts + widths > left - reach)].max(initial=0)
            for word, after in pairwise(row.readings)
            for left, right in [(word.stop * FRAME_WIDTH, after.start * FRAME_WIDTH)]
        ]
    )
