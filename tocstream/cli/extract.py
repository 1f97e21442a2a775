"""`tocstream extract`."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from tocstream.cli.options import BookId, Inputs, Json, Lang, OutputOptions, ReadingOptions
from tocstream.cli.terminal import progress_bar, say_json, say_tree, warn
from tocstream.schemas.errors import InputError, SetupError, TocstreamError, UsageError

if TYPE_CHECKING:
    from tocstream.pages.inputs import BookInput
    from tocstream.pipeline.finished import Book

LISTED_PAGES = 8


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
    from tocstream.exports.write import export_book
    from tocstream.schemas.topics import encode
    from tocstream.streams.batch import extract_books

    formats, settings = output.formats(), reading.settings()
    options = output.export_options(*inputs, *filter(None, [toc]))
    books = name_books(inputs, book_id, only_one=toc is not None)
    exit_code = 0
    with (
        progress_bar() as progress,
        closing(extract_books(books, lang, settings, progress)) as all_,
    ):
        for book in all_:
            try:
                if isinstance(book, TocstreamError):
                    raise book
                exit_code = max(exit_code, _report_failures(book))
                if toc:
                    from tocstream.exports.edited import apply_toc

                    book = apply_toc(book, toc)
                try:  # first, so that a closed pipe loses no file
                    if output.output:
                        export_book(book, output.output, formats, options)
                finally:
                    if json:
                        say_json(encode(book.record))
                    else:
                        say_tree(book.record)
            except TocstreamError as error:
                warn(error)
                exit_code = max(exit_code, error.exit_code)
    raise Exit(exit_code)


def name_books(
    inputs: list[Path], book_id: str | None, *, only_one: bool = False
) -> Iterator["BookInput | InputError"]:
    """The books among the inputs, no two with one id, not even where case is ignored."""
    from tocstream.exports.names import free_name
    from tocstream.pages.inputs import find_books

    books = find_books(inputs)
    if book_id is not None or only_one:
        book, *others = books
        if others:
            raise UsageError("--book-id and --toc are for one book, and there are several")
        yield (
            book if isinstance(book, InputError) else replace(book, book_id=book_id or book.book_id)
        )
        return
    taken: set[str] = set()
    for book in books:
        if not isinstance(book, InputError):
            book = replace(book, book_id=free_name(book.book_id, taken))
        yield book


def _report_failures(book: "Book") -> int:
    """One line for each file and cause. Returns the exit code that they call for."""
    failed = book.record.failed_pages
    groups = defaultdict(list)
    for page in failed:
        master = book.master(page.page)
        is_setup = page.kind == "setup"
        name = book.record.book_id if is_setup else Path(master.path, master.member or "")
        groups[name, page.cause].append(str(page.page))
    for (name, cause), pages in groups.items():
        listed = ", ".join(pages[:LISTED_PAGES]) + (", ..." if len(pages) > LISTED_PAGES else "")
        warn(f"{name}: {'pages' if len(pages) > 1 else 'page'} {listed}: {cause}")
    codes = ((SetupError if page.kind == "setup" else InputError).exit_code for page in failed)
    return max(codes, default=0)
