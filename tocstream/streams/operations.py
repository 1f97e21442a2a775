"""What an operator does to a running line, from the command line or the dashboard."""

import time
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from tocstream.pipeline.ledger import Ledger, State
from tocstream.pipeline.library import Library
from tocstream.pipeline.store import book_key
from tocstream.schemas.errors import UsageError
from tocstream.schemas.events import BookClosed, DeadLetter, PageFailed, PageMoved
from tocstream.schemas.topics import decode
from tocstream.streams.bus import Bus, read_events
from tocstream.streams.sender import new_stamp

PRUNED = ("masters", "reader/samples", "reader/notes")


class BookStatus(Struct, kw_only=True):
    book_id: str
    station: str
    state: State
    pages: int
    unread: int
    failed: int
    revision: int
    entries: int
    needs_review: bool


def book_status(library: Library, book_id: str) -> BookStatus:
    ledger, record = library.known_ledger(book_id), library.record(book_id)
    return BookStatus(
        book_id=book_id,
        station=ledger.station,
        state=ledger.state(record),
        pages=len(ledger.order),
        unread=len(ledger.unread),
        failed=sum(isinstance(ledger.outcome(page_id), PageFailed) for page_id in ledger.order),
        revision=record.revision if record else 0,
        entries=len(record.entries) if record else 0,
        needs_review=record.needs_review if record else False,
    )


def close_book(bus: Bus, library: Library, book_id: str) -> None:
    ledger = library.known_ledger(book_id)
    stamp = new_stamp(ledger.newest_stamp)
    bus.publish([BookClosed(book_id=book_id, manifest=ledger.stamps, stamp=stamp)])


def move_page(bus: Bus, library: Library, book_id: str, page: str, after: str | None) -> None:
    """Pages are named by id or by physical number. With `after` None the page goes first."""
    ledger = library.known_ledger(book_id)
    move = PageMoved(
        book_id=book_id,
        page_id=_page_id(ledger, page),
        after=None if after is None else _page_id(ledger, after),
        stamp=new_stamp(ledger.newest_stamp),
    )
    bus.publish([move])


def dead_letters(bus: Bus) -> list[DeadLetter]:
    """Those that have not been resolved since they last failed."""
    events = read_events(bus, ["dead-letters"])
    newest = {letter.id: letter for letter in events if isinstance(letter, DeadLetter)}
    return [letter for letter in newest.values() if not letter.resolved]


def replay(bus: Bus, letter: DeadLetter) -> None:
    """Send a dead letter's event again. Raises `InputError` if it never was an event."""
    event = decode(letter.source_topic, letter.payload.encode())
    bus.publish([replace(letter, resolved=True), event])  # in this order, as it may fail again


def prune(library: Library, days: float) -> Iterable[str]:
    """Drop the masters and OCR samples of books that closed that long ago. Yields their ids."""
    before = (time.time() - days * 86400) * 1e6
    for book_id in library.book_ids():
        keys = [key for part in PRUNED if library.store.exists(key := book_key(book_id, part))]
        if not keys:
            continue
        ledger = library.ledger(book_id)
        if ledger.newest_stamp <= before and ledger.state(library.record(book_id)) == "final":
            for key in keys:
                library.store.remove(key)
            yield book_id


def _page_id(ledger: Ledger, page: str) -> str:
    if page.isdecimal() and 1 <= int(page) <= len(ledger.order):
        return ledger.order[int(page) - 1]
    if page not in ledger.numbers:
        raise UsageError(f"the book {ledger.book_id!r} has no page {page!r}")
    return page
