"""Find the leaders and the column of numbers on a scanned list, such as a contents page.

Tesseract reads leaders as letters, and drops or garbles short numbers that stand apart. So both
are taken off the page before it is read, and the numbers are read on their own.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tocstream.pages import marks as mk
from tocstream.pages.scan import PixelBox, Scan

# Lengths are in letter heights.
FLAT, FAT_DOT = 0.5, 0.7
"""Dots and dashes are no taller than the first, or where no letter is near, the second."""
TALLEST_LETTER = 4.0
PHRASE_GAP = 1.1
LONGEST_NUMBER = 6.0
COLUMN_GAP, WIDE_GAP = 1.6, 3.0
DIGIT_HEIGHT = 1.5
FLUSH = 0.8
LEVEL = 0.15
"""A leader's dots differ in height by less than this, unlike the grain of a picture."""
SPECK_REACH = 0.8
CLINGING = 0.35
"""Punctuation, and the pieces of a broken digit, are this near to the rest."""
SAME_ROW = 0.6
"""Of a phrase's own height."""
MIN_COLUMN_ROWS, COLUMN_SHARE = 3, 0.45
MAX_PHRASES = 3000
"""More are the grain of a picture."""
SOME_DOTS, SURE_DOTS = 3, 6
"""So many set a number apart from its text, and so many are a leader wherever they lead."""


@dataclass(frozen=True)
class Tail:
    """What follows the text of a row: a leader, a number or both."""

    text: PixelBox
    """The last phrase before it."""
    leader: PixelBox | None
    number: PixelBox | None


def find_tails(scan: Scan) -> list[Tail]:
    letter = scan.letter_height
    phrases, dots = split_dots(scan.marks, letter)
    if len(phrases) > MAX_PHRASES:
        return []
    before = _phrases_before(phrases)
    indexes = np.flatnonzero(before >= 0)
    texts, ends = phrases[before[indexes]], phrases[indexes]
    gaps = (ends[:, mk.LEFT] - texts[:, mk.RIGHT]) / letter
    dots = dots[np.argsort(dots[:, mk.TOP])]
    spans = np.searchsorted(dots[:, mk.TOP], ends[:, [mk.TOP, mk.BOTTOM]] + (-letter, letter))
    leaders = [
        _leader(dots[first:last], text, end, letter) if gap > PHRASE_GAP else dots[:0]
        for text, end, gap, (first, last) in zip(texts, ends, gaps, spans, strict=True)
    ]
    # Dots that have run together, or a rule, count by their length.
    lengths = np.array([np.maximum(1, mk.widths(leader) // letter).sum() for leader in leaders])

    is_short = mk.widths(ends) <= LONGEST_NUMBER * np.maximum(
        letter, mk.heights(ends) / DIGIT_HEIGHT
    )
    ends_column = ~np.isin(indexes, before[indexes[gaps < COLUMN_GAP]])
    is_wide = gaps >= WIDE_GAP
    is_dotted, is_led = is_wide & (lengths >= SOME_DOTS), is_wide & (lengths >= SURE_DOTS)
    apart = _count_flush(ends, ends[is_short & ends_column & is_wide], letter)
    # In justified prose too a few last words stand apart, but most lines run on to the margin.
    is_column = is_dotted | (apart >= COLUMN_SHARE * _count_flush(ends, phrases, letter))
    is_number = is_short & (is_led | (ends_column & is_column & (apart >= MIN_COLUMN_ROWS)))
    return [
        Tail(
            text=mk.enclosing(texts[[row]]),
            leader=mk.enclosing(leaders[row]) if lengths[row] else None,
            number=_with_pieces(ends[row], dots, letter) if is_number[row] else None,
        )
        for row in np.flatnonzero(is_number | is_led)
    ]


def find_specks(marks: mk.Marks, letter: float) -> mk.Marks:
    """The dots that are far from any letter. Read as part of a row, each would be a character."""
    phrases, dots = split_dots(marks, letter)
    reach = SPECK_REACH * letter * np.array([-1, -1, 1, 1])
    return mk.outside(dots[mk.widths(dots) < letter], phrases + reach)


def split_dots(marks: mk.Marks, letter: float) -> tuple[mk.Marks, mk.Marks]:
    """The phrases that the letters form, and the dots and dashes."""
    tall = mk.heights(marks)
    is_flat = tall <= FLAT * letter
    phrases = mk.join_rows(marks[~is_flat & (tall < TALLEST_LETTER * letter)], PHRASE_GAP * letter)
    is_fat_dot = mk.heights(phrases) <= FAT_DOT * letter
    is_fat_dot &= 2 * mk.widths(phrases) >= mk.heights(phrases)  # or it is a small figure 1
    return phrases[~is_fat_dot], np.vstack([marks[is_flat], phrases[is_fat_dot]])


def _phrases_before(phrases: mk.Marks) -> NDArray[np.intp]:
    """For each phrase the index of the nearest to its left on the same row, or -1."""
    y, reach = mk.centres(phrases)[1], SAME_ROW * mk.heights(phrases) + 1
    order = np.argsort(y)
    starts, ends = np.searchsorted(y[order], [y - reach, y + reach])
    before = np.full(len(phrases), -1)
    for index, (start, end) in enumerate(zip(starts, ends, strict=True)):
        row = order[start:end]
        row = row[phrases[row, mk.RIGHT] <= phrases[index, mk.LEFT]]
        if row.size:
            before[index] = row[phrases[row, mk.RIGHT].argmax()]
    return before


def _leader(dots: mk.Marks, text: mk.Marks, end: mk.Marks, letter: float) -> mk.Marks:
    """The dots and dashes between two phrases, if they are in line."""
    left, right = text[mk.RIGHT] + CLINGING * letter, end[mk.LEFT] - CLINGING * letter
    top = max(text[mk.TOP], end[mk.TOP])
    bottom = min(text[mk.BOTTOM], end[mk.BOTTOM]) + CLINGING * letter
    dots = dots[mk.within(dots, (left, top, right, bottom))]
    y = mk.centres(dots[np.argsort(dots[:, mk.LEFT])])[1]
    is_scattered = len(y) >= SOME_DOTS and np.quantile(np.abs(np.diff(y)), 0.7) > LEVEL * letter
    return dots[:0] if is_scattered else dots


def _with_pieces(number: mk.Marks, dots: mk.Marks, letter: float) -> PixelBox:
    pieces = dots[mk.within(dots, number + CLINGING * letter * np.array([-1, -1, 1, 0]))]
    return mk.enclosing(np.vstack([number, pieces]))


def _count_flush(phrases: mk.Marks, others: mk.Marks, letter: float) -> NDArray[np.intp]:
    """For each phrase, how many of the others end where it does."""
    rights, edges = phrases[:, mk.RIGHT], np.sort(others[:, mk.RIGHT])
    reach = FLUSH * letter
    return np.searchsorted(edges, rights + reach) - np.searchsorted(edges, rights - reach)
