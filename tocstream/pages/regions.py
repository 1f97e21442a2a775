"""Divide a scan into the parts that Tesseract reads one by one."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tocstream.pages import marks as mk
from tocstream.pages.leaders import Tail
from tocstream.pages.scan import PixelBox

MIN_LIST_ROWS = 3
# Lengths are in letter heights.
COLUMN_GAP = 1.5
MIN_COLUMN_WIDTH = 14
"""Anything narrower is numerals that hang beside the text."""


class Region(NamedTuple):
    box: PixelBox
    is_list: bool
    """A list is read row by row. Tesseract's own layout analysis would tear its rows apart."""


def find_regions(page: PixelBox, marks: mk.Marks, tails: list[Tail], letter: float) -> list[Region]:
    """What is above the page's list, the list's columns, and what is below.

    `marks` are those of the page, without the tails' own.
    """
    left, top, right, bottom = page
    rows = np.array([tail.text for tail in tails], np.int32).reshape(-1, 4)
    rows = rows[mk.within(rows, page)]
    if len(rows) < MIN_LIST_ROWS:
        return [Region(page, is_list=False)]
    letters = mk.letters(marks, letter)
    _, first, _, last = mk.enclosing(rows)
    cuts = mk.gaps(letters[:, mk.TOP], letters[:, mk.BOTTOM], 1).mean(axis=1).astype(int)
    start, end = (
        int(cuts[cuts <= first].max(initial=top)),
        int(cuts[cuts >= last].min(initial=bottom)),
    )
    edges = [left, *_gutters(letters[mk.within(letters, (left, start, right, end))], letter), right]
    regions = [
        Region((left, top, right, start), is_list=False),
        *(Region((x0, start, x1, end), is_list=True) for x0, x1 in pairwise(edges)),
        Region((left, end, right, bottom), is_list=False),
    ]
    return [region for region in regions if mk.within(letters, region.box).any()]


def _gutters(letters: mk.Marks, letter: float) -> list[int]:
    if not len(letters):
        return []
    start, _, end, _ = mk.enclosing(letters)
    gutters = []
    for left, right in mk.gaps(
        letters[:, mk.LEFT], letters[:, mk.RIGHT], COLUMN_GAP * letter
    ).tolist():
        if min(left - start, end - right) >= MIN_COLUMN_WIDTH * letter:
            gutters.append(round(right - COLUMN_GAP * letter / 2))
            start = right
    return gutters
