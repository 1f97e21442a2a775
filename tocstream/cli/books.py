"""What the commands that take books share: naming them, and reporting their failed pages."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tocstream.cli.terminal import warn
from tocstream.schemas.errors import InputError, SetupError, UsageError

if TYPE_CHECKING:
    from tocstream.pages.inputs import BookInput
    from tocstream.pipeline.finished import Book

LISTED_PAGES = 8


def name_books(
    inputs: list[Path], book_id: str | None, *, only_one: bool = False, output: Path | None = None
) -> Iterator["BookInput | InputError"]:
    """The books among the inputs, no two with one id, not even where case is ignored.

    The results of an earlier run, in an `output` folder inside an input, are not among them.
    """
    from tocstream.exports.names import free_name
    from tocstream.pages.inputs import find_books, printable

    books = find_books(inputs)
    if output and not any(path.resolve().is_relative_to(output.resolve()) for path in inputs):
        books = (b for b in books if isinstance(b, InputError) or not _is_result(b.path, output))
    if book_id is not None or only_one:
        if len(found := list(books)) > 1:
            raise UsageError("--book-id and --toc are for one book, and there are several")
        books = iter(found)
    taken: set[str] = set()
    for book in books:
        if not isinstance(book, InputError):
            book = replace(book, book_id=free_name(printable(book_id or book.book_id), taken))
        yield book


def _is_result(path: Path, output: Path) -> bool:
    from tocstream.exports.formats import FORMATS

    is_inside = path.parent.parent.resolve() == output.resolve()
    return is_inside and path.name == FORMATS["pdf"].file_name


def report_failures(book: "Book") -> int:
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
