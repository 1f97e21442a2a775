"""Find the lines of a page without Tesseract.

Each piece of ink votes for a line through its middle, with a spread that follows its own size.
Lines are the ridges of those votes, so broken, touching and large letters need no special care.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from tocstream.pages.borders import is_picture
from tocstream.pages.columns import find_columns
from tocstream.pages.marks import BOTTOM, LEFT, RIGHT, TOP, Marks, centres, heights, widths
from tocstream.pages.scan import Scan, TextLine

# Lengths are in letter heights.
CELL = 0.25
"""The side of a cell in the grid of votes."""
MARGIN = 16
"""Cells around the letters, into which their votes spread."""
SIZE_CLASSES = (0.55, 1.8, 3.0, 5.0, 9.0)
"""Heights that bound the classes of letters. Anything taller is a picture."""
MIN_RIDGE = 0.02
"""Votes in a cell, where a line of text gives about 0.25."""
SAME_ROW = 0.55
SHORT_LINE = 6
MAX_SLENDERNESS = 6
"""Height over width, of a large letter."""
MAX_RIDGES = 500
"""More are the grain of a picture."""
PARAGRAPH_SPACING = 1.3
"""Of the usual distance between baselines."""
INITIAL_HEIGHT = 2.7
"""A drop capital is this many times as tall as the other letters in its line."""


def find_lines(scan: Scan) -> list[Marks] | None:
    """The letters of each line, in reading order. None if there are pictures."""
    unit, marks = scan.letter_height, scan.marks
    if not unit:
        return None
    tall, wide = heights(marks) / unit, widths(marks) / unit
    is_rule = (tall > SIZE_CLASSES[2]) & (tall > MAX_SLENDERNESS * wide)
    letters = marks[(tall >= SIZE_CLASSES[0]) & (tall < SIZE_CLASSES[-1]) & ~is_rule]
    large = marks[np.minimum(tall, wide) >= SIZE_CLASSES[-1]]
    if not len(letters) or any(is_picture(scan.ink[y0:y1, x0:x1]) for x0, y0, x1, y1 in large):
        return None
    columns = [
        [piece for part in parts for piece in _pieces(part, unit)]
        for parts in find_columns(letters, unit, scan.gutter)
    ]
    if sum(map(len, columns)) > MAX_RIDGES:
        return None
    return [part for pieces in columns for row in _rows(pieces) for part in _without_initial(row)]


def letters_of(scan: Scan, line: TextLine) -> Marks:
    """The letters of a line that Tesseract found."""
    left, top, right, bottom = line.box
    across, down = centres(scan.marks)
    rise = np.interp(across, (left, right), line.baseline) - down
    inside = (across >= left) & (across < right) & (down >= top) & (down < bottom)
    inside &= (rise > 0) & (rise < np.maximum(heights(scan.marks), scan.letter_height))
    return scan.marks[inside & (heights(scan.marks) >= SIZE_CLASSES[0] * scan.letter_height)]


def number_paragraphs(lines: list[TextLine], letter: float) -> list[TextLine]:
    """Start a new block in a new column, after extra space, at an indent,
    and after a line that ends early."""
    if len(lines) < 2:
        return lines
    boxes = np.array([line.box for line in lines])
    steps = np.diff([sum(line.baseline) / 2 for line in lines])
    spaced = (steps > PARAGRAPH_SPACING * np.median(steps)) | (steps < -letter)
    indented = np.diff(boxes[:, LEFT]) > letter
    after_short = np.diff(boxes[:, RIGHT]) > SHORT_LINE * letter
    blocks = np.cumsum([False, *(spaced | indented | after_short)]).tolist()
    return [
        TextLine(line.words, line.baseline, block)
        for line, block in zip(lines, blocks, strict=True)
    ]


def _pieces(letters: Marks, unit: float) -> list[Marks]:
    """The letters on each ridge."""
    corner = np.tile(letters[:, :RIGHT].min(axis=0), 2)
    ridges = _nearest_ridges(np.rint((letters - corner) / (CELL * unit)).astype(np.int32) + MARGIN)
    return [letters[ridges == ridge] for ridge in np.unique(ridges[ridges > 0])]


def _nearest_ridges(cells: Marks) -> NDArray[np.int32]:
    """For each letter, the number of the ridge that runs through it, or 0."""
    shape = cells[:, [BOTTOM, RIGHT]].max(axis=0) + MARGIN
    across, down = (values.astype(int) for values in centres(cells))
    classes = np.digitize(heights(cells) * CELL, SIZE_CLASSES[1:-1])
    votes = np.zeros(shape, np.float32)
    for index in np.unique(classes):
        chosen, size = classes == index, max(1.0, SIZE_CLASSES[index] * 0.8) / CELL
        steps = np.zeros(shape, np.float32)
        for column, sign in ((cells[:, LEFT], 1), (cells[:, RIGHT], -1)):
            np.add.at(steps, (down[chosen], column[chosen]), sign)
        spread = round(1.8 * size) * 2 + 1, 1
        smeared = cv2.blur(cv2.blur(steps.cumsum(axis=1), spread), spread)
        votes += cv2.GaussianBlur(smeared, (1, 0), sigmaX=0, sigmaY=0.42 * size)
    peaks = (votes >= cv2.dilate(votes, np.ones((5, 1), np.uint8))) & (votes > MIN_RIDGE)
    labels = cv2.connectedComponents(cv2.dilate(peaks.astype(np.uint8), np.ones((2, 1), np.uint8)))[
        1
    ]
    offsets = np.array(sorted(range(-12, 13), key=abs))
    found = labels[np.clip(down[:, None] + offsets, 0, shape[0] - 1), across[:, None]]
    found[np.abs(offsets) > np.maximum(heights(cells)[:, None] / 2, 1 / CELL)] = 0
    return np.asarray(found[np.arange(len(found)), (found > 0).argmax(axis=1)], np.int32)


def _rows(pieces: list[Marks]) -> list[Marks]:
    """Join the pieces of line that wide spaces keep apart; longer pieces take in shorter ones."""
    rows: list[Marks] = []
    for piece in sorted(pieces, key=lambda piece: -widths(piece).sum()):
        x, y = (float(np.median(values)) for values in centres(piece))
        height = np.median(heights(piece))
        for index, row in enumerate(rows):
            if not row[:, TOP].min() < y < row[:, BOTTOM].max():
                continue
            across, down = centres(row)
            near = np.argsort(np.abs(across - x))[:12]
            if abs(np.median(down[near]) - y) < SAME_ROW * max(
                height, np.median(heights(row[near]))
            ):
                rows[index] = np.concatenate([row, piece])
                break
        else:
            rows.append(piece)
    return sorted(rows, key=lambda row: np.median(centres(row)[1]))


def _without_initial(row: Marks) -> list[Marks]:
    """The row, or its drop capital and the rest."""
    row = row[np.argsort(row[:, LEFT])]
    usual = np.median(heights(row))
    if len(row) > 3 and heights(row)[0] > INITIAL_HEIGHT * usual and widths(row)[0] > 1.8 * usual:
        return [row[:1], row[1:]]
    return [row]
