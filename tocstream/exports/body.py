"""A book's running text, divided among its entries."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from tocstream.exports.headings import cut_heading
from tocstream.exports.paragraphs import find_compounds, join_paragraphs
from tocstream.exports.rows import TextRow, join_rows, split_furniture
from tocstream.exports.tree import nest, walk
from tocstream.pipeline.finished import Book
from tocstream.schemas.record import Entry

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
            found = cut_heading(layout, lines, entry) if layout else None
            place = place if found is None else found
            cuts.append((place, index))
        cuts = [(0, current), *sorted(cuts)]
        for (start, current), (stop, _) in pairwise([*cuts, (len(lines), FRONT)]):
            rows[current] += (new := join_rows(lines[start:stop]))
            if new and current == FRONT:
                front_pages = page.page
    return rows, front_pages
