"""Connected pieces of ink, and what their sizes say about the type."""

import cv2
import numpy as np
from numpy.typing import NDArray

from tocstream.pages.scan import Pixels

Marks = NDArray[np.int32]
LEFT, TOP, WIDTH, HEIGHT, AREA = range(5)
MIN_LETTER_PIXELS = 4
MAX_LETTER_SHARE = 1 / 12
"""Of the image's longer side."""


def find_marks(ink: Pixels) -> Marks:
    """Left, top, width, height and area of each piece."""
    return np.asarray(cv2.connectedComponentsWithStats(ink)[2][1:], np.int32)


def letter_height(marks: Marks, shape: tuple[int, ...]) -> float:
    """The height of the commonest letters, or 0. Weighing by height keeps dots and dust out."""
    heights, widths = marks[:, HEIGHT], marks[:, WIDTH]
    likely = (heights >= MIN_LETTER_PIXELS) & (heights <= max(shape) * MAX_LETTER_SHARE)
    likely &= (widths * 6 >= heights) & (widths <= 12 * heights)
    if not likely.any():
        return 0.0
    heights = heights[likely]
    return float(np.quantile(heights, 0.4, weights=heights**2.0, method="inverted_cdf"))


def letters(marks: Marks, height: float) -> Marks:
    """The marks that are about as tall as letters."""
    heights = marks[:, HEIGHT]
    return marks[(heights > 0.6 * height) & (heights < 2.5 * height)]
