"""Sending a book to a line: masters into the store, then events onto the bus."""

import hashlib
import time
from collections.abc import Iterable, Mapping
from io import BufferedIOBase
from itertools import groupby
from typing import IO, cast

import msgspec
from msgspec import Struct

from tocstream.pages.decode import decoding, open_bytes
from tocstream.pages.files import PageFile
from tocstream.pipeline.stage import Publish
from tocstream.pipeline.store import Store, book_key
from tocstream.schemas.errors import InputError
from tocstream.schemas.events import BookClosed, PageRemoved, PagesAnnounced, PageSent, Source
from tocstream.schemas.record import SCHEMA_VERSION
from tocstream.schemas.topics import encode

SenderEvent = PagesAnnounced | PageSent | PageRemoved | BookClosed


class Dispatch(Struct, kw_only=True):
    """Events that go out together. They are stored first, so a restart repeats them exactly."""

    schema_version: int = SCHEMA_VERSION
    stamp: int
    origin: str | None = None
    events: list[SenderEvent] = []
    signatures: dict[str, str] = {}


def new_stamp(after: int = 0) -> int:
    """The time in microseconds, or later than `after` if this machine's clock is behind."""
    return max(time.time_ns() // 1000, after + 1)


class BookSender:
    """What has been sent of one book, kept in the store. Sending the same again does nothing."""

    def __init__(self, book_id: str, publish: Publish, store: Store, station: str = "") -> None:
        self.book_id, self._publish, self._store = book_id, publish, store
        self._station = station
        self._origin: str | None = None
        self.pages: dict[str, PageSent] = {}
        self.signatures: dict[str, str] = {}
        """A note of the caller's on each file that was sent, such as its size and time."""
        self.is_closed = False
        self._stamp = 0
        self._unconfirmed: list[tuple[str, Dispatch]] = []
        names = set(store.list(self._key()))
        for name in sorted(name for name in names if name.endswith(".json")):
            dispatch = msgspec.json.decode(store.read(self._key(name)), type=Dispatch)
            self._apply(dispatch)
            if f"{name}.confirmed" not in names:
                self._unconfirmed.append((name, dispatch))

    def claim(self, origin: str) -> bool:
        """Take the id for the book from this origin. False if a book from another has it."""
        if self._origin is None:
            self._dispatch(Dispatch(stamp=new_stamp(self._stamp), origin=origin))
            self.flush()
        return self._origin == origin

    def upload(self, master: IO[bytes]) -> Source:
        source = self._source(master)
        if not self._store.exists(source.key):
            master.seek(0)
            self._store.write(source.key, master)
        return source

    def sources(self, files: Mapping[str, PageFile], *, upload: bool) -> dict[str, Source]:
        """Each page's master. A file that holds several pages is read, and stored, once."""
        sources = {}
        for place, pages in groupby(files.items(), lambda item: (item[1].path, item[1].member)):
            try:
                with decoding("file"), open_bytes(*place) as master:
                    source = self.upload(master) if upload else self._source(master)
            except InputError as error:
                raise InputError(f"{place[0]}: {error}") from error
            for page_id, file in pages:
                sources[page_id] = msgspec.structs.replace(source, index=file.index)
        return sources

    def send(
        self,
        sources: Mapping[str, Source],
        lang: str,
        *,
        removed: Iterable[str] = (),
        expected_pages: int | None = None,
        signatures: Mapping[str, str] | None = None,
    ) -> None:
        """Add or replace the pages that differ from what was sent, and remove others."""
        book_id, stamp = self.book_id, new_stamp(self._stamp)
        sent = [
            PageSent(
                book_id=book_id,
                page_id=page_id,
                stamp=stamp,
                source=source,
                station=self._station,
                lang=lang,
                expected_pages=expected_pages,
            )
            for page_id, source in sources.items()
            if not (old := self.pages.get(page_id)) or (old.source, old.lang) != (source, lang)
        ]
        stamps = {page.page_id: stamp for page in sent}
        announcement = PagesAnnounced(book_id=book_id, pages=stamps, station=self._station)
        removals = [
            PageRemoved(book_id=book_id, page_id=page_id, stamp=stamp)
            for page_id in removed
            if page_id in self.pages
        ]
        events: list[SenderEvent] = [announcement, *removals, *sent] if sent else [*removals]
        if events or signatures:
            self._dispatch(Dispatch(stamp=stamp, events=events, signatures=dict(signatures or {})))
        self.flush()

    def close(self) -> None:
        if not self.is_closed:
            manifest = {page_id: page.stamp for page_id, page in self.pages.items()}
            close = BookClosed(
                book_id=self.book_id, manifest=manifest, stamp=new_stamp(self._stamp)
            )
            self._dispatch(Dispatch(stamp=close.stamp, events=[close]))
        self.flush()

    def flush(self) -> None:
        """Publish what an outage or a restart left unconfirmed."""
        while self._unconfirmed:
            name, dispatch = self._unconfirmed[0]
            self._store.write(self._key(name), encode(dispatch))
            self._publish(dispatch.events)
            self._store.write(self._key(f"{name}.confirmed"), b"")
            self._unconfirmed.pop(0)

    def _dispatch(self, dispatch: Dispatch) -> None:
        self._apply(dispatch)
        self._unconfirmed.append((f"{dispatch.stamp:020}.json", dispatch))

    def _apply(self, dispatch: Dispatch) -> None:
        self._stamp, self._origin = dispatch.stamp, self._origin or dispatch.origin
        self.signatures |= dispatch.signatures
        for event in dispatch.events:
            if isinstance(event, PagesAnnounced):
                continue
            self.is_closed = isinstance(event, BookClosed)
            if isinstance(event, PageSent):
                self.pages[event.page_id] = event
            elif isinstance(event, PageRemoved):
                self.pages.pop(event.page_id, None)

    def _source(self, master: IO[bytes]) -> Source:
        sha256 = hashlib.file_digest(cast(BufferedIOBase, master), "sha256").hexdigest()
        return Source(key=book_key(self.book_id, "masters", sha256), sha256=sha256)

    def _key(self, *name: str) -> str:
        return book_key(self.book_id, "sent", *name)
