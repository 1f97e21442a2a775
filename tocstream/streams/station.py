"""A scanning station: it follows a hot folder and sends what changes there.

It polls, since network shares send no events, and keeps its place in the store.
"""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from tocstream.pages.files import PageFile
from tocstream.pages.inputs import printable
from tocstream.pages.languages import check_spelling
from tocstream.pages.order import natural_key
from tocstream.pipeline.child import Child, CrashError
from tocstream.pipeline.store import Store, digest
from tocstream.schemas.errors import InputError, UnavailableError
from tocstream.streams.book_options import book_language
from tocstream.streams.bus import Bus
from tocstream.streams.hot_folder import Sighting, find_sightings, pages_in
from tocstream.streams.sender import BookSender

log = logging.getLogger(__name__)

POLL_SECONDS = 0.25
MAX_POLL_SECONDS = 2.0
CLOSED_POLL_SHARE = 0.1  # of the time that a closed book has been still, between looks at its files
MAX_CLOSED_POLL_SECONDS = 60.0
STABLE_SECONDS = 0.5
REMOVAL_SECONDS = 3.0  # without any change, so that moving a whole book away removes no page
UNDECODABLE_SECONDS = 10.0  # then the file is sent as it is, to be reported as failed
DECODE_TIMEOUT_SECONDS = 120


@dataclass
class _Watched:
    sender: BookSender | None = None
    """Dropped while the book is closed and unchanged."""
    files: dict[Path, tuple[str, float]] = field(default_factory=dict)
    """Each file's signature, and since when it has had it."""
    undecodable: dict[Path, str] = field(default_factory=dict)
    names: int | None = None
    """A hash of the names in its folder."""
    listing: str = ""
    changed_at: float = 0.0
    looked_at: float = float("-inf")
    complaint: str = ""


class Station:
    """Book ids start with the station's `name`, if it has one."""

    def __init__(
        self,
        folder: Path,
        bus: Bus,
        store: Store,
        *,
        name: str,
        lang: str,
        quiet_seconds: float,
        clock: Callable[[], float] = monotonic,
    ) -> None:
        self._folder, self._bus, self._store = folder.resolve(), bus, store
        self._name, self._quiet_seconds = name, quiet_seconds
        self._lang = check_spelling(lang)
        self._clock = clock
        self._books: dict[Path, _Watched] = {}
        self._unreadable: set[str] = set()
        self._decoder = Child()

    def run(self, stop: threading.Event) -> None:
        outage = None
        while not stop.is_set():
            started = monotonic()
            try:
                self.poll()
                outage = None
            except UnavailableError as error:
                if outage is None:
                    log.warning("%s; trying again", error)
                outage = error
            stop.wait(min(max(POLL_SECONDS, monotonic() - started), MAX_POLL_SECONDS))

    def poll(self) -> None:
        """Look once. A book that has gone from the folder stays on the line as it is."""
        present, errors = set(), list[OSError]()
        for sighting in find_sightings(self._folder, errors.append):
            present.add(sighting.path)
            book = self._books.setdefault(sighting.path, _Watched())
            try:
                self._follow(book, sighting)
            except (InputError, OSError) as error:
                if book.complaint != str(error):
                    log.warning("%s; the book stays open", error)
                book.complaint = str(error)
        unreadable = {f"{error.filename}: {error.strerror}" for error in errors}
        for complaint in unreadable - self._unreadable:
            log.warning("%s", complaint)
        self._unreadable = unreadable
        for path in self._books.keys() - present:
            if sender := self._books[path].sender:
                sender.flush()
            del self._books[path]

    def close(self) -> None:
        self._decoder.close()

    def _follow(self, book: _Watched, sighting: Sighting) -> None:
        now, names = self._clock(), hash(tuple(sighting.names or ()))
        # Closed books pile up. Their names cost little to watch, but each file's time is a call.
        rest = min(CLOSED_POLL_SHARE * (book.looked_at - book.changed_at), MAX_CLOSED_POLL_SECONDS)
        is_resting = now - book.looked_at < max(rest, MAX_POLL_SECONDS)
        if book.sender is None and names == book.names and is_resting:
            return
        book.looked_at, book.names = now, names
        lang = book_language(sighting.path, self._lang)
        signatures = {file: f"{mark} {lang}" for file, mark in sighting.signatures().items()}
        if (listing := digest(signatures)) != book.listing:
            book.sender = book.sender or self._sender(sighting.path)
            book.listing, book.changed_at = listing, now
            book.files = {
                file: old if (old := book.files.get(file)) and old[0] == mark else (mark, now)
                for file, mark in signatures.items()
            }
        if (sender := book.sender) is None or not signatures:
            return
        sender.flush()
        for file in sorted(signatures, key=lambda file: natural_key(file.name)):
            if sender.signatures.get(printable(file.name)) != signatures[file]:
                self._send(book, sender, file, lang, is_whole_book=file == sighting.path)
        present = {printable(file.name): mark for file, mark in signatures.items()}
        quiet = now - book.changed_at
        gone = [name for name, mark in sender.signatures.items() if mark and name not in present]
        if gone and quiet >= REMOVAL_SECONDS:
            removed = [page_id for page_id in sender.pages if _file_of(page_id, sender) in gone]
            sender.send({}, lang, removed=removed, signatures=dict.fromkeys(gone, ""))
        is_all_sent = {name: mark for name, mark in sender.signatures.items() if mark} == present
        if is_all_sent and (sighting.is_marked_done or quiet >= self._quiet_seconds):
            if not sender.is_closed:
                log.info("closing %r with %d pages", sender.book_id, len(sender.pages))
            sender.close()
        if is_all_sent and sender.is_closed:
            book.sender, book.files = None, {}

    def _send(
        self, book: _Watched, sender: BookSender, file: Path, lang: str, *, is_whole_book: bool
    ) -> None:
        signature, since = book.files[file]
        has_failed = book.undecodable.get(file) == signature
        if book.looked_at - since < (UNDECODABLE_SECONDS if has_failed else STABLE_SECONDS):
            return
        name = printable(file.name)
        try:
            timeout = DECODE_TIMEOUT_SECONDS
            pages = self._decoder.call(pages_in, file, is_whole_book, timeout=timeout)
        except (InputError, CrashError):
            book.undecodable[file] = signature
            if not has_failed:
                return
            pages = {name: PageFile(file)}
        earlier = [p for p in sender.pages if is_whole_book or _file_of(p, sender) == name]
        sender.send(
            sender.sources(pages, upload=True),
            lang,
            removed=[page_id for page_id in earlier if page_id not in pages],
            expected_pages=len(pages) if is_whole_book else None,
            signatures={name: signature},
        )

    def _sender(self, path: Path) -> BookSender:
        """The book's own id: its name, or if another book has that, its name and a suffix."""
        place = path.relative_to(self._folder)
        origin = digest(self._name, str(path))[:10]
        parts = (place if path.is_dir() else place.with_suffix("")).parts
        book_id = printable("-".join(filter(None, [self._name, *parts])))
        senders = (
            BookSender(each, self._bus.publish, self._store, self._name)
            for each in (book_id, f"{book_id}-{origin}")
        )
        return next(sender for sender in senders if sender.claim(origin))


def _file_of(page_id: str, sender: BookSender) -> str:
    return page_id if page_id in sender.signatures else page_id.rpartition("#")[0]
