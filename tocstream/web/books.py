"""The books that operators have open, and what the dashboard shows of one."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache

from msgspec import Struct

from tocstream.pipeline.ledger import Ledger, State
from tocstream.pipeline.library import Library
from tocstream.pipeline.store import digest
from tocstream.schemas.events import PageFailed, PageRead
from tocstream.schemas.record import Entry, Record, Round
from tocstream.web.errors import NotFoundError

OPEN_BOOKS = 8


class PageView(Struct, kw_only=True, omit_defaults=True):
    id: str
    label: str | None = None
    version: str | None = None
    """Changes when the picture does. None for a page that has not been read."""
    failure: str | None = None
    is_contents: bool = False
    is_corrected: bool = False


class BookView(Struct, kw_only=True):
    """All corrections up to the stamp `corrected` are in any record from `logged_revision` on."""

    book_id: str
    station: str
    state: State
    revision: int
    logged_revision: int
    corrected: int
    is_approved: bool
    review_reasons: list[str]
    entries: list[Entry]
    pages: list[PageView]
    adaptation: list[Round]


@dataclass
class _OpenBook:
    ledger: Ledger
    known_logs: set[str] = field(default_factory=set)
    lock: threading.Lock = field(default_factory=threading.Lock)


class Books:
    """Keeps the ledgers of the latest few, so that a look costs only what is new in the log."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self._open = lru_cache(OPEN_BOOKS)(lambda book_id: _OpenBook(Ledger(book_id)))

    @contextmanager
    def ledger(self, book_id: str) -> Iterator[Ledger]:
        """The book's ledger as it now stands, for this thread alone."""
        book = self._open(book_id)
        with book.lock:
            self.library.catch_up(book.ledger, book.known_logs)
            if not book.ledger.revision:
                raise NotFoundError(f"no worker has seen a book {book_id!r} on this line")
            yield book.ledger

    def reading(self, book_id: str, page_id: str) -> PageRead:
        with self.ledger(book_id) as ledger:
            reading = ledger.reading(page_id)
        if reading is None:
            raise NotFoundError("this page has not been read")
        return reading

    def view(self, book_id: str) -> BookView:
        record = self.library.record(book_id)
        with self.ledger(book_id) as ledger:
            return BookView(
                book_id=book_id,
                station=ledger.station,
                state=ledger.state(record),
                revision=record.revision if record else 0,
                logged_revision=ledger.revision,
                corrected=last_operator_stamp(ledger),
                is_approved=ledger.is_approved,
                review_reasons=record.review_reasons if record else [],
                entries=record.entries if record else [],
                pages=list(_pages(ledger, record)),
                adaptation=record.adaptation if record else [],
            )


def last_operator_stamp(ledger: Ledger) -> int:
    entries = [correction.stamp for correction in ledger.entry_corrections[-1:]]
    pages = [correction.stamp for correction in ledger.page_corrections.values()]
    return max(ledger.newest_stamp, ledger.approved_at, *entries, *pages)


def _pages(ledger: Ledger, record: Record | None) -> Iterator[PageView]:
    """In the record's order, which is the one that its entries count in."""
    labels = {p.id: p.label for p in record.pages} if record else dict.fromkeys(ledger.order)
    contents = set(record.toc_pages if record else [])
    for number, (page_id, label) in enumerate(labels.items(), 1):
        outcome = ledger.outcome(page_id)
        yield PageView(
            id=page_id,
            label=label,
            version=digest(outcome.layout)[:8] if isinstance(outcome, PageRead) else None,
            failure=outcome.cause if isinstance(outcome, PageFailed) else None,
            is_contents=number in contents,
            is_corrected=page_id in ledger.page_corrections,
        )
