"""Visual rows and columns, rebuilt from the lines of a text layer or the words of a scan."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter
from statistics import fmean
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from tocstream.schemas.layout import Layout, Line, Span
from tocstream.toc.numerals import parse_number

# Distances are in ems of the row's own type, unless they say otherwise.
_SAME_BASELINE = 0.4
_WORD_SPACE = 0.15
_TAB = 0.7
"""A gap this wide is kept in the text as a tab. Pieces that are nearer always join."""
_STRETCHED_SPACE = 2.0
"""Pieces that were drawn one after the other join across this much."""
_HANGING_NUMBER = 7.0
_LONGEST_NUMBER = 14  # characters
_DROP_CAPITAL = 1.7  # times the size of the rest of its row
_SMALLEST_TYPE = 0.5  # points
_SIDE_HEADS, _LONG_ROW = 2, 30  # on a page; characters
_COLUMN_ROWS = 5
_COLUMN_WIDTH = 0.17  # of the page


class Style(NamedTuple):
    size: float
    bold: bool
    italic: bool
    font: str
    color: int


class Row(Struct, gc=False):
    """Text that reads on along one baseline. A table row or a contents entry may be several."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    baseline: float
    style: Style
    """Of most of the text."""
    lead: "Row | None"
    """The opening words, when they alone are bold or italic."""
    drawn: int
    """The place of its last piece among the layout's lines."""
    block: int
    column: int = 0
    beside: int = 0
    """How many other rows share its baseline and its column."""
    confidence: float = 1.0
    """The OCR's, as a mean over its words."""


_baseline, _left = attrgetter("baseline"), attrgetter("left")


def find_bands(layout: Layout) -> list[list[Row]]:
    """The page's rows from the top down, those on one baseline together, from the left."""
    scanned = layout.origin == "ocr"
    pieces = []
    for drawn, line in enumerate(layout.lines):
        if line.horizontal:
            for part in _split_at_gaps(line) if scanned else (line,):
                if row := _read_line(part, drawn):
                    if scanned:
                        row.confidence = fmean([span.confidence for span in part.spans])
                    pieces.append(row)
    bands = [band if len(band) == 1 else _join_pieces(band) for band in group_by_baseline(pieces)]
    _part_side_heads(bands)
    return bands


def group_by_baseline(rows: list[Row]) -> list[list[Row]]:
    bands: list[list[Row]] = []
    baseline, size = float("-inf"), 0.0
    for row in sorted(rows, key=_baseline):
        if row.baseline - baseline > _SAME_BASELINE * min(size, row.style.size):
            bands.append([row])
            baseline, size = row.baseline, row.style.size
        else:
            bands[-1].append(row)
    for band in bands:
        if len(band) > 1:
            band.sort(key=_left)
    return bands


def _split_at_gaps(line: Line) -> Iterator[Line]:
    """Cut a scanned line where a text layer would have."""
    spans, start = line.spans, 0
    for end in range(1, len(spans) + 1):
        if end == len(spans) or spans[end].box[0] - spans[end - 1].box[2] > spans[end].size:
            box = (spans[start].box[0], line.box[1], spans[end - 1].box[2], line.box[3])
            yield Line(spans[start:end], box, line.baseline, line.block)
            start = end


def _read_line(line: Line, drawn: int) -> Row | None:
    spans = line.spans
    left, top, right, bottom = line.box
    lead = None
    if len(spans) == 1:
        main = spans[0]
        text, size = main.text, main.size
    else:
        text = "".join([span.text for span in spans])
        main, size = _main_span(spans)
        if words := _lead(spans):
            first, last = words[0], words[-1]
            style = Style(round(first.size, 1), first.bold, first.italic, first.font, first.color)
            opening = "".join([span.text for span in words]).strip()
            if opening.endswith((".", ":")) and len(opening) > _LONGEST_NUMBER:
                main = spans[len(words)]  # the line is a paragraph's, however long its lead
            lead = Row(opening, left, top, last.box[2], bottom, line.baseline, style, None, 0, 0)
    stripped = text.replace("\u200b", "").strip()
    if not stripped or size < _SMALLEST_TYPE:
        return None
    if text[0] == " ":
        left += (len(text) - len(text.lstrip(" "))) * min(size / 4, (right - left) / len(text))
    style = Style(round(size, 1), main.bold, main.italic, main.font, main.color)
    return Row(stripped, left, top, right, bottom, line.baseline, style, lead, drawn, line.block)


def _main_span(spans: list[Span]) -> tuple[Span, float]:
    """A span in the face of most of the text, and the size of the text's full capitals."""
    lengths: dict[tuple[bool, bool, str], int] = {}
    main, most, size = spans[0], 0, 0.0
    for span in spans:
        if length := len(span.text.strip(" .")):
            face = (span.bold, span.italic, span.font)
            lengths[face] = length = lengths.get(face, 0) + length
            if length > most:
                main, most = span, length
            if span.size > size and span.text[0].isalpha():
                size = span.size
    return main, size if main.size < size < _DROP_CAPITAL * main.size else main.size


