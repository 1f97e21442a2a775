"""Passages: rows that read on as one paragraph, or as one wrapped heading."""

from itertools import pairwise
from statistics import median

from msgspec import Struct

from tocstream.toc.numerals import parse_number
from tocstream.toc.rows import Row, Style
from tocstream.toc.vocabulary import OPEN_ENDING

# Distances are in ems.
_SINGLE_SPACING = 1.2
_LOOSEST_SPACING = 2.6
_HEADING_SPACING = 1.65
_LETTER_WIDTH = 0.55
_PITCH_SLACK = 1.12  # times the page's usual distance between baselines
_SAME_SIZE = 0.04
_SAME_SCANNED_SIZE, _SAME_SHORT_SIZE = 0.12, 0.09  # after a full row, and after a short one
_BULLETS = "•◦▪■●‣"


class Passage(Struct, gc=False):
    rows: list[Row]
    above: float
    """From its first baseline up to the row before, in points; negative at the top of a column."""
    margins: tuple[float, float]
    """Of the text in its column."""


def usual_spacing(rows: list[Row]) -> float:
    """The distance between the baselines of running text, in ems."""
    steps = [
        step
        for above, row in pairwise(rows)
        if len(above.text) > 35
        and 0.9 < (step := (row.baseline - above.baseline) / above.style.size) < _LOOSEST_SPACING
    ]
    return sorted(steps)[len(steps) // 3] if len(steps) > 2 else _SINGLE_SPACING


def find_passages(rows: list[Row], body: Style, spacing: float, scanned: bool) -> list[Passage]:
    """Group rows that are in reading order."""
    margins = _margins(rows)
    passages: list[Passage] = []
    recent: list[Passage] = []
    for row in rows:
        # The cells of a table, and a heading in the margin, interleave with their neighbours.
        over = next((p for p in recent if _is_over(p.rows[-1], row)), None)
        if over and _continues(over, row, body, spacing, scanned):
            over.rows.append(row)
            continue
        above = row.baseline - over.rows[-1].baseline if over else _drop(recent, row)
        passages.append(Passage([row], above, margins[row.column]))
        recent = [passages[-1], *recent[: row.beside + 1]]
    return passages


def _is_over(last: Row, row: Row) -> bool:
    return last.baseline < row.baseline - 1 and last.left < row.right and row.left < last.right


def _drop(recent: list[Passage], row: Row) -> float:
    drops = (row.baseline - passage.rows[-1].baseline for passage in recent)
    return next((drop for drop in drops if drop > 1), -1.0)


def _continues(passage: Passage, row: Row, body: Style, spacing: float, scanned: bool) -> bool:
    last = passage.rows[-1]
    style, size = last.style, last.style.size
    step = (row.baseline - last.baseline) / size
    next_word = len(row.text[:20].partition(" ")[0]) + 2
    full = last.right + next_word * _LETTER_WIDTH * size > passage.margins[1]
    tolerance = _SAME_SCANNED_SIZE if scanned else _SAME_SIZE
    if style is not row.style:
        # On a scan, a row of prose is now and then measured as bold.
        reads_on = scanned and full and row.text[0].islower()
        most = tolerance if full or not scanned else _SAME_SHORT_SIZE
        other_weight = style.bold != row.style.bold and not reads_on
        if other_weight or abs(row.style.size - size) > most * size:
            return False
    stands_out = style.bold or size > body.size * (1 + tolerance) or last.text.isupper()
    if step > max(spacing * _PITCH_SLACK, _HEADING_SPACING * (stands_out and not last.beside)):
        return False
    if row.text[0] in _BULLETS or (stands_out and row.beside > last.beside):
        return False  # the start of a list or a table
    if row.text[0].islower() and len(passage.rows) > 1:
        return True
    if row.lead and (not stands_out or row.style.bold) and not row.text[0].islower():
        return False
    open_ended = not full and OPEN_ENDING.search(last.text[-6:]) is not None
    if not row.text[0].islower() and parse_number(row.text) and (stands_out or not full):
        return open_ended and last.text[-1] != ":"
    if stands_out:
        if not (full or open_ended) and row.right > passage.margins[1] - size > last.right:
            return False  # a heading would have wrapped later
        alike = style.color == row.style.color and last.text.isupper() == row.text.isupper()
        return (alike and style.italic == row.style.italic) or full or open_ended
    if style.italic != row.style.italic and len(passage.rows) == 1:
        return row.text[0].islower()
    return full or row.text[0].islower() or (open_ended and last.text[-1] != ":")


def _margins(rows: list[Row]) -> dict[int, tuple[float, float]]:
    columns: dict[int, list[Row]] = {}
    for row in rows:
        columns.setdefault(row.column, []).append(row)
    margins = {}
    for column, members in columns.items():
        long = [row for row in members if len(row.text) > 30] or members
        lefts, rights = sorted([row.left for row in long]), sorted([row.right for row in long])
        if column + 1 in columns:
            gutter = median([row.left for row in columns[column + 1]])
            rights = [right for right in rights if right < gutter] or rights
        margins[column] = (lefts[len(lefts) // 6], rights[-1 - len(rights) // 6])
    return margins
