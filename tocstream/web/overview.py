"""The whole line at a glance: a few numbers for each book, with stations and alerts."""

import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from typing import Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from tocstream.schemas.events import Alert, DeadLetter, ModelUpdated, PageRead, PagesAnnounced
from tocstream.schemas.record import Round
from tocstream.schemas.topics import Event

K = TypeVar("K")
V = TypeVar("V")

ACTIVITY_MINUTES = 30
MAX_ALERTS = MAX_DEAD_LETTERS = 500
CLEARED_ALERTS = 5
MAX_CURVES = 12
MAX_REASONS = 3

Shelf = Literal["all", "review", "progress"]


class _Trust(Struct, gc=False):
    page: int | None
    confidence: float = 1.0


class Gist(Struct, kw_only=True):
    """The fields of a `Record` that the overview needs. The rest are not even decoded."""

    book_id: str
    revision: int
    status: str
    station: str = ""
    page_count: int
    unread_pages: int = 0
    review_reasons: list[str] = []
    entries: list[_Trust]
    adaptation: list[Round] = []


class BookSummary(Struct, kw_only=True, gc=False):
    book_id: str
    station: str
    revision: int = 0
    is_final: bool = False
    pages: int = 0
    unread: int = 0
    entries: int = 0
    doubt: float = 0.0
    """The share of its entries that are likely wrong."""
    review_reasons: list[str] = []

    @property
    def needs_review(self) -> bool:
        """Until a book is final, its doubts may be only pages that have yet to come."""
        return self.is_final and bool(self.review_reasons)


class StationSummary(Struct, kw_only=True):
    name: str
    books: int = 0
    in_progress: int = 0
    pages: int = 0
    alerts: int = 0
    activity: list[int]
    """The pages read in each of the last minutes, oldest first."""


class Listing(Struct, kw_only=True):
    books: list[BookSummary]
    matches: int
    shelves: dict[Shelf, int]
    stations: list[StationSummary]
    alerts: list[Alert]
    dead_letters: list[DeadLetter]


class Overview:
    """Fed and read from any thread. Only a book's summary is kept, and all else has a limit."""

    def __init__(self) -> None:
        self.version = 0
        """Grows with each change."""
        self._lock = threading.Lock()
        self._books: dict[str, BookSummary] = {}
        self._alerts: dict[str, Alert] = {}
        self._cleared: deque[Alert] = deque(maxlen=CLEARED_ALERTS)
        self._dead_letters: dict[str, DeadLetter] = {}
        self._curves: dict[str, dict[int, Round]] = {}
        self._activity: dict[int, Counter[str]] = {}

    def add(self, event: Event | Gist) -> None:
        with self._lock:
            match event:
                case Gist() if event.revision >= self.revision(event.book_id):
                    _keep(self._books, event.book_id, _summarise(event))
                    self._add_rounds(event.book_id, event.adaptation)
                case PagesAnnounced() if event.book_id not in self._books:
                    count = len(event.pages)
                    self._books[event.book_id] = BookSummary(
                        book_id=event.book_id, station=event.station, pages=count, unread=count
                    )
                case PageRead() if not event.sent.reread:
                    pages = self._activity.get(minute := _minute(), Counter())
                    pages[event.sent.station] += 1
                    _keep(self._activity, minute, pages, ACTIVITY_MINUTES)
                case ModelUpdated():
                    self._add_rounds(event.book_id, [event.round])
                case Alert() if event.active:
                    _keep(self._alerts, event.id, event, MAX_ALERTS)
                case Alert() if self._alerts.pop(event.id, None):
                    self._cleared.append(event)
                case DeadLetter() if event.resolved:
                    self._dead_letters.pop(event.id, None)
                case DeadLetter():
                    letter = replace(event, payload="")
                    _keep(self._dead_letters, event.id, letter, MAX_DEAD_LETTERS)
            self.version += 1

    def revision(self, book_id: str) -> int:
        """That of the book's newest record, or 0."""
        summary = self._books.get(book_id)
        return summary.revision if summary else 0

    def alerts(self) -> list[Alert]:
        """Those in force, newest first."""
        with self._lock:
            return list(reversed(self._alerts.values()))

    def curves(self) -> dict[str, list[Round]]:
        """The rounds of the books that adapted last, newest first."""
        with self._lock:
            curves = reversed(self._curves.items())
            return {book_id: [rounds[v] for v in sorted(rounds)] for book_id, rounds in curves}

    def listing(self, shelf: Shelf, query: str, limit: int) -> Listing:
        """The doubtful books come first, worst at the top; then those in progress; then by age."""
        with self._lock:
            books = list(reversed(self._books.values()))
            alerts = [*reversed(self._alerts.values()), *reversed(self._cleared)]
            letters = list(reversed(self._dead_letters.values()))
            stations = self._stations()
        books.sort(key=lambda book: (-book.needs_review * (1 + book.doubt), book.is_final))
        shelves: dict[Shelf, list[BookSummary]] = {
            "all": books,
            "review": [book for book in books if book.needs_review],
            "progress": [book for book in books if not book.is_final],
        }
        query = query.casefold()
        matches = [b for b in shelves[shelf] if query in f"{b.book_id}\n{b.station}".casefold()]
        return Listing(
            books=matches[:limit],
            matches=len(matches),
            shelves={name: len(shelved) for name, shelved in shelves.items()},
            stations=stations,
            alerts=alerts,
            dead_letters=letters,
        )

    def _stations(self) -> list[StationSummary]:
        now = _minute()
        minutes = [self._activity.get(now - ago, Counter()) for ago in range(ACTIVITY_MINUTES)]
        alerts = Counter(alert.station for alert in self._alerts.values())
        by_station = defaultdict(list)
        for book in self._books.values():
            by_station[book.station].append(book)
        return [
            StationSummary(
                name=name,
                books=len(books),
                in_progress=sum(not book.is_final for book in books),
                pages=sum(book.pages - book.unread for book in books),
                alerts=alerts[name],
                activity=[pages[name] for pages in reversed(minutes)],
            )
            for name, books in sorted(by_station.items())
        ]

    def _add_rounds(self, book_id: str, rounds: Iterable[Round]) -> None:
        if new := {each.version: each for each in rounds}:
            _keep(self._curves, book_id, self._curves.get(book_id, {}) | new, MAX_CURVES)


def _summarise(record: Gist) -> BookSummary:
    trust = sum(entry.confidence for entry in record.entries if entry.page is not None)
    return BookSummary(
        book_id=record.book_id,
        station=record.station,
        revision=record.revision,
        is_final=record.status == "final",
        pages=record.page_count,
        unread=record.unread_pages,
        entries=len(record.entries),
        doubt=1 - trust / max(1, len(record.entries)),
        review_reasons=record.review_reasons[:MAX_REASONS],
    )


def _keep(items: dict[K, V], key: K, value: V, limit: int | None = None) -> None:
    """Put the value last, and drop the oldest one past the limit."""
    items.pop(key, None)
    items[key] = value
    if limit is not None and len(items) > limit:
        del items[next(iter(items))]


def _minute() -> int:
    return int(time.time() // 60)
