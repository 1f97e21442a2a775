"""A PDF for each chapter of a book, and one PDF from chapters of several books."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from tocstream.exports.atomic import drafting
from tocstream.exports.masters import master_paths
from tocstream.exports.names import shorten
from tocstream.exports.pdf.assemble import Part, assemble
from tocstream.exports.tree import Node, nest
from tocstream.pipeline.finished import Book
from tocstream.schemas.errors import InputError, UsageError
from tocstream.schemas.record import Entry

FRONT_TITLE = "Front matter"
RUN = re.compile(r"([0-9]{1,9})(?:[-–]([0-9]{1,9}))?")
TITLE_CHARACTERS = 80
NAME_SIGNS = ".-\u200c\u200d"
"""Allowed besides letters and digits. The last two are joiners, which Indic scripts need."""


def find_chapters(book: Book, level: int = 1, choice: str | None = None) -> dict[int, Part]:
    """The book's chapters by their number from 1, or those in a `choice` such as "1,4-6".

    A page on which one chapter ends and the next begins is in both. Number 0 can be chosen for
    the pages before the first chapter.
    """
    chapters = dict(enumerate(_cut(book, nest(book.record.entries), level), 1))
    if not chapters:
        raise InputError(f"{book.record.book_id}: no chapters were found")
    if choice is None:
        return chapters
    if front := range(1, min(part.pages.start for part in chapters.values())):
        entry = Entry(id="front", level=1, title=FRONT_TITLE, page=1)
        chapters[0] = Part(book, front, [Node(entry)])
    chosen: dict[int, Part] = {}
    for item in re.sub(r"\s*([-–])\s*", r"\1", choice).replace(",", " ").split() or [choice]:
        run = RUN.fullmatch(item)
        first, last = (int(run[1]), int(run[2] or run[1])) if run else (1, 0)
        if first > last or first not in chapters or last not in chapters:
            known = f"{book.record.book_id} has chapters {min(chapters)}-{max(chapters)}"
            raise UsageError(f"cannot choose {item!r}: {known} at level {level}")
        chosen |= {number: chapters[number] for number in range(first, last + 1)}
    return chosen


def split_chapters(chapters: dict[int, Part], folder: Path) -> list[Path]:
    """Write each chapter as `folder/NN Title.pdf`, and return the paths."""
    digits = max(2, len(str(max(chapters))))
    paths, inputs = [], _inputs(chapters.values())
    for number, chapter in chapters.items():
        name = f"{number:0{digits}} {_as_file_name(chapter.nodes[0].entry.title)}"
        paths.append(folder / f"{name.strip()}.pdf")
        with drafting(paths[-1], inputs) as draft:
            assemble([chapter], draft)
    return paths


def join_chapters(chapters: Sequence[Part], path: Path) -> None:
    """Write the chapters, of one book or of several, as one bookmarked PDF."""
    with drafting(path, _inputs(chapters)) as draft:
        assemble(list(_merge_neighbours(chapters)), draft)


def _inputs(chapters: Iterable[Part]) -> set[Path]:
    books = {id(chapter.book): chapter.book for chapter in chapters}.values()
    return {file for book in books for file in master_paths(book)}


def _cut(book: Book, nodes: Iterable[Node], depth: int) -> Iterator[Part]:
    """Above `depth`, an entry gives the pages that are its own and not its children's."""
    for node in nodes:
        below = list(_cut(book, node.children, depth - 1)) if depth > 1 or not node.pages else []
        if not below and node.pages:
            yield Part(book, node.pages, [node])
        elif node.pages:
            first = below[0].nodes[0].entry
            if own := range(node.pages.start, below[0].pages.start):
                pages = own if first.opens_page else range(own.start, own.stop + 1)
                yield Part(book, pages, [Node(node.entry)])
        yield from below


def _merge_neighbours(chapters: Iterable[Part]) -> Iterator[Part]:
    """Chapters that follow each other in a book are copied as one run, so no page comes twice."""
    run = None
    for chapter in chapters:
        if run and run.book is chapter.book and chapter.pages.start - run.pages[-1] in (0, 1):
            pages = range(run.pages.start, chapter.pages.stop)
            run = Part(run.book, pages, [*run.nodes, *chapter.nodes])
            continue
        if run:
            yield run
        run = chapter
    if run:
        yield run


def _as_file_name(title: str) -> str:
    """The title's words, with none of the signs that a shell or a file system would act on."""
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in NAME_SIGNS else " " for c in title)
    words = (word.strip(".") for word in "".join(kept)[:TITLE_CHARACTERS].split())
    return shorten(" ".join(filter(None, words)))