def _lead(spans: list[Span]) -> list[Span]:
    """The bold or italic spans that open a line and give way to plain text."""
    first = spans[0]
    if (first.bold or first.italic) and first.size >= _SMALLEST_TYPE:
        for end, span in enumerate(spans):
            if (not span.bold if first.bold else not span.italic) and span.text.strip():
                return spans[:end]
    return []


def _join_pieces(band: list[Row]) -> list[Row]:
    rows = [band[0]]
    for piece in band[1:]:
        row = rows[-1]
        gap = (piece.left - row.right) / piece.style.size
        if gap < -1 and piece.text == row.text:
            continue  # drawn twice, for a shadow or to look bold
        is_next = 0 <= piece.drawn - row.drawn <= 1
        may_hang = is_next or len(rows) == 1  # or else a number may end the column before
        if (
            -1 < gap < _TAB
            or (is_next and piece.block == row.block and -1 < gap < _STRETCHED_SPACE)
            or (may_hang and -1 < gap < _HANGING_NUMBER and _hangs_before(row, piece))
        ):
            _append(row, piece, "" if gap < _WORD_SPACE else " " if gap < _TAB else "\t")
        else:
            rows.append(piece)
    return rows


def _hangs_before(row: Row, piece: Row) -> bool:
    if len(row.text) > _LONGEST_NUMBER or piece.text[0].isdecimal():
        return False
    number = parse_number(row.text)
    return number is not None and number.end == len(row.text)


def _append(row: Row, piece: Row, space: str) -> None:
    if piece.lead and len(row.text) <= _LONGEST_NUMBER:
        row.lead = piece.lead
        row.lead.text, row.lead.left = row.text + space + row.lead.text, row.left
    elif row.style.bold and not piece.style.bold and not row.lead:
        row.lead = replace(row)
    if len(piece.text.strip(" .")) > len(row.text) or not any(map(str.isalpha, row.text)):
        row.style = piece.style
    row.text += (space or " " * (row.text[-1].isdecimal() and piece.text[0].isalpha())) + piece.text
    row.confidence = min(row.confidence, piece.confidence)
    row.top, row.bottom = min(row.top, piece.top), max(row.bottom, piece.bottom)
    row.right, row.drawn = max(row.right, piece.right), piece.drawn


def _part_side_heads(bands: list[list[Row]]) -> None:
    """A heading in the margin may stand so near to its text that it passes for opening words."""
    heads = [(band, head) for band in bands if (head := band[0].lead or band[0]).style.bold]
    if len(heads) < _SIDE_HEADS or not any(band[0].lead for band, _ in heads):
        return
    long = {round(row.left): row for band in bands for row in band if len(row.text) > _LONG_ROW}
    starts = Counter(round(band[-1].left) for band in bands if len(band[-1].text) > _LONG_ROW)
    edge = max(starts, key=lambda x: starts[x - 1] + starts[x] + starts[x + 1], default=0)
    outside = [
        (b, head) for b, head in heads if -1 < edge - head.right < 2 * _TAB * head.style.size
    ]
    for band, head in outside if starts and len(outside) >= _SIDE_HEADS else ():
        if text := band[0].text[len(head.text) :].strip():
            rest = replace(band[0], text=text, left=edge, lead=None, style=long[edge].style)
            band[:1] = head, rest


def reading_order(bands: list[list[Row]], width: float) -> list[Row]:
    """Column after column, starting afresh under each row that crosses a gutter."""
    rows = [row for band in bands for row in band]
    gutters = _gutters(rows, width)
    ordered: list[Row] = []
    columns: list[list[Row]] = [[] for _ in range(len(gutters) + 1)]
    for band in bands:
        for row in band:
            row.column = column = bisect_right(gutters, row.left)
            if column == 0 and gutters and row.right > gutters[0] + 2 * row.style.size:
                for pending in columns:
                    ordered += pending
                    pending.clear()
                ordered.append(row)
            else:
                columns[column].append(row)
        if len(band) > 1:
            places = [row.column for row in band]
            for row in band:
                row.beside = places.count(row.column) - 1
    return ordered + [row for pending in columns for row in pending]


def _gutters(rows: list[Row], width: float) -> list[float]:
    """Just left of each edge where wide rows start, with more wide rows ending before it."""
    least = _COLUMN_WIDTH * width
    wide = [row for row in rows if row.right - row.left > least]
    starts = Counter([int(row.left / 4) * 4 for row in wide if row.left > 1.5 * least])
    gutters: list[float] = []
    for start in sorted(start for start, count in starts.items() if count >= _COLUMN_ROWS):
        previous = gutters[-1] if gutters else 0.0
        before = sum(previous <= row.left and row.right <= start + 2 for row in wide)
        if before >= _COLUMN_ROWS and start - previous > least:
            ends = sorted(row.right for row in wide if row.right <= start + 2)
            gutters.append((ends[-len(ends) // 4] + start) / 2)
    return gutters
