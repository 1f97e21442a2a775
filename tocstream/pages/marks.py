"""Connected pieces of ink, and what their sizes say about the type."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from tocstream.pages.scan import PixelBox, Pixels

Marks = NDArray[np.int32]
"""A row for each piece: its left, top, right and bottom, the last two exclusive."""
LEFT, TOP, RIGHT, BOTTOM = range(4)

MIN_LETTER_PIXELS = 3
MAX_LETTER_SHARE = 1 / 6
"""Of the image's longer side."""
SMALLEST_LETTER, LARGEST_LETTER = 0.65, 2.5
"""In letter heights."""
SHAPES = (1 / 6, 12)
"""Width over height, from a letter l to a word whose letters are joined."""
ENOUGH_PEERS = 30
SMALL_LETTER_QUANTILE = 0.3
SIZE_SPREAD = 0.12
"""Letters of one size differ in height by about this share."""


def find_marks(ink: Pixels) -> Marks:
    """On a page of mostly paper, tracing outlines is quicker than labelling pixels."""
    outlines, nesting = cv2.findContours(ink, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer: list[int] = np.flatnonzero(nesting[0, :, 3] < 0).tolist() if outlines else []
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
    tall = np.sort(tall[likely & (wide >= SHAPES[0] * tall) & (wide <= SHAPES[1] * tall)])
    if not tall.size:
        return 0.0
    peers = np.searchsorted(tall, tall * (1 + SIZE_SPREAD), "right")
    peers -= np.searchsorted(tall, tall * (1 - SIZE_SPREAD))
    weights = tall**2.0 * np.minimum(peers, ENOUGH_PEERS) ** 2
    return float(np.quantile(tall, SMALL_LETTER_QUANTILE, weights=weights, method="inverted_cdf"))


def letters(marks: Marks, height: float) -> Marks:
    """The marks that are about as tall as letters."""
    tall = heights(marks)
    return marks[(tall > SMALLEST_LETTER * height) & (tall < LARGEST_LETTER * height)]


def join_rows(marks: Marks, gap: float) -> Marks:
    """The boxes of the groups that marks form with those beside them, less than `gap` apart."""
    if not len(marks):
        return marks
    cell = max(1.0, gap / 8)
    y, reach = centres(marks)[1], heights(marks) / 5
    cores = np.stack([marks[:, LEFT], y - reach, marks[:, RIGHT] + gap - cell, y + reach], axis=1)
    cores = ((cores - cores.min(axis=0)[[0, 1, 0, 1]]) / cell).astype(np.intp)
    canvas = np.zeros(cores[:, [BOTTOM, RIGHT]].max(axis=0) + 1, np.uint8)
    for left, top, right, bottom in cores.tolist():
        canvas[top : bottom + 1, left : right + 1] = 1
    count, labels = cv2.connectedComponents(canvas, connectivity=4)
    group = labels[cores[:, TOP], cores[:, LEFT]] - 1
    boxes = np.tile(np.array([1 << 30, 1 << 30, 0, 0], np.int32), (count - 1, 1))
    np.minimum.at(boxes[:, :RIGHT], group, marks[:, :RIGHT])
    np.maximum.at(boxes[:, RIGHT:], group, marks[:, RIGHT:])
    return boxes


def gaps(starts: NDArray[np.int32], ends: NDArray[np.int32], least: float) -> NDArray[np.int32]:
    """The stretches between intervals that none of them covers, as rows of start and end."""
    order = np.argsort(starts)
    spaces = np.stack([np.maximum.accumulate(ends[order])[:-1], starts[order][1:]], axis=1)
    return spaces.compress(spaces[:, 1] - spaces[:, 0] >= least, axis=0)


def within(marks: Marks, box: Sequence[float]) -> NDArray[np.bool_]:
    """Which marks have their centre in a box."""
    x, y = centres(marks)
    return (x >= box[LEFT]) & (x <= box[RIGHT]) & (y >= box[TOP]) & (y <= box[BOTTOM])


def enclosing(marks: Marks) -> PixelBox:
    (left, top), (right, bottom) = marks[:, :RIGHT].min(axis=0), marks[:, RIGHT:].max(axis=0)
    return int(left), int(top), int(right), int(bottom)


def outside(marks: Marks, boxes: Iterable[Sequence[float]]) -> Marks:
    """The marks whose centre is in none of the boxes."""
    for box in boxes:
        marks = marks[~within(marks, box)]
    return marks


def erase(gray: Pixels, boxes: Iterable[Sequence[int]]) -> Pixels:
    """Whiten the boxes, and the soft edge around them, in place."""
    for left, top, right, bottom in boxes:
        gray[max(0, top - 2) : bottom + 2, max(0, left - 2) : right + 2] = 255
    return gray
