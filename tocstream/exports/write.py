"""Writing a book's formats into its own folder."""

from collections.abc import Iterable
from pathlib import Path

from tocstream.exports.atomic import drafting
from tocstream.exports.formats import FORMATS, ExportOptions, order_formats
from tocstream.exports.masters import master_paths
from tocstream.exports.names import folder_name
from tocstream.pipeline.finished import Book
from tocstream.schemas.errors import InputError, OutputError


def book_folder(folder: Path, book_id: str) -> Path:
    return folder / folder_name(book_id)


def export_book(
    book: Book, folder: Path, formats: Iterable[str], options: ExportOptions | None = None
) -> list[Path]:
    """Write each format into `folder/<book id>/`, and return the paths.

    Each appears whole or not at all. A format that fails does not stop the others: the first
    error is raised once all have been tried.
    """
    options = options or ExportOptions()
    written: list[Path] = []
    errors: list[Exception] = []
    for name in order_formats(formats):
        if name == "reader" and book.reader_weights is None:  # nothing was learned from it
            continue
        target = book_folder(folder, book.record.book_id) / FORMATS[name].file_name
        inputs = master_paths(book) if name == "pdf" else ()  # no other result could be a master
        try:
            with drafting(target, inputs) as draft:
                FORMATS[name].write(book, draft, options)
            written.append(target)
        except (InputError, OutputError) as error:
            errors.append(error)
    if errors:
        raise errors[0]
    return written
