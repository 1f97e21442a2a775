"""A book's running text, divided among its entries."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from msgspec.structs import replace

from tocstream.exports.paragraphs import find_compounds, join_paragraphs
from tocstream.exports.rows import TextRow, join_rows, split_furniture
from tocstream.exports.tree import nest, walk
from tocstream.pages.geometry import holds, in_points
from tocstream.pipeline.finished import Book
from tocstream.schemas.layout import Layout, Line
from tocstream.schemas.record import Entry
from tocstream.toc.text import fold

SPARE_CHARACTERS = 16
"""A heading may be this much longer than its title, as by "Chapter 12"; more is body text."""
FRONT = -1
"""In place of an entry's index, for what comes before the first heading."""


@dataclass(frozen=True)
class Section:
    """The text between an entry's heading and the next heading of any level."""

    entry: Entry
    ancestors: tuple[Entry, ...]
    paragraphs: list[str]


def read_sections(book: Book) -> Iterator[Section]:
    """One for each entry, after one of level 0 for any text before the first heading."""
    rows, front_pages = _divide(book)
    compounds = find_compounds(chain.from_iterable(rows.values()))
    if rows[FRONT]:
        front = Entry(id="front", level=0, title="", page=1, end_page=front_pages)
        yield Section(front, (), join_paragraphs(rows[FRONT], compounds))
    for index, (node, ancestors) in enumerate(walk(nest(book.record.entries))):
        yield Section(node.entry, ancestors, join_paragraphs(rows[index], compounds))


def _divide(book: Book) -> tuple[dict[int, list[TextRow]], int]:
    """The rows under each entry's index, and the last page with rows before the first heading."""
    starting = defaultdict(list)
    for index, entry in enumerate(book.record.entries):
        starting[entry.page].append((index, entry))
    rows: dict[int, list[TextRow]] = defaultdict(list)
    current, front_pages = FRONT, 0
    for page in book.record.pages:
        layout = book.layout(page.page)
        lines = split_furniture(layout, page.furniture)[0] if layout else []
        cuts, place = [], 0
        for index, entry in starting[page.page]:
            found = _cut_heading(layout, lines, entry) if layout else None
            place = place if found is None else found
            cuts.append((place, index))
        cuts = [(0, current), *sorted(cuts)]
        for (start, current), (stop, _) in pairwise([*cuts, (len(lines), FRONT)]):
            rows[current] += (new := join_rows(lines[start:stop]))
            if new and current == FRONT:
                front_pages = page.page
    return rows, front_pages


def _cut_heading(layout: Layout, lines: list[Line], entry: Entry) -> int | None:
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
