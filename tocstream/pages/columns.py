"""Divide a page's letters at the gutters between columns, and between the cells of tables."""

from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from tocstream.pages import marks as mk
from tocstream.pages.marks import BOTTOM, LEFT, RIGHT, TOP, Marks

# Lengths are in letter heights.
CELL = 0.5
MIN_GUTTER = 1.5
GUTTER_HEIGHT = 6
"""Of the text on each side. Heights leave out the space between lines: this is three of them."""
LINE_REACH = 3
"""Cells."""
LARGE_LETTER = 1.6
COLUMN_WIDTH, COLUMN_HEIGHT = 16, 10
"""Anything lower may be a few lines of one column, whose spaces happen to line up."""
COLUMN_FILL = 0.24
"""The least share of a column's lines that its letters' boxes cover."""


def find_columns(letters: Marks, unit: float, gutter: int | None = None) -> list[list[Marks]]:
    """The page's columns in reading order. Each is a list of the parts that stand side by side in
    it, such as a table's, and that are read row by row. `gutter` is that of a spread."""
    if not len(letters):
        return []
    x, y = mk.centres(letters)
    if gutter is not None:
        return find_columns(letters[x < gutter], unit) + find_columns(letters[x >= gutter], unit)
    extent = _tallest_gutter(letters, unit)
    if extent is None:
        return [[letters]]
    above, below = letters[y < extent[0]], letters[y >= extent[1]]
    if len(above) + len(below) == len(letters):
        return [[letters]]
    parts = _parts(letters[(y >= extent[0]) & (y < extent[1])], unit)
    if len(parts) < 2:
        return [[letters]]
    before, after = find_columns(above, unit) or [[]], find_columns(below, unit) or [[]]
    groups = _group(parts, unit)
    if len(groups) == 1:
        return [*before[:-1], before[-1] + parts + after[0], *after[1:]]
    beside = [column for group in groups for column in find_columns(np.vstack(group), unit)]
    return [column for column in before + beside + after if column]


def _tallest_gutter(letters: Marks, unit: float) -> tuple[float, float] | None:
    """The top and bottom of the channel of paper that has the most text on both its sides."""
    boxes = _widened(letters, unit)
    left, top, _, _ = mk.enclosing(boxes)
    cells = np.rint((boxes - (left, top, left, top)) / (CELL * unit)).astype(int)
    filled = np.zeros(cells[:, [BOTTOM, RIGHT]].max(axis=0) + 1, np.uint8)
    for x0, y0, x1, y1 in cells.tolist():
        filled[y0:y1, x0:x1] = 1
    blocked = cv2.dilate(filled, np.ones((1, round(MIN_GUTTER / CELL)), np.uint8)) > 0
    before = np.maximum.accumulate(filled, axis=1)
    after = np.maximum.accumulate(filled[:, ::-1], axis=1)[:, ::-1]
    flanked = np.minimum(_runs(before, blocked), _runs(after, blocked))
    row, column = np.unravel_index(flanked.argmax(), flanked.shape)
    if flanked[row, column] * CELL < GUTTER_HEIGHT:
        return None
    walls = np.flatnonzero(blocked[:, column])
    start, end = walls[walls < row].max(initial=-1) + 1, walls[walls > row].min(initial=len(filled))
    # The letter that ends the channel may be short, and the cut must pass clear of its whole line.
    ink = np.pad(filled.sum(axis=1), 1)
    start += ink[start + 1 : start + 1 + LINE_REACH].argmin()
    end -= ink[end::-1][:LINE_REACH].argmin()
    return top + start * CELL * unit, top + end * CELL * unit


def _widened(letters: Marks, unit: float) -> Marks:
    """Large type has wide spaces, which are no gutters."""
    extra = (np.maximum(mk.heights(letters) - LARGE_LETTER * unit, 0) / 2).astype(np.int32)
    return np.asarray(letters + np.outer(extra, (-1, 0, 1, 0)), np.int32)


def _runs(values: NDArray[np.uint8], blocked: NDArray[np.bool_]) -> NDArray[np.int32]:
    """Sums down each column, that start afresh wherever it is blocked."""
    sums = values.cumsum(axis=0, dtype=np.int32)
    return np.asarray(sums - np.maximum.accumulate(sums * blocked, axis=0), np.int32)


def _parts(letters: Marks, unit: float) -> list[Marks]:
    """From the left, the groups of letters that paper divides from top to bottom."""
    boxes = _widened(letters, unit)
    cuts = mk.gaps(boxes[:, LEFT], boxes[:, RIGHT], (MIN_GUTTER - CELL) * unit)[:, 0]
    sides = np.searchsorted(cuts, letters[:, LEFT])
    return [letters[sides == side] for side in np.unique(sides)]


def _group(parts: list[Marks], unit: float) -> list[list[Marks]]:
    """A column ends where running text stands on both sides. Numbers may hang before the second."""
    is_text = [_is_running_text(part, unit) for part in parts]
    cuts = [n for n in range(1, len(parts)) if is_text[n - 1] and any(is_text[n : n + 2])]
    return [parts[start:end] for start, end in pairwise([0, *cuts, len(parts)])]


def _is_running_text(part: Marks, unit: float) -> bool:
    left, top, right, bottom = mk.enclosing(part)
    blank = np.diff(mk.gaps(part[:, TOP], part[:, BOTTOM], 1)).sum()
    width, height = right - left, bottom - top - int(blank)
    covered = int((mk.widths(part) * mk.heights(part)).sum())
    is_large = width > COLUMN_WIDTH * unit and height > COLUMN_HEIGHT * unit
    return is_large and covered > COLUMN_FILL * width * height
