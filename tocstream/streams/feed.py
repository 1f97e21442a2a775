"""Page-by-page feeding, for people with their own scanner software and no broker."""

import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Self

from tocstream.pipeline.finished import Book
from tocstream.pipeline.library import Library
from tocstream.pipeline.line import Line
from tocstream.pipeline.store import Store
from tocstream.schemas.errors import TocstreamError
from tocstream.schemas.events import Alert, BookClosed, DeadLetter
from tocstream.schemas.record import Record
from tocstream.schemas.settings import Settings
from tocstream.schemas.topics import Event
from tocstream.streams.producer import BookProducer
from tocstream.streams.sender import BookSender


class Feed(BookProducer):
    """One book that is read while it is being scanned. Use it in a `with` block.

    `on_event` is called, on another thread, with each provisional `Record` and each `Alert`.
    """

    def __init__(
        self,
        book_id: str,
        *,
        lang: str = "eng",
        settings: Settings | None = None,
        on_event: Callable[[Record | Alert], object] | None = None,
    ) -> None:
        self.record: Record | None = None
        """The newest table of contents."""
        self._on_event = on_event
        self._failure: Exception | None = None
        self._changed = threading.Condition()
        self._scratch = tempfile.TemporaryDirectory(prefix="tocstream-")
        self._store = Store(self._scratch.name, durable=False)
        super().__init__(BookSender(book_id, self._route, self._store), lang)
        self._line = Line(self._store, settings or Settings(), self._route, give_up=self._fail)
        self._line.assign_all()
        self._close_logged: Future[None] = Future()

    def finish(self) -> Book:
        """Close the book and wait for its final record. Export it before leaving the block."""
        self.close()
        library, book_id = Library(self._store), self._sender.book_id
        with self._changed:
            self._changed.wait_for(lambda: self._failure or self._is_current(library))
        if self._failure:
            raise self._failure
        return library.open_book(book_id)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._line.close()
        self._scratch.cleanup()

    def _is_current(self, library: Library) -> bool:
        record = self.record
        if record is None or record.status != "final" or not self._close_logged.done():
            return False
        return record.revision == library.ledger(record.book_id).revision

    def _route(self, events: Sequence[Event]) -> None:
        for event in events:
            if event.topic in self._line.lanes:
                handled = self._line.submit(event.topic, event)
                if isinstance(event, BookClosed):
                    self._close_logged = handled
            if isinstance(event, DeadLetter) and event.source_topic != "pages":
                self._fail(TocstreamError(event.cause))
            if isinstance(event, Record | Alert) and self._on_event:
                self._on_event(event)
            if isinstance(event, Record):
                with self._changed:
                    self.record = event
                    self._changed.notify_all()

    def _fail(self, error: Exception) -> None:
        with self._changed:
            self._failure = self._failure or error
            self._changed.notify_all()
