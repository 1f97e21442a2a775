"""Running heads, feet and page numbers, found by their repetition across pages."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from tocstream.toc.numbering import EDGE_BANDS, Folio
from tocstream.toc.page import StudiedPage
from tocstream.toc.rows import Row, Style
from tocstream.toc.text import fold

_NO_DIGITS = str.maketrans("", "", "0123456789")
_DOTTED = re.compile(r"\d+(?:\.\d+)+\s")
_NEIGHBOURS = (1, 2, 4)  # pages ahead: heads alternate, and a chapter opening has none
_EDGE = 0.2  # of the page's height
_SAME_PLACE, _SAME_SCANNED_PLACE = 0.004, 0.025  # of the page's height
_SAME_SCANNED_TEXT = 80  # percent
_SAME_SIZE = 0.15
_LARGEST_HEAD = 1.25  # times the body size; a larger row must repeat to the letter
_DISPLAYED = 1.5  # times the body size
_HEAD_DISTANCE = 2.5  # times the body size
_SCANNED_HABIT = 0.4
_HABIT = 0.3
"""A place that holds furniture on this share of the pages holds it on the others too."""


class _EdgeRow(NamedTuple):
    row: Row
    key: str
    height: float
    """As a share of the page's."""


def find_furniture(
    pages: Sequence[StudiedPage], folios: Sequence[Folio | None], body_size: float
) -> list[list[Row]]:
    """The rows of each page that are not its text."""
    edges = [_edge_rows(page, body_size) for page in pages]
    marked: set[int] = set()
    for index, (page, folio) in enumerate(zip(pages, folios, strict=True)):
        for ahead in _NEIGHBOURS:
            if index + ahead < len(pages):
                _mark_repeats(edges[index], edges[index + ahead], page.scanned, body_size, marked)
        if folio and folio.row:
            marked.update(_beside_the_number(edges[index], folio.row, body_size))
    habits = Counter(
        place
        for rows in edges
        for place in {
            _place(e) for e in rows if id(e.row) in marked and not _is_displayed(e.row, body_size)
        }
    )
    habits |= Counter(
        _place(rows[0])
        for page, rows in zip(pages, edges, strict=True)
        if rows and _stands_above_the_text(page, rows[0], body_size)
    )
    _mark_scanned_edges(pages, edges, body_size, marked)
    # A baseline that wavers by a hair may be rounded either way.
    usual = {
        (y, style)
        for (y, style), count in habits.items()
        if count + max(habits[y - 1, style], habits[y + 1, style]) > max(2, _HABIT * len(pages))
    }
    return [[e.row for e in rows if id(e.row) in marked or _place(e) in usual] for rows in edges]


def _edge_rows(page: StudiedPage, body_size: float) -> list[_EdgeRow]:
    bands = page.bands
    edges = []
    for band in bands[:EDGE_BANDS] + bands[EDGE_BANDS:][-EDGE_BANDS:]:
        height = band[0].baseline / page.height
        if not _EDGE < height < 1 - _EDGE or (band is bands[-1] and len(band[0].text) < 5):
            for row in band[:4]:
                key = fold(row.text)
                if row.style.size <= _LARGEST_HEAD * body_size and not _DOTTED.match(row.text):
                    key = key.translate(_NO_DIGITS)
                edges.append(_EdgeRow(row, key, height))
    return edges


def _mark_repeats(
    rows: list[_EdgeRow], later: list[_EdgeRow], scanned: bool, body_size: float, marked: set[int]
) -> None:
    """A row in display type is a heading where it first appears, and furniture after that."""
    tolerance = _SAME_SCANNED_PLACE if scanned else _SAME_PLACE
    for row, key, height in rows:
        # "Chapter 2" and "Chapter 3" differ by no more than a misread running head does.
        fuzzy = scanned and not _is_displayed(row, body_size)
        for other, other_key, other_height in later:
            if (
                abs(height - other_height) < tolerance
                and len(key) > 2
                and (key == other_key or (fuzzy and ratio(key, other_key) > _SAME_SCANNED_TEXT))
                and abs(row.style.size / other.style.size - 1) < _SAME_SIZE
            ):
                marked.add(id(other))
                if not _is_displayed(row, body_size):
                    marked.add(id(row))


def _is_displayed(row: Row, body_size: float) -> bool:
    return row.style.size > _DISPLAYED * body_size


def _beside_the_number(rows: list[_EdgeRow], number: Row, body_size: float) -> list[int]:
    return [
        id(row)
        for row, _, _ in rows
        if abs(row.baseline - number.baseline) < number.style.size / 2
        and (row.style.size <= _LARGEST_HEAD * body_size or len(row.text) < 5)
    ]


def _mark_scanned_edges(
    pages: Sequence[StudiedPage], edges: list[list[_EdgeRow]], body_size: float, marked: set[int]
) -> None:
    """On scans no place recurs exactly, and a head or a number is often misread."""
    scans = [rows for page, rows in zip(pages, edges, strict=True) if page.scanned and rows]
    for outermost in (min, max):
        ends = [outermost(rows, key=lambda edge: edge.height) for rows in scans]
        known = [edge.height for edge in ends if id(edge.row) in marked]
        if len(known) > max(2, _SCANNED_HABIT * len(scans)):
            usual = median(known)
            for rows, end in zip(scans, ends, strict=True):
                near = abs(end.height - usual) < _SAME_SCANNED_PLACE / 2
                marked.update(_beside_the_number(rows, end.row, body_size) if near else ())


def _stands_above_the_text(page: StudiedPage, edge: _EdgeRow, body_size: float) -> bool:
    """A head that names its section need not repeat, but it is small and keeps its distance."""
    row = edge.row
    if (
        edge.height > _EDGE / 2
        or len(page.bands) < 2
        or row.style.bold
        or row.style.size > body_size
    ):
        return False
    return page.bands[1][0].baseline - row.baseline > _HEAD_DISTANCE * body_size


def _place(edge: _EdgeRow) -> tuple[int, Style]:
    return round(edge.row.baseline), edge.row.style
