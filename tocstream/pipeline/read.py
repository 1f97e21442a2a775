"""The read stage: a page's master becomes a layout in the store."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from time import monotonic

from tocstream.pages.files import PageFile
from tocstream.pipeline.child import Child, CrashError
from tocstream.pipeline.stage import Stage, dead_letter
from tocstream.pipeline.store import Store, book_key
from tocstream.schemas.errors import InputError, TocstreamError, UnavailableError
from tocstream.schemas.events import (
    Message,
    PageFailed,
    PageRead,
    PageSent,
    SamplesVerified,
    Source,
)
from tocstream.schemas.layout import Layout, pack_layout
from tocstream.schemas.record import FailureKind
from tocstream.schemas.settings import Settings

ATTEMPTS = 2
MAX_BATCH = 16
QUICK_PAGE_SECONDS = 0.05


class PageReader(Stage):
    """Reads pages in a child process. A worker runs one reader a core.

    `in_place` names masters that are read where they lie, without a copy in the store.
    """

    name, topic = "read", "pages"
    batch_size = 1

    def __init__(
        self, store: Store, settings: Settings, in_place: Mapping[Source, PageFile]
    ) -> None:
        self._store, self._settings, self._in_place = store, settings, in_place
        self._child = Child()

    def handle(self, events: Sequence[PageSent]) -> list[Message]:
        started = monotonic()
        results = self._read(events)
        # Text layers are read in batches, to spare round trips; scans spread over all readers.
        is_quick = monotonic() - started < QUICK_PAGE_SECONDS * len(events)
        self.batch_size = min(2 * self.batch_size, MAX_BATCH) if is_quick else 1
        return results

    def close(self) -> None:
        self._child.close()

    def _read(self, pages: Sequence[PageSent], attempts: int = ATTEMPTS) -> list[Message]:
        tasks = [(page, self._in_place.get(page.source)) for page in pages]
        timeout = self._settings.page_timeout
        try:
            return self._child.call(read_pages, tasks, self._store, self._settings, timeout=timeout)
        except CrashError as error:
            if len(pages) == 1 and attempts == 1:
                return _failure(pages[0], f"reading it failed: {error}", "crash")
            attempts -= len(pages) == 1
            return [event for page in pages for event in self._read([page], attempts)]


def read_pages(
    tasks: Sequence[tuple[PageSent, PageFile | None]], store: Store, settings: Settings
) -> list[Message]:
    results: list[Message] = []
    for sent, file in tasks:
        try:
            results += _read_page(sent, file or _fetch(sent.source, store), store, settings)
        except UnavailableError:
            raise
        except TocstreamError as error:
            kind: FailureKind = "input" if isinstance(error, InputError) else "setup"
            results += _failure(sent, str(error), kind)
    return results


def _read_page(sent: PageSent, file: PageFile, store: Store, settings: Settings) -> list[Message]:
    from tocstream.pages.read import load_page

    page = load_page(file, sent.lang, settings)
    samples: list[Message] = []
    if isinstance(page, Layout):
        layout = page
    else:
        from tocstream.pipeline.scan_reading import read_scan

        layout, samples = read_scan(page, sent, store, settings)
    data = pack_layout(layout)
    key = book_key(sent.book_id, "layouts", f"{hashlib.sha256(data).hexdigest()[:24]}.msgpack")
    store.write(key, data)
    shares = (s.verified / s.words for s in samples if isinstance(s, SamplesVerified) and s.words)
    read = PageRead(
        book_id=sent.book_id,
        sent=sent,
        layout=key,
        scanned=layout.origin == "ocr",
        verified_share=next(shares, None),
    )
    return [*samples, read]  # samples first: a request to finish must not overtake them


def _fetch(source: Source, store: Store) -> PageFile:
    try:
        path = store.local_path(source.key)
    except KeyError:
        raise InputError("its master is not in the store") from None
    _check_master(path, source.sha256)
    return PageFile(path, source.index)


@lru_cache(maxsize=64)
def _check_master(path: Path, sha256: str) -> None:
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
            raise InputError("its master in the store does not match its SHA-256")


def _failure(sent: PageSent, cause: str, kind: FailureKind) -> list[Message]:
    failed = PageFailed(book_id=sent.book_id, sent=sent, cause=cause, kind=kind)
    return [dead_letter(sent.topic, sent, cause), failed]
