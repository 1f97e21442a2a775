"""`tocstream split`."""

from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from tocstream.cli.books import report_failures
from tocstream.cli.options import Lang, ReadingOptions
from tocstream.cli.terminal import say
from tocstream.schemas.errors import UsageError

if TYPE_CHECKING:
    from tocstream.pipeline.finished import Book
    from tocstream.schemas.settings import Settings


def split(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="BOOK...",
            readable=False,
            help="An input, or a result folder with toc.json and book.pdf.",
        ),
    ],
    reading: ReadingOptions,
    level: Annotated[int, Option(min=1, help="The level of the entries to cut at.")] = 1,
    chapters: Annotated[
        list[str] | None,
        Option(help="Only these, such as 1,4-6 (0 is the front matter). Give it for each book."),
    ] = None,
    output: Annotated[
        Path, Option("-o", "--output", help="Write the chapters into DIR/<book id>/.")
    ] = Path("chapters"),
    join: Annotated[Path | None, Option(help="Write the chapters as this one PDF.")] = None,
    lang: Lang = "eng",
) -> None:
    """Write a PDF for each chapter, or join chapters of several books into one."""
    from tocstream.exports.chapters import find_chapters, join_chapters, split_chapters
    from tocstream.exports.names import folder_name, free_name

    if chapters and len(chapters) != len(paths):
        raise UsageError("give --chapters once for each book, in the order of the books")
    books = [_open(path, lang, reading.settings()) for path in paths]
    chosen = [find_chapters(b, level, choice) for b, choice in zip_longest(books, chapters or [])]
    if join:
        join_chapters([part for parts in chosen for part in parts.values()], join)
        say(join)
    else:
        taken: set[str] = set()
        for book, parts in zip(books, chosen, strict=True):
            folder = output / folder_name(free_name(book.record.book_id, taken))
            for path in split_chapters(parts, folder):
                say(path)
    raise Exit(max(map(report_failures, books)))


def _open(path: Path, lang: str, settings: "Settings") -> "Book":
    from tocstream.exports.results import read_book

    if book := read_book(path):
        return book
    from tocstream.api import open_book

    return open_book(path, lang=lang, settings=settings)
