"""The commands at either end of a line: `send`, `watch` and `tail`."""

import socket
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from tocstream.cli.books import name_books
from tocstream.cli.connection import Connection
from tocstream.cli.options import BookId, Inputs, Lang
from tocstream.cli.terminal import say, say_json, warn
from tocstream.schemas.errors import InputError, UsageError

StationName = Annotated[str | None, Option(help="This station's name. [default: the host's]")]
QuietPeriod = Annotated[
    float, Option(min=0, help="Close a book after this many seconds without a change.")
]
QUIET_SECONDS = 600.0


def send(
    inputs: Inputs,
    connection: Connection,
    station: StationName = None,
    book_id: BookId = None,
    lang: Lang = "eng",
    replace: Annotated[bool, Option("--replace", help="Replace a book that has this id.")] = False,
) -> None:
    """Send whole books to a line."""
    from tocstream.pages.languages import check_spelling
    from tocstream.streams.producer import send_book

    check_spelling(lang)
    exit_code, store, station = 0, connection.open_store(), station or socket.gethostname()
    with connection.open_bus() as bus:
        for book in name_books(inputs, book_id):
            try:
                if isinstance(book, InputError):
                    raise book
                send_book(book, bus, store, station=station, lang=lang, replace=replace)
                say(f"{book.book_id}: {len(book.pages)} pages sent")
            except InputError as error:
                warn(error)
                exit_code = error.exit_code
    raise Exit(exit_code)


def watch(
    folder: Annotated[Path, Argument(exists=True, file_okay=False, metavar="DIR")],
    connection: Connection,
    station: StationName = None,
    lang: Lang = "eng",
    quiet_period: QuietPeriod = QUIET_SECONDS,
) -> None:
    """Follow a hot folder, one subfolder or PDF a book, and send what changes."""
    from tocstream.cli.lifetime import until_signalled
    from tocstream.streams.station import Station

    store, name = connection.open_store(), station or socket.gethostname()
    with connection.open_bus() as bus:
        watcher = Station(folder, bus, store, name=name, lang=lang, quiet_seconds=quiet_period)
        with closing(watcher), until_signalled(watcher.run) as stop:
            stop.wait()


def tail(
    connection: Connection,
    topic: Annotated[str, Option(help="toc, alerts, page-classes or any other topic.")] = "toc",
    from_start: Annotated[bool, Option("--from-start", help="Begin with past events.")] = False,
    no_follow: Annotated[bool, Option("--no-follow", help="Stop at the present.")] = False,
) -> None:
    """Print a topic's events as JSON lines."""
    from tocstream.schemas.topics import TOPICS

    if topic not in TOPICS:
        raise UsageError(f"there is no topic {topic!r}: choose from {', '.join(TOPICS)}")
    with connection.open_bus() as bus:
        for _, data in bus.read([topic], from_start=from_start, follow=not no_follow):
            say_json(data)
