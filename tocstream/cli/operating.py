"""The commands that look at and steer a running line."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from tocstream.cli.connection import Connection
from tocstream.cli.options import Json, OutputOptions
from tocstream.cli.terminal import say, say_json, say_table, warn
from tocstream.schemas.errors import InputError, TocstreamError, UsageError

if TYPE_CHECKING:
    from tocstream.pipeline.library import Library
    from tocstream.schemas.events import DeadLetter
    from tocstream.streams.bus import Bus

Book = Annotated[str, Argument(metavar="BOOK", help="The book's id.")]
Books = Annotated[list[str] | None, Argument(metavar="[BOOK]...", help="Book ids. [default: all]")]


def status(connection: Connection, books: Books = None, json: Json = False) -> None:
    """Show how far each book has come."""
    from tocstream.schemas.topics import encode
    from tocstream.streams.operations import book_status

    library = _library(connection)
    statuses = [book_status(library, book_id) for book_id in books or library.book_ids()]
    if json:
        for each in statuses:
            say_json(encode(each))
        return
    columns = "book_id", "station", "state", "pages", "unread", "failed", "entries", "revision"
    rows = [[*(getattr(s, name) for name in columns), "yes" * s.needs_review] for s in statuses]
    say_table([name.removesuffix("_id").upper() for name in (*columns, "review")], rows)


def close(book: Book, connection: Connection) -> None:
    """Say that a book is complete, without waiting for its marker or quiet period."""
    from tocstream.streams.operations import close_book

    with connection.open_bus() as bus:
        close_book(bus, _library(connection), book)


def move(
    book: Book,
    page: Annotated[str, Argument(metavar="PAGE", help="Its physical number or its file name.")],
    connection: Connection,
    after: Annotated[str, Option(help="The page that it should follow, or 0 to put it first.")],
) -> None:
    """Put a page in its right place."""
    from tocstream.streams.operations import move_page

    with connection.open_bus() as bus:
        move_page(bus, _library(connection), book, page, None if after == "0" else after)


def export(connection: Connection, output: OutputOptions, books: Books = None) -> None:
    """Write books of a line as files, as they now stand."""
    from tocstream.exports.write import export_book

    if output.output is None:
        raise UsageError("name the folder to write to with -o DIR")
    library, formats, exit_code = _library(connection), output.formats(), 0
    for book_id in books or library.book_ids():
        try:
            book = library.open_book(book_id)
            for path in export_book(book, output.output, formats, output.export_options()):
                say(path)
        except TocstreamError as error:
            warn(error)
            exit_code = max(exit_code, error.exit_code)
    raise Exit(exit_code)


def dead_letters(
    connection: Connection,
    ids: Annotated[list[str] | None, Argument(metavar="[ID]...", help="Only these.")] = None,
    replay: Annotated[bool, Option("--replay", help="Send their events again.")] = False,
    json: Json = False,
) -> None:
    """List what the line gave up on, or try it again."""
    from tocstream.schemas.topics import encode
    from tocstream.streams import operations

    with connection.open_bus() as bus:
        letters = [each for each in operations.dead_letters(bus) if not ids or each.id in ids]
        if unknown := set(ids or []) - {letter.id for letter in letters}:
            raise UsageError(f"there is no dead letter {min(unknown)!r}")
        if replay:
            raise Exit(max((_replay(bus, letter) for letter in letters), default=0))
        if json:
            for letter in letters:
                say_json(encode(letter))
        else:
            rows = [[e.id, e.source_topic, e.book_id, e.page_id or "", e.cause] for e in letters]
            say_table(["ID", "TOPIC", "BOOK", "PAGE", "CAUSE"], rows)


def prune(
    connection: Connection,
    older_than: Annotated[float, Option(min=0, metavar="DAYS", help="Since the book closed.")] = 30,
) -> None:
    """Free the store of finished books' page images. Their text and contents stay."""
    from tocstream.streams import operations

    for book_id in operations.prune(_library(connection), older_than):
        say(f"{book_id}: pruned")


def _replay(bus: "Bus", letter: "DeadLetter") -> int:
    """Returns the exit code."""
    from tocstream.streams.operations import replay

    try:
        replay(bus, letter)
    except InputError as error:
        warn(f"{letter.id} cannot be replayed: {error}")
        return error.exit_code
    say(f"{letter.id}: replayed")
    return 0


def _library(connection: Connection) -> "Library":
    from tocstream.pipeline.library import Library

    return Library(connection.open_store())
