"""The in-process runtime for books that are already whole: no broker, and nothing kept."""

import tempfile
import threading
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count

from msgspec.structs import replace

from tocstream.pages.files import PageFile
from tocstream.pages.inputs import BookInput
from tocstream.pages.languages import check_spelling
from tocstream.pipeline.adapt import latest_weights
from tocstream.pipeline.finished import Book
from tocstream.pipeline.line import Line
from tocstream.pipeline.store import Store, book_key
from tocstream.schemas.errors import (
    InputError,
    OutputError,
    SetupError,
    TocstreamError,
    UnavailableError,
)
from tocstream.schemas.events import (
    BookClosed,
    DeadLetter,
    PageFailed,
    PageRead,
    PageSent,
    Source,
)
from tocstream.schemas.layout import Layout, unpack_layout
from tocstream.schemas.record import Record
from tocstream.schemas.settings import Settings
from tocstream.schemas.topics import Event
from tocstream.streams.book_options import book_language

STAMP = 1
OPEN_BOOKS = 32
POLL_SECONDS = 0.05

Progress = Callable[[str, int, int], None]
"""Told a book's id, how many of its pages are read, and how many it has."""


@dataclass
class _Job:
    book: BookInput
    lang: str
    unsent: deque[PageSent]
    layouts: dict[str, str] = field(default_factory=dict)
    done: int = 0
    in_flight: int = 0
    has_scans: bool = False
    result: Record | TocstreamError | None = None


def extract_books(
    books: Iterable[BookInput | TocstreamError],
    lang: str,
    settings: Settings,
    progress: Progress | None = None,
) -> Generator[Book | TocstreamError, None, None]:
    """Each book in the order given, or what went wrong with it."""
    check_spelling(lang)
    try:
        scratch = tempfile.TemporaryDirectory(prefix="tocstream-")
    except OSError as error:
        raise OutputError(f"there is no room for temporary files: {error}") from error
    with scratch as folder, closing(_Batch(Store(folder, durable=False), settings)) as batch:
        yield from batch.run(iter(books), lang, progress)


class _Batch:
    """Results of one stage go straight to the next. Inside, a book is known by a serial number."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self._jobs: dict[str, _Job] = {}
        self._serials = map(str, count())
        self._in_place: dict[Source, PageFile] = {}
        self._changed = threading.Condition()
        self._failure: Exception | None = None
        self._line = Line(
            store, settings, self._route, live=False, in_place=self._in_place, give_up=self._fail
        )
        # Python runs this at exit, before it removes the store, if a caller leaves off reading.
        self._close = weakref.finalize(self, self._line.close)
        self._line.assign_all()

    def run(
        self, books: Iterator[BookInput | TocstreamError], lang: str, progress: Progress | None
    ) -> Iterator[Book | TocstreamError]:
        turns: deque[str | TocstreamError] = deque()
        while True:
            while len(turns) < OPEN_BOOKS and self._has_room() and (book := next(books, None)):
                turns.append(self._open(book, lang))
            if not turns:
                return
            if isinstance(turn := turns[0], TocstreamError):
                turns.popleft()
                yield turn
                continue
            job = self._jobs[turn]
            with self._changed:
                self._feed()
                if job.result is None:
                    self._changed.wait(POLL_SECONDS)
            if isinstance(self._failure, UnavailableError):
                raise OutputError(f"temporary files cannot be written: {self._failure.__cause__}")
            if self._failure:
                raise self._failure
            if progress:
                progress(job.book.book_id, job.done, len(job.book.pages))
            if job.result is not None:
                turns.popleft()
                yield self._finish(turn, job.result)

    def close(self) -> None:
        self._close()

    def _has_room(self) -> bool:
        jobs = self._jobs.items()
        ready = (job for serial, job in jobs if not self._line.trainer.is_training(serial))
        return sum(len(job.unsent) for job in ready) < 4 * self._line.window

    def _open(self, book: BookInput | TocstreamError, lang: str) -> str | TocstreamError:
        if isinstance(book, TocstreamError):
            return book
        try:
            lang = book_language(book.path, lang)
        except InputError as error:
            return error
        serial = next(self._serials)
        job = _Job(book, lang, deque())
        for index, (page_id, file) in enumerate(book.pages.items()):
            source = Source(key=serial, sha256="", index=index)
            self._in_place[source] = file
            job.unsent.append(
                PageSent(
                    book_id=serial,
                    page_id=page_id,
                    stamp=STAMP,
                    source=source,
                    lang=lang,
                    expected_pages=len(book.pages),
                )
            )
        with self._changed:
            self._jobs[serial] = job
        manifest = dict.fromkeys(book.pages, STAMP)
        self._route([BookClosed(book_id=serial, manifest=manifest, stamp=STAMP)])
        return serial

    def _feed(self) -> None:
        """Send pages, first book first. Scans wait while their book's reader is being trained."""
        room = self._line.window - sum(job.in_flight for job in self._jobs.values())
        for serial, job in self._jobs.items():
            may_be_scan = self._settings.adapt and (job.has_scans or not job.done)
            limit = self._line.jobs if may_be_scan else self._line.window
            while job.unsent and room > 0 and job.in_flight < limit:
                if self._line.trainer.is_training(serial):
                    break
                self._line.submit("pages", job.unsent.popleft())
                job.in_flight += 1
                room -= 1
            if job.unsent and not self._line.trainer.is_training(serial):
                return

    def _route(self, events: Sequence[Event]) -> None:
        with self._changed:
            for event in events:
                if job := self._jobs.get(event.book_id):
                    self._note(job, event)
                    if event.topic in self._line.lanes:
                        self._line.submit(event.topic, event)
            self._feed()

    def _note(self, job: _Job, event: Event) -> None:
        match event:
            case PageRead() | PageFailed():
                sent = event.sent
                job.done += not sent.reread
                job.in_flight -= not sent.reread
                if isinstance(event, PageRead):
                    job.layouts[sent.page_id] = event.layout
                    job.has_scans = event.scanned
            case Record():
                job.result = replace(event, book_id=job.book.book_id)
                self._changed.notify()
            case DeadLetter() if event.source_topic != "pages":
                job.result = TocstreamError(f"{job.book.path}: {event.cause}")

    def _fail(self, error: Exception) -> None:
        self._failure = self._failure or error

    def _finish(self, serial: str, result: Record | TocstreamError) -> Book | TocstreamError:
        with self._changed:
            job = self._jobs.pop(serial)
        for index in range(len(job.book.pages)):
            del self._in_place[Source(key=serial, sha256="", index=index)]
        if isinstance(result, TocstreamError):
            return result
        if len(result.failed_pages) == result.page_count:
            first = result.failed_pages[0]
            kind = SetupError if first.kind == "setup" else InputError
            return kind(f"{job.book.path}: {first.cause}")
        packed = {page_id: self._store.read(key) for page_id, key in job.layouts.items()}
        weights = latest_weights(serial, self._store)
        self._store.remove(book_key(serial))
        ids, files = [page.id for page in result.pages], job.book.pages

        def layout(page: int) -> Layout | None:
            data = packed.get(ids[page - 1])
            return unpack_layout(data) if data else None

        return Book(result, layout, lambda page: files[ids[page - 1]], job.lang, weights)
