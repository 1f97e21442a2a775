"""Alerts at the cradle: raising one for each fault in a book, and clearing it once mended."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from tocstream.pipeline.cradle import Fault, find_faults
from tocstream.pipeline.ledger import Ledger
from tocstream.pipeline.stage import Publish
from tocstream.pipeline.store import Store, book_key, digest
from tocstream.pipeline.studies import Studies
from tocstream.schemas.events import Alert, PageRead
from tocstream.schemas.topics import encode

PAGES_BEFORE, PAGES_AFTER = 40, 5
REVIEW_REASONS = 10


class Alarms:
    """The store lists each book's alerts before they go out, so that any owner can clear them."""

    def __init__(self, store: Store, studies: Studies) -> None:
        self._store, self._studies = store, studies
        self._arrivals: list[tuple[Ledger, str]] = []
        self._published: set[str] = set()

    def note(self, ledger: Ledger, pages: Sequence[PageRead]) -> None:
        self._arrivals += [(ledger, p.sent.page_id) for p in pages if _is_from_a_cradle(p)]

    def check_arrivals(self, publish: Publish) -> None:
        """Look around each page that was noted, at a cost that does not grow with its book."""
        while self._arrivals:
            ledger, page_id = self._arrivals[-1]
            if number := ledger.numbers.get(page_id):
                start = max(0, number - PAGES_BEFORE)
                pages = self._studies.get(ledger, ledger.order[start : number + PAGES_AFTER])
                faults = find_faults(pages, start + 1)
                near = [f for f in faults if any(abs(n - number) <= PAGES_AFTER for n in f.pages)]
                self._sound(ledger, _alerts(ledger, near), publish)
            self._arrivals.pop()

    def check_book(self, ledger: Ledger, publish: Publish, *, is_final: bool) -> list[str]:
        """Bring the book's alerts up to date. Returns its first faults, in words."""
        is_checked = not ledger.is_approved and any(map(_is_from_a_cradle, ledger.readings()))
        pages = self._studies.get(ledger, ledger.order if is_checked else [])
        faults = find_faults(pages, closed=is_final)
        alerts = _alerts(ledger, faults)
        self._sound(ledger, alerts, publish)
        if mended := [alert for alert in self._stored(ledger).values() if alert.id not in alerts]:
            publish([replace(alert, active=False) for alert in mended])
            self._store.write(_key(ledger), encode(alerts))
            self._published -= {alert.id for alert in mended}
        return [fault.message for fault in faults[:REVIEW_REASONS]]

    def forget(self) -> None:
        """Drop what another owner of a book may have changed."""
        self._arrivals, self._published = [], set()

    def _sound(self, ledger: Ledger, alerts: dict[str, Alert], publish: Publish) -> None:
        if new := [alert for alert in alerts.values() if alert.id not in self._published]:
            self._store.write(_key(ledger), encode(self._stored(ledger) | alerts))
            publish(new)
            self._published |= alerts.keys()

    def _stored(self, ledger: Ledger) -> dict[str, Alert]:
        try:
            return msgspec.json.decode(self._store.read(_key(ledger)), type=dict[str, Alert])
        except KeyError:
            return {}


def _is_from_a_cradle(page: PageRead) -> bool:
    """False for the pages of a digital document that came whole, which no scanner can have lost."""
    return page.scanned or page.sent.expected_pages is None


def _alerts(ledger: Ledger, faults: Sequence[Fault]) -> dict[str, Alert]:
    alerts = {}
    for fault in faults:
        page_ids = [ledger.order[page - 1] for page in fault.pages]
        name = digest(ledger.book_id, fault.signal, page_ids)
        alerts[name] = Alert(
            id=name,
            book_id=ledger.book_id,
            signal=fault.signal,
            station=ledger.station,
            message=fault.message,
            page_ids=page_ids,
        )
    return alerts


def _key(ledger: Ledger) -> str:
    return book_key(ledger.book_id, "alerts.json")
