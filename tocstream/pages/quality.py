"""Measures of the image that depend little on what is printed, and a fingerprint of what is."""

import cv2
import numpy as np

from tocstream.pages import marks as mk
from tocstream.pages.scan import Pixels

SAMPLED_LETTERS = 64
SAMPLED_ROW = 23
MIN_LETTERS = 20
FINGERPRINT_SIDE = 16
MIN_PRINTED_SHARE = 0.005
"""A page with less ink is blank: its dust and streaks may be the scanner's own."""


def sharpness(gray: Pixels, letters: mk.Marks) -> float | None:
    """The share of the way from paper to ink that the edge of a letter covers in one pixel.

    `gray` is the master, untouched, and `letters` are in its pixels. Bilevel masters give 1.
    """
    if len(letters) < MIN_LETTERS:
        return None
    steepness = []
    for left, top, right, bottom in letters[:: 1 + len(letters) // SAMPLED_LETTERS].tolist():
        patch = gray[max(0, top - 3) : bottom + 3, max(0, left - 3) : right + 3].astype(np.int16)
        # A shaken camera blurs one direction only, so the worse direction counts.
        steps = [np.abs(np.diff(patch, axis=axis)).max(initial=0) for axis in (0, 1)]
        steepness.append(min(steps) / max(np.ptp(patch), 1))
    return float(np.median(steepness))


def stroke_width(bilevel: Pixels) -> float:
    """The usual length of a run of black pixels, on a sample of the rows."""
    edges = np.flatnonzero(np.diff(bilevel[::SAMPLED_ROW].ravel(), prepend=255, append=255))
    return float(np.median(edges[1::2] - edges[::2])) if edges.size else 0.0


def fingerprint(ink: Pixels, marks: mk.Marks, letter: float) -> bytes:
    """A thumbnail of the printed area, wherever on the glass it lay. Empty for a blank page."""
    marks = marks[mk.heights(marks) > mk.SMALLEST_LETTER * letter]
    if not len(marks) or cv2.mean(ink[::SAMPLED_ROW])[0] < 255 * MIN_PRINTED_SHARE:
        return b""
    left, top, right, bottom = mk.enclosing(marks)
    step = max(1, min(right - left, bottom - top) // (16 * FINGERPRINT_SIDE))
    size = FINGERPRINT_SIDE, FINGERPRINT_SIDE
    sparse = ink[top:bottom:step, left:right:step]
    return cv2.resize(sparse, size, interpolation=cv2.INTER_AREA).tobytes()
