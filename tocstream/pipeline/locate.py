"""Where on its page an entry's heading stands."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from rapidfuzz import fuzz

from tocstream.pages.geometry import holds, in_points, move_box
from tocstream.schemas.layout import Box, Layout, Line
from tocstream.schemas.record import Entry
from tocstream.toc.text import fold

MAX_HEADING_LINES = 4
SAME_TITLE_RATIO = 80
NUMBERING_CHARACTERS = 20  # longer text to the left of a heading is an earlier column


def locate_entry(entry: Entry, layout: Layout, furniture: Sequence[Box]) -> Entry:
    """The entry with the `box` and `opens_page` of its heading. With none, it opens the page."""
    box = _find_heading(layout, list(_body_lines(layout, furniture)), entry.title)
    return replace(entry, box=box, opens_page=opens_page(box, layout, furniture))


def opens_page(heading: Box | None, layout: Layout, furniture: Sequence[Box]) -> bool:
    """Whether no text comes before a heading: none above it, and no column to its left."""
    if heading is None:
        return True
    left, top, _, bottom = in_points(heading, layout)
    for line in _body_lines(layout, furniture):
        middle = (line.box[1] + line.box[3]) / 2
        is_beside = (
            line.box[2] < left and middle <= bottom and len(line.text) > NUMBERING_CHARACTERS
        )
        if line.horizontal and (middle < top or is_beside):
            return False
    return True


def _body_lines(layout: Layout, furniture: Sequence[Box]) -> Iterator[Line]:
    heads = [in_points(box, layout) for box in furniture]
    return (line for line in layout.lines if not any(holds(box, line.box) for box in heads))


def _find_heading(layout: Layout, lines: list[Line], title: str) -> Box | None:
    """The box, in fractions of the page, of the run of `lines` that reads most like `title`."""
    wanted = fold(title)
    texts = [fold(line.text) for line in lines]
    runs = [
        (fuzz.ratio(wanted, "".join(texts[start:stop])), -start, -stop)
        for start in range(len(lines))
        for stop in range(start + 1, min(start + MAX_HEADING_LINES, len(lines)) + 1)
        if wanted and texts[start]
    ]
    ratio, start, stop = max(runs, default=(0, 0, 0))
    if ratio < SAME_TITLE_RATIO:
        return None
    lefts, tops, rights, bottoms = zip(*(line.box for line in lines[-start:-stop]), strict=True)
    box = min(lefts), min(tops), max(rights), max(bottoms)
    left, top, right, bottom = move_box(box, (1 / layout.width, 0, 0, 1 / layout.height, 0, 0))
    return round(left, 4), round(top, 4), round(right, 4), round(bottom, 4)
