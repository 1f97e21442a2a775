"""What is known of a book: its events, folded so that order and repeats make no difference."""

from collections.abc import Iterator
from functools import cached_property
from hashlib import sha256
from typing import Literal

from tocstream.pages.order import natural_key
from tocstream.pipeline.store import digest
from tocstream.schemas.events import (
    AdaptationDone,
    BookApproved,
    BookClosed,
    BookMessage,
    EntryCorrected,
    PageCorrected,
    PageFailed,
    PageMoved,
    PageRead,
    PageRemoved,
    PagesAnnounced,
)
from tocstream.schemas.record import Record
from tocstream.schemas.topics import encode

Outcome = PageRead | PageFailed
State = Literal["open", "closing", "final"]
NEVER = -1


class Ledger:
    """The revision is the number of distinct events, so it never goes back."""

    def __init__(self, book_id: str) -> None:
        self.book_id = book_id
        self.station = ""
        self.stamps: dict[str, int] = {}
        """The newest stamp of each page that is in the book."""
        self.unread: set[str] = set()
        self.page_corrections: dict[str, PageCorrected] = {}
        self.entry_corrections: list[EntryCorrected] = []
        self.approved_at = NEVER
        self._seen: set[bytes] = set()
        self._removed: dict[str, int] = {}
        self._outcomes: dict[str, Outcome] = {}
        self._failures: dict[str, set[PageFailed]] = {}
        self._attempts: dict[str, tuple[int, int]] = {}
        self._moves: list[PageMoved] = []
        self._closed_at = self._newest_page = NEVER
        self._answers: dict[str, AdaptationDone] = {}

    @property
    def revision(self) -> int:
        return len(self._seen)

    def __contains__(self, event: BookMessage) -> bool:
        return _fingerprint(event) in self._seen

    def add(self, event: BookMessage) -> None:
        if (fingerprint := _fingerprint(event)) in self._seen:
            return
        self._seen.add(fingerprint)
        match event:
            case PagesAnnounced():
                self.station = event.station
                self._announce(event.pages)
            case PageRead() | PageFailed():
                self._settle(event)
            case PageRemoved():
                self._remove(event.page_id, event.stamp)
            case PageMoved():
                self._moves.append(event)
                self._forget_order()
            case BookClosed():
                self._announce(event.manifest)
                self._closed_at = max(self._closed_at, event.stamp)
            case PageCorrected():
                other = self.page_corrections.get(event.page_id, event)
                self.page_corrections[event.page_id] = max(event, other, key=_by_stamp)
            case EntryCorrected():
                self.entry_corrections = sorted([*self.entry_corrections, event], key=_by_stamp)
            case BookApproved():
                self.approved_at = max(self.approved_at, event.stamp)
            case AdaptationDone():
                answers = event, self._answers.get(event.request, event)
                self._answers[event.request] = max(answers, key=_answer_rank)

    @cached_property
    def order(self) -> list[str]:
        """The ids of the pages, first to last."""
        # Removed pages stay in while the moves are applied, since a move may name one.
        order = sorted(self.stamps.keys() | self._removed.keys(), key=natural_key)
        for move in sorted(self._moves, key=_by_stamp):
            if move.page_id in order and move.after in [None, *order]:
                place = 0 if move.after is None else order.index(move.after) + 1
                was = order.index(move.page_id)
                order.insert(place - (was < place), order.pop(was))
        return [page_id for page_id in order if page_id in self.stamps]

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The physical page of each page id, from 1."""
        return {page_id: number for number, page_id in enumerate(self.order, 1)}

    def outcome(self, page_id: str) -> Outcome | None:
        """What came of reading the page's newest version; None if that is on its way, or gone."""
        is_settled = page_id in self.stamps and page_id not in self.unread
        return self._outcomes[page_id] if is_settled else None

    def reading(self, page_id: str) -> PageRead | None:
        outcome = self.outcome(page_id)
        return outcome if isinstance(outcome, PageRead) else None

    def readings(self) -> Iterator[PageRead]:
        """Of the pages that have been read, first to last."""
        return filter(None, map(self.reading, self.order))

    def past_failures(self, page_id: str) -> list[PageFailed]:
        """Those of versions of the page that have since been replaced or removed."""
        stamp = self.stamps.get(page_id)
        return [each for each in self._failures.get(page_id, ()) if each.sent.stamp != stamp]

    @property
    def is_closed(self) -> bool:
        """A page that is newer than the close opens the book again."""
        return self._closed_at > NEVER and self._closed_at >= self._newest_page

    @property
    def is_complete(self) -> bool:
        return self.is_closed and not self.unread

    @property
    def is_approved(self) -> bool:
        return self.approved_at > max(NEVER, self._newest_page, *self._removed.values())

    @property
    def newest_stamp(self) -> int:
        return max(self._newest_page, self._closed_at, *(move.stamp for move in self._moves))

    def state(self, record: Record | None) -> State:
        """How far the book has come, given its newest record."""
        if record is not None and record.status == "final" and self.is_complete:
            return "final"
        return "closing" if self.is_closed else "open"

    def scans(self) -> dict[str, int]:
        """The stamp of each page that was read by OCR."""
        return {page.sent.page_id: page.sent.stamp for page in self.readings() if page.scanned}

    def adaptation_request(self) -> str:
        return digest(sorted(self.scans().items()))

    def adaptation(self) -> AdaptationDone | None:
        """The answer to the request for the book's present scans."""
        return self._answers.get(self.adaptation_request())

    def awaited_rereads(self, answer: AdaptationDone) -> list[PageRead]:
        named = map(self.reading, answer.rereads)
        return [p for p in named if p and self._attempts[p.sent.page_id][1] < answer.version]

    def _announce(self, stamps: dict[str, int]) -> None:
        for page_id, stamp in stamps.items():
            self._newest_page = max(self._newest_page, stamp)
            if stamp > max(self.stamps.get(page_id, NEVER), self._removed.get(page_id, NEVER)):
                if page_id not in self.stamps:
                    self._forget_order()
                self.stamps[page_id] = stamp
                self.unread.add(page_id)

    def _settle(self, outcome: Outcome) -> None:
        sent = outcome.sent
        page_id, attempt = sent.page_id, (sent.stamp, sent.reread)
        self.station = self.station or sent.station
        self._announce({page_id: sent.stamp})
        self._attempts[page_id] = max(attempt, self._attempts.get(page_id, attempt))
        self._outcomes[page_id] = max(outcome, self._outcomes.get(page_id, outcome), key=_rank)
        if isinstance(outcome, PageFailed):
            self._failures.setdefault(page_id, set()).add(outcome)
        if sent.stamp == self.stamps.get(page_id):
            self.unread.discard(page_id)

    def _remove(self, page_id: str, stamp: int) -> None:
        self._removed[page_id] = max(stamp, self._removed.get(page_id, NEVER))
        if stamp >= self.stamps.get(page_id, NEVER):
            self.stamps.pop(page_id, None)
            self.unread.discard(page_id)
        self._forget_order()

    def _forget_order(self) -> None:
        self.__dict__.pop("order", None)
        self.__dict__.pop("numbers", None)


def _fingerprint(event: BookMessage) -> bytes:
    return sha256(encode(event)).digest()


def _by_stamp(event: PageMoved | PageCorrected | EntryCorrected) -> tuple[int, bytes]:
    return event.stamp, encode(event)


def _rank(outcome: Outcome) -> tuple[int, bool, int, str]:
    """The newest version wins; of one version, a reading beats a failure, and a re-read both."""
    sent = outcome.sent
    if isinstance(outcome, PageRead):
        return sent.stamp, True, sent.reread, outcome.layout
    return sent.stamp, False, sent.reread, outcome.cause


def _answer_rank(answer: AdaptationDone) -> tuple[bool, int, bytes]:
    return answer.gave_up is None, answer.version, encode(answer)
