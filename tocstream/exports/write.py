"""Writing a book's formats into its own folder."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from tocstream.exports.atomic import drafting
from tocstream.exports.formats import FORMATS, ExportOptions, parse_formats
from tocstream.exports.masters import master_paths
from tocstream.exports.names import folder_name
from tocstream.pipeline.finished import Book
from tocstream.schemas.errors import InputError, OutputError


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
    for name in parse_formats(",".join(formats)):
        if name == "reader" and book.reader_weights is None:  # nothing was learned from it
            continue
        target = folder / folder_name(book.record.book_id) / FORMATS[name].file_name
        try:
            with drafting(target, _inputs(book, name, options)) as draft:
                FORMATS[name].write(book, draft, options)
            written.append(target)
        except (InputError, OutputError) as error:
            errors.append(error)
    if errors:
        raise errors[0]
    return written


def _inputs(book: Book, format_name: str, options: ExportOptions) -> Iterator[Path]:
    yield from options.inputs
    if format_name == "pdf":  # the only result that has the name of a page file
        yield from master_paths(book)
