"""Where an entry's heading is among the lines of its page."""

from msgspec.structs import replace
from rapidfuzz import fuzz

from tocstream.exports.geometry import holds, in_points, move_box
from tocstream.schemas.layout import Box, Layout, Line
from tocstream.schemas.record import Entry
from tocstream.toc.text import fold

MAX_HEADING_LINES = 4
SAME_TITLE_RATIO = 80
SPARE_CHARACTERS = 16
"""A heading may be this much longer than its title, as by "Chapter 12"; more is body text."""


def find_heading(layout: Layout, lines: list[Line], title: str) -> Box | None:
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


def cut_heading(layout: Layout, lines: list[Line], entry: Entry) -> int | None:
    """Empty the heading's spans in `lines`, and return the place at which its section starts."""
    if entry.box is None:
        return None
    box = in_points(entry.box, layout)
    places = [
        place
        for place, line in enumerate(lines)
        if box[1] <= (line.box[1] + line.box[3]) / 2 <= box[3]
        and line.box[0] < box[2]
        and box[0] < line.box[2]
    ]
    if not places:
        return next((place for place, line in enumerate(lines) if line.box[1] >= box[1]), None)
    inside = [span.text for place in places for span in lines[place].spans if holds(box, span.box)]
    if len(fold("".join(inside))) <= len(fold(entry.title)) + SPARE_CHARACTERS:
        for place in places:
            rest = [span for span in lines[place].spans if not holds(box, span.box)]
            lines[place] = replace(lines[place], spans=rest)
    return places[0]
