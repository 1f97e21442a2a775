"""Connected pieces of ink, and what their sizes say about the type."""

import cv2
import numpy as np
from numpy.typing import NDArray

from tocstream.pages.scan import Pixels

Marks = NDArray[np.int32]
"""A row for each piece: its left, top, right and bottom, the last two exclusive."""
LEFT, TOP, RIGHT, BOTTOM = range(4)

MIN_LETTER_PIXELS = 3
MAX_LETTER_SHARE = 1 / 6
"""Of the image's longer side."""
SIZE_SPREAD = 0.12
"""Letters of one size differ in height by about this share."""


def find_marks(ink: Pixels) -> Marks:
    """Tracing outlines is several times quicker than labelling pixels, on a page of mostly paper."""
    outlines, nesting = cv2.findContours(ink, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = np.flatnonzero(nesting[0, :, 3] < 0) if outlines else []
    marks = np.array([cv2.boundingRect(outlines[index]) for index in outer], np.int32).reshape(
        -1, 4
    )
    marks[:, RIGHT:] += marks[:, :RIGHT]
    return marks


def widths(marks: Marks) -> NDArray[np.int32]:
    return marks[:, RIGHT] - marks[:, LEFT]


def heights(marks: Marks) -> NDArray[np.int32]:
    return marks[:, BOTTOM] - marks[:, TOP]


def centres(marks: Marks) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    return (marks[:, LEFT] + marks[:, RIGHT]) / 2, (marks[:, TOP] + marks[:, BOTTOM]) / 2


def letter_height(marks: Marks, shape: tuple[int, ...]) -> float:
    """The height of the small letters in most of the text, or 0.

    Marks count by their area, which keeps dots and dust out, but only where they have peers of
    their size, which keeps pictures out.
    """
    tall, wide = heights(marks), widths(marks)
    likely = (tall >= MIN_LETTER_PIXELS) & (tall <= max(shape) * MAX_LETTER_SHARE)
    tall = np.sort(tall[likely & (6 * wide >= tall) & (wide <= 12 * tall)])
    if not tall.size:
        return 0.0
    peers = np.searchsorted(tall, tall * (1 + SIZE_SPREAD), "right")
    peers -= np.searchsorted(tall, tall * (1 - SIZE_SPREAD))
    weights = tall**2.0 * np.minimum(peers, 30) ** 2
    return float(np.quantile(tall, 0.3, weights=weights, method="inverted_cdf"))


def letters(marks: Marks, height: float) -> Marks:
    """The marks that are about as tall as letters."""
    tall = heights(marks)
    return marks[(tall > 0.65 * height) & (tall < 2.5 * height)]
