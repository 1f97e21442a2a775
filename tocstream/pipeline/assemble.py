"""The assemble stage: it logs each book's events, and decides when to publish what."""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from time import monotonic

from msgspec.structs import replace

from tocstream.pipeline.composer import Composer
from tocstream.pipeline.ledger import Ledger
from tocstream.pipeline.library import Library
from tocstream.pipeline.pending import Pending
from tocstream.pipeline.stage import Owns, Publish, Stage, dead_letter
from tocstream.pipeline.store import Store
from tocstream.schemas.events import (
    AdaptationDone,
    BookMessage,
    DeadLetter,
    FinishAdapting,
    PageFailed,
    PageRead,
    PageRemoved,
    PagesAnnounced,
)
from tocstream.schemas.settings import Settings
from tocstream.schemas.topics import Event

FIRST_SNAPSHOT_PAGES = 4
SNAPSHOT_GROWTH = 4  # a snapshot each time the book is this many times longer: linear cost in all
SNAPSHOT_DELAY_SECONDS = 2.0
BOOK_REST = 20  # seconds between a book's provisional snapshots, for each second that one takes
STAGE_REST = 3  # the same, between those of any two books
ADAPTATION_DEADLINE_SECONDS = 3600
CACHED_EVENTS = 100_000


@dataclass
class _Progress:
    """What this owner has done for a book. All of it may be done again without harm."""

    ledger: Ledger
    snapshot_at: float | None = None
    is_urgent: bool = False
    is_final: bool = False
    snapshot_pages: int = 0
    snapshot_seconds: float = 0.0
    request: str | None = None
    requested_at: float | None = None
    rereads_sent: AdaptationDone | None = None


