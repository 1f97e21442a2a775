"""`tocstream extract`."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from tocstream.cli.books import name_books, report_failures
from tocstream.cli.options import BookId, Inputs, Json, Lang, OutputOptions, ReadingOptions
from tocstream.cli.terminal import progress_bar, say_json, say_tree, warn
from tocstream.schemas.errors import OutputError, TocstreamError

if TYPE_CHECKING:
    from tocstream.pages.inputs import BookInput


def extract(
    inputs: Inputs,
    output: OutputOptions,
    reading: ReadingOptions,
    json: Json = False,
    lang: Lang = "eng",
    book_id: BookId = None,
    toc: Annotated[
        Path | None, Option(help="Use this edited outline.txt or toc.json as the contents.")
    ] = None,
) -> None:
    """Print or export the table of contents of each book."""
    from tocstream.exports.write import book_folder, export_book
    from tocstream.schemas.topics import encode
    from tocstream.streams.batch import extract_books

    formats, options, folder = output.formats(), output.export_options(), output.output
    given = [path for path in (toc, reading.reader) if path]
    found = name_books(inputs, book_id, only_one=toc is not None, output=folder)
    writable = (_if_writable(book, folder) for book in found)
    exit_code = 0
    with (
        progress_bar() as progress,
        closing(extract_books(writable, lang, reading.settings(), progress)) as books,
    ):
        for book in books:
            try:
                if isinstance(book, TocstreamError):
                    raise book
                exit_code = max(exit_code, report_failures(book))
                if toc:
                    from tocstream.exports.edited import apply_toc

                    book = apply_toc(book, toc)
                try:  # first, so that a closed pipe loses no file
                    if folder:
                        results = book_folder(folder, book.record.book_id)
                        export_book(book, folder, _sparing(given, formats, results), options)
                finally:
                    if json:
                        say_json(encode(book.record))
                    else:
                        say_tree(book.record)
            except TocstreamError as error:
                warn(error)
                exit_code = max(exit_code, error.exit_code)
    raise Exit(exit_code)


def _if_writable(
    book: "BookInput | TocstreamError", folder: Path | None
) -> "BookInput | TocstreamError":
    """Reading a book may take an hour, so learn first whether its results can be kept."""
    from tocstream.exports.atomic import check_writable
    from tocstream.exports.write import book_folder

    try:
        if folder and not isinstance(book, TocstreamError):
            check_writable(book_folder(folder, book.book_id))
    except OutputError as error:
        return error
    return book


def _sparing(given: list[Path], formats: list[str], results: Path) -> Iterator[str]:
    """The formats, except one whose file the user has edited in place or is starting from."""
    from tocstream.exports.atomic import is_among
    from tocstream.exports.formats import FORMATS

    for name in formats:
        if is_among(path := results / FORMATS[name].file_name, given):
            warn(f"{path} is an input, so it stays as it is")
        else:
            yield name
