"""Notice that an image shows two facing pages."""

import numpy as np

from tocstream.pages import marks as mk

SPREAD_ASPECT = 1.1
GUTTER_ZONE = (0.42, 0.58)
"""Of the width."""
MIN_GUTTER_LETTERS = 4
MIN_PAGE_SHARE = 0.15
"""Of the letters of a spread, on a side that is not blank."""
STRAY_MARKS = 3
"""Bits of the binding's shadow may stand in the gutter."""


def find_gutter(letters: mk.Marks, letter: float, size: tuple[int, int]) -> int | None:
    """The middle of the blank band between two pages, if the image is wide and has one."""
    width, height = size
    if width < SPREAD_ASPECT * height or not len(letters):
        return None
    start, end = (round(share * width) for share in GUTTER_ZONE)
    x = np.sort(np.clip(mk.centres(letters)[0], start, end))
    x = np.concatenate([[start], x, [end]])
    if len(x) <= STRAY_MARKS:
        return None
    spans = x[STRAY_MARKS:] - x[:-STRAY_MARKS]
    widest = int(spans.argmax())
    if spans[widest] < MIN_GUTTER_LETTERS * letter:
        return None
    band = x[widest : widest + STRAY_MARKS + 1]
    gap = int(np.diff(band).argmax())
    middle = round((band[gap] + band[gap + 1]) / 2)
    # A few letters on one side are the far ends of lines, such as a column of page numbers.
    lighter = min(np.count_nonzero(x < middle), np.count_nonzero(x > middle)) - 1
    return middle if lighter <= STRAY_MARKS or lighter >= MIN_PAGE_SHARE * len(letters) else None
