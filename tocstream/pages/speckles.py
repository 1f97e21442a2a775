"""Restore coloured or grey lettering, of which a bilevel scanner leaves only speckles."""

import cv2
import numpy as np

from tocstream.pages import marks as mk
from tocstream.pages.scan import Pixels

# Lengths are in letter heights.
SPECK = 0.45
CELL = 0.25
WORD_GAP = 2.75
LINE_HEIGHTS = (1.0, 5.0)
MIN_SPECKS, SPECKS_A_LETTER = 60, 12
"""A cloud of specks is pale print if it has so many, and so many for each whole letter in it."""
MIN_WIDTH = 1.5
"""Of the cloud's height."""
BLUR = 1 / 50
"""Of the cloud's height."""
GROWTH = np.ones((2, 2), np.uint8)
"""Lets the smallest specks count."""
FULL_INK_QUANTILE = 0.87


def fill_pale_print(gray: Pixels, marks: mk.Marks, letter: float) -> bool:
    """Change `gray` in place, and say whether anything changed."""
    is_speck = np.maximum(mk.widths(marks), mk.heights(marks)) < SPECK * letter
    specks, letters = marks[is_speck], mk.letters(marks, letter)
    changed = False
    for cloud in _clouds(specks, letter):
        left, top, right, bottom = cloud.tolist()
        least = max(MIN_SPECKS, SPECKS_A_LETTER * mk.within(letters, cloud).sum())
        if mk.within(specks, cloud).sum() >= least:
            area = gray[top:bottom, left:right]
            ink = 255 - cv2.erode(area, GROWTH).astype(np.float32)
            density = cv2.GaussianBlur(ink, (0, 0), BLUR * len(area))
            full = max(float(np.quantile(density, FULL_INK_QUANTILE)), 1)
            area[:] = 255 - np.minimum(density / full, 1) * 255
            changed = True
    return changed


def _clouds(specks: mk.Marks, letter: float) -> mk.Marks:
    """The boxes of the groups of specks that have the shape of a line."""
    if len(specks) < MIN_SPECKS:
        return specks[:0]
    cell = CELL * letter
    across, down = ((values / cell).astype(int) for values in mk.centres(specks))
    grid = np.zeros((down.max() + 2, across.max() + 2), np.uint8)
    grid[down, across] = 255
    joined = cv2.dilate(grid, np.ones((3, round(WORD_GAP / CELL)), np.uint8))
    clouds = (mk.find_marks(np.asarray(joined, np.uint8)) * cell).astype(np.int32)
    tall = mk.heights(clouds)
    is_line = (tall > LINE_HEIGHTS[0] * letter) & (tall < LINE_HEIGHTS[1] * letter)
    return clouds[is_line & (mk.widths(clouds) > MIN_WIDTH * tall)]
