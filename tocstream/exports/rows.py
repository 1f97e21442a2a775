"""A page's print as rows of text in reading order."""

from collections.abc import Iterable

from msgspec import Struct

from tocstream.exports.characters import one_line
from tocstream.exports.reading_order import order_lines
from tocstream.pages.geometry import holds, in_points
from tocstream.schemas.layout import Box, Layout, Line

SAME_BASELINE_EM = 0.4
WORD_SPACE_EM = 0.15
CELL_GAP_EM = 2.5


class TextRow(Struct, gc=False):
    """Lines that follow each other on one baseline, such as the cells of a table's row."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    block: int
    has_cells: bool = False


def split_furniture(layout: Layout, furniture: Iterable[Box]) -> tuple[list[Line], list[Line]]:
    """The body's lines in reading order, and the running heads, feet and page numbers."""
    boxes = [in_points(box, layout) for box in furniture]
    body: list[Line] = []
    rest: list[Line] = []
    for line in layout.lines:
        (rest if any(holds(box, line.box) for box in boxes) else body).append(line)
    return order_lines(layout, body), rest


def join_rows(lines: Iterable[Line]) -> list[TextRow]:
    rows: list[TextRow] = []
    ends_spaced = False
    for line in lines:
        if not (text := " ".join(one_line(line.text).split())):
            continue
        size = max(line.spans, key=lambda span: len(span.text)).size
        left, _, right, _ = line.box
        row = rows[-1] if rows else None
        if row and line.horizontal and abs(line.baseline - row.baseline) < SAME_BASELINE_EM * size:
            if text == row.text and abs(left - row.left) < size / 2:
                continue  # drawn twice, for a shadow or to look bold
            touches = abs(left - row.right) < WORD_SPACE_EM * size
            spaced = line.spans[0].text[:1].isspace() or ends_spaced
            row.text += text if touches and not spaced else f" {text}"
            row.has_cells |= left - row.right > CELL_GAP_EM * size
            row.left, row.right = min(row.left, left), max(row.right, right)
        else:
            rows.append(TextRow(text, left, right, line.baseline, size, line.block))
        ends_spaced = line.spans[-1].text[-1:].isspace()
    return rows