class Assembler(Stage):
    """With `live` false there is no one to watch a book grow: only final records come out."""

    name, topic = "assemble", "book-events"

    def __init__(self, store: Store, settings: Settings, *, live: bool) -> None:
        self._settings, self._live = settings, live
        self._library = Library(store)
        self._composer = Composer(self._library, settings, live=live)
        self._pending = Pending(store, self.name)
        self._books: OrderedDict[str, _Progress] = OrderedDict()
        self._owed: dict[str, None] = {}
        self._rested_at = 0.0
        self.pages_read: Counter[str] = Counter()
        """Distinct pages by station, since this process started."""

    def handle(self, events: Sequence[BookMessage]) -> list[Event]:
        by_book = defaultdict(list)
        for event in events:
            by_book[event.book_id].append(event)
        results: list[Event] = []
        for book_id, its_events in by_book.items():
            book = self._book(book_id)
            if fresh := [event for event in its_events if event not in book.ledger]:
                self._log(book, fresh)
            arrivals = [event for event in its_events if isinstance(event, PageRead)]
            results += self._composer.receive(book.ledger, arrivals)
            results += _resolved_letters(book.ledger, its_events)
        return results

    def tick(self, publish: Publish) -> None:
        self._composer.alarms.check_arrivals(publish)
        for book_id in list(self._owed):
            book = self._book(book_id)
            if self._is_due(book):
                self._snapshot(book, publish)
            if book.requested_at and monotonic() - book.requested_at > ADAPTATION_DEADLINE_SECONDS:
                request, cause = book.ledger.adaptation_request(), "training did not end in time"
                publish([AdaptationDone(book_id=book_id, request=request, gave_up=cause)])
                book.requested_at = None
            if book.snapshot_at is None and book.requested_at is None:
                self._pending.discard(book_id)
                del self._owed[book_id]
        self._trim_cache()

    def assign(self, owns: Owns) -> None:
        self._books.clear()
        self._composer.alarms.forget()
        self._owed = dict.fromkeys(self._pending.adopt(owns))

    def _trim_cache(self) -> None:
        """Of the books that we owe nothing, keep the open ones that were heard of last."""
        room = CACHED_EVENTS
        for book_id, book in reversed(list(self._books.items())):
            if book_id not in self._owed:
                room -= book.ledger.revision
                if room < 0 or book.is_final:
                    del self._books[book_id]

    def _book(self, book_id: str) -> _Progress:
        if book_id not in self._books:
            book = self._books[book_id] = _Progress(self._library.ledger(book_id))
            if book_id in self._owed:  # left unfinished by its last owner
                book.snapshot_at, book.is_urgent = monotonic(), True
        self._books.move_to_end(book_id)
        return self._books[book_id]

    def _log(self, book: _Progress, events: Sequence[BookMessage]) -> None:
        ledger = book.ledger
        self._pending.add(ledger.book_id)
        self._owed[ledger.book_id] = None
        self._library.append(ledger.book_id, events)
        for event in events:
            if isinstance(event, PageRead):
                before = ledger.reading(event.sent.page_id)
                is_new = before is None or before.sent.stamp < event.sent.stamp
                self.pages_read[event.sent.station] += is_new
            was_complete = ledger.is_complete
            ledger.add(event)
            is_routine = isinstance(event, PagesAnnounced | PageRead | PageFailed)
            book.is_urgent |= not is_routine or ledger.is_complete != was_complete
        delay = max(SNAPSHOT_DELAY_SECONDS, BOOK_REST * book.snapshot_seconds)
        book.snapshot_at = book.snapshot_at or monotonic() + delay

    def _is_due(self, book: _Progress) -> bool:
        if book.snapshot_at is None:
            return False
        ledger = book.ledger
        if book.is_urgent or (ledger.is_complete and self._is_final(ledger)):
            return True
        read = len(ledger.stamps) - len(ledger.unread)
        has_grown = read >= max(FIRST_SNAPSHOT_PAGES, SNAPSHOT_GROWTH * book.snapshot_pages)
        now = monotonic()
        return now >= self._rested_at and (has_grown or now >= book.snapshot_at)

    def _is_final(self, ledger: Ledger) -> bool:
        """For a complete book: whether adaptation has ended, and its re-reads are in."""
        if not self._settings.adapt or not ledger.scans():
            return True
        answer = ledger.adaptation()
        return answer is not None and not ledger.awaited_rereads(answer)

    def _snapshot(self, book: _Progress, publish: Publish) -> None:
        ledger, started = book.ledger, monotonic()
        is_final = ledger.is_complete and self._is_final(ledger)
        if ledger.is_complete and not is_final:
            self._finish_adapting(book, publish)
        else:
            book.request = book.requested_at = None
        read = len(ledger.stamps) - len(ledger.unread)
        if is_final or (self._live and (read or self._library.record(ledger.book_id))):
            self._composer.publish(ledger, publish, is_final=is_final)
        book.snapshot_at, book.is_urgent, book.snapshot_pages = None, False, read
        book.is_final = is_final
        book.snapshot_seconds = monotonic() - started
        self._rested_at = monotonic() + STAGE_REST * book.snapshot_seconds

    def _finish_adapting(self, book: _Progress, publish: Publish) -> None:
        ledger = book.ledger
        request, answer = ledger.adaptation_request(), ledger.adaptation()
        if answer is None and book.request != request:
            publish([FinishAdapting(book_id=ledger.book_id, request=request, pages=ledger.scans())])
            book.request, book.requested_at = request, monotonic()
        elif answer is not None and book.rereads_sent != answer:
            rereads = ledger.awaited_rereads(answer)
            publish([replace(page.sent, reread=answer.version) for page in rereads])
            book.rereads_sent, book.requested_at = answer, None


def _resolved_letters(ledger: Ledger, events: Sequence[BookMessage]) -> list[DeadLetter]:
    page_ids = {event.sent.page_id for event in events if isinstance(event, PageRead | PageFailed)}
    page_ids |= {event.page_id for event in events if isinstance(event, PageRemoved)}
    failures = [failure for page_id in page_ids for failure in ledger.past_failures(page_id)]
    return [replace(dead_letter("pages", f.sent, f.cause), resolved=True) for f in failures]
