"""The books in a store: the log of each, its newest record and its pages."""

from collections.abc import Iterator, Sequence
from types import GenericAlias
from typing import Any

import msgspec

from tocstream.pages.files import PageFile
from tocstream.pipeline.adapt import latest_weights
from tocstream.pipeline.finished import Book
from tocstream.pipeline.ledger import Ledger
from tocstream.pipeline.store import Store, book_key, digest
from tocstream.schemas.errors import UsageError
from tocstream.schemas.events import BookMessage
from tocstream.schemas.layout import Layout, unpack_layout
from tocstream.schemas.record import Record
from tocstream.schemas.topics import TOPICS, encode

BOOK_EVENTS: Any = GenericAlias(list, TOPICS["book-events"].union)


class Library:
    def __init__(self, store: Store) -> None:
        self.store = store

    def book_ids(self) -> Iterator[str]:
        """Every book that a worker has heard of."""
        for folder in self.store.list("books"):
            for name in self.store.list(f"books/{folder}/log")[:1]:
                yield self._events(f"books/{folder}/log/{name}")[0].book_id

    def append(self, book_id: str, events: Sequence[BookMessage]) -> None:
        data = encode(events)
        self.store.write(book_key(book_id, "log", f"{digest(data)}.json"), data)

    def ledger(self, book_id: str) -> Ledger:
        """Empty for a book that the store does not know."""
        ledger = Ledger(book_id)
        self.catch_up(ledger, set())
        return ledger

    def catch_up(self, ledger: Ledger, known: set[str]) -> None:
        """Add the parts of the book's log that are not `known`, which they then are."""
        for name in self.store.list(book_key(ledger.book_id, "log")):
            if name not in known:
                for event in self._events(book_key(ledger.book_id, "log", name)):
                    ledger.add(event)
                known.add(name)

    def known_ledger(self, book_id: str) -> Ledger:
        ledger = self.ledger(book_id)
        if not ledger.revision:
            raise UsageError(f"there is no book {book_id!r} on this line")
        return ledger

    def save_record(self, record: Record) -> bool:
        """Keep the record in place of older ones. False if a newer one is there already."""
        prefix, name = book_key(record.book_id, "records"), f"{record.revision:012}.json"
        others = [other for other in self.store.list(prefix) if other != name]
        if others and others[-1] > name:
            return False
        self.store.write(f"{prefix}/{name}", encode(record))
        for other in others:
            self.store.remove(f"{prefix}/{other}")
        return True

    def record(self, book_id: str) -> Record | None:
        prefix = book_key(book_id, "records")
        while names := self.store.list(prefix):
            try:
                data = self.store.read(f"{prefix}/{names[-1]}")
            except KeyError:  # a newer one has just replaced it
                continue
            return msgspec.json.decode(data, type=Record)
        return None

    def layout(self, key: str) -> Layout:
        return unpack_layout(self.store.read(key))

    def open_book(self, book_id: str) -> Book:
        """The newest record with its pages. `master` raises `KeyError` once it is pruned."""
        record, ledger = self.record(book_id), self.known_ledger(book_id)
        if record is None:
            raise UsageError(f"the book {book_id!r} has no table of contents yet")
        outcomes = [ledger.outcome(page.id) for page in record.pages]

        def layout(page: int) -> Layout | None:
            reading = ledger.reading(record.pages[page - 1].id)
            return self.layout(reading.layout) if reading else None

        def master(page: int) -> PageFile:
            if (outcome := outcomes[page - 1]) is None:
                raise KeyError(f"page {page} has not been read yet")
            source = outcome.sent.source
            return PageFile(self.store.local_path(source.key), source.index)

        lang = next((outcome.sent.lang for outcome in outcomes if outcome), "eng")
        return Book(record, layout, master, lang, latest_weights(book_id, self.store))

    def _events(self, key: str) -> list[BookMessage]:
        events: list[BookMessage] = msgspec.json.decode(self.store.read(key), type=BOOK_EVENTS)
        return events
