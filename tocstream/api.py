"""The Python interface. It raises `TocstreamError` and never prints."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from tocstream.exports.formats import ExportOptions, parse_formats
from tocstream.exports.write import export_book
from tocstream.pages.inputs import find_books
from tocstream.pipeline.finished import Book
from tocstream.pipeline.library import Library
from tocstream.pipeline.store import Store
from tocstream.schemas.errors import InputError, SetupError, TocstreamError, UsageError
from tocstream.schemas.record import Record
from tocstream.schemas.settings import Settings
from tocstream.streams.batch import extract_books

StrPath = str | os.PathLike[str]


def extract(
    path: StrPath,
    *,
    lang: str = "eng",
    book_id: str | None = None,
    settings: Settings | None = None,
) -> Record:
    """The table of contents of one book: a PDF, a multi-page TIFF, or a folder or ZIP of images.

    A page that cannot be read is listed in `failed_pages`. If none can, that is an error.
    """
    return open_book(path, lang=lang, book_id=book_id, settings=settings).record


def open_book(
    path: StrPath,
    *,
    lang: str = "eng",
    book_id: str | None = None,
    settings: Settings | None = None,
) -> Book:
    """Like `extract`, with the pages' text as well, which `export` needs."""
    found, *others = find_books([Path(path)])
    if others:
        raise UsageError(f"{path} holds several books: give one at a time")
    if isinstance(found, InputError):
        raise found
    found = replace(found, book_id=book_id or found.book_id)
    (book,) = map(_checked, extract_books([found], lang, settings or Settings()))
    if isinstance(book, TocstreamError):
        raise book
    return book


def open_books(
    *paths: StrPath, lang: str = "eng", settings: Settings | None = None
) -> Iterator[Book | TocstreamError]:
    """Each book in the files and folders, or the error that it would raise, in order.

    The books share the reading processes, which saves starting them for each.
    """
    found = find_books([*map(Path, paths)])
    with closing(extract_books(found, lang, settings or Settings())) as books:
        yield from map(_checked, books)


def _checked(book: Book | TocstreamError) -> Book | TocstreamError:
    failed = book.record.failed_pages if isinstance(book, Book) else []
    return next((SetupError(page.cause) for page in failed if page.kind == "setup"), book)


def export(
    book: Book,
    folder: StrPath,
    formats: Iterable[str] | str = "json",
    options: ExportOptions | None = None,
) -> list[Path]:
    """Write the formats into `folder/<book id>/`, and return their paths."""
    names = parse_formats(formats) if isinstance(formats, str) else formats
    return export_book(book, Path(folder), names, options)


def stored_book(store: StrPath, book_id: str) -> Book:
    """A book of a running line, as it now stands in the line's store."""
    return Library(Store(os.fspath(store))).open_book(book_id)
