"""The summary of a line, and following the bus that feeds it."""

import threading

import msgspec

from tests.support import wait_for
from tocstream.schemas.errors import UnavailableError
from tocstream.schemas.events import Alert, DeadLetter, ModelUpdated, PagesAnnounced
from tocstream.schemas.record import Entry, Record, Round
from tocstream.schemas.topics import encode
from tocstream.web import follower
from tocstream.web.overview import MAX_ALERTS, MAX_CURVES, Gist, Overview


def record(book_id, revision=1, status="final", confidence=1.0, station="east"):
    reasons = ["doubtful"] * (confidence < 1)
    whole = Record(
        book_id=book_id,
        revision=revision,
        status=status,
        page_count=10,
        toc_pages=[],
        needs_review=bool(reasons),
        review_reasons=reasons,
        station=station,
        entries=[Entry(id="e", level=1, title="One", page=1, confidence=confidence)],
    )
    return msgspec.json.decode(encode(whole), type=Gist)


def alert(name, active=True):
    fields = {"signal": "skew", "station": "east", "message": "skewed", "page_ids": []}
    return Alert(book_id="b", id=name, active=active, **fields)


def overview_of(*events):
    overview = Overview()
    for event in events:
        overview.add(event)
    return overview


def listed(overview, shelf="all", query=""):
    return [book.book_id for book in overview.listing(shelf, query, 100).books]


def test_the_most_doubtful_come_first_then_the_unfinished_then_the_newest():
    overview = overview_of(
        record("worst", confidence=0.2),
        record("growing", status="provisional", confidence=0.1),
        record("old"),
        record("doubtful", confidence=0.7),
        record("new", station="West"),
    )
    assert listed(overview) == ["worst", "doubtful", "growing", "new", "old"]
    assert listed(overview, "review") == ["worst", "doubtful"]
    assert listed(overview, "progress") == ["growing"]
    assert listed(overview, query="wEST") == ["new"]


def test_a_late_record_or_announcement_does_not_undo_a_newer_record():
    late = record("b", 3, "provisional"), PagesAnnounced(book_id="b", pages={"1": 1})
    (book,) = overview_of(record("b", 5), *late).listing("all", "", 1).books
    assert (book.revision, book.is_final, book.pages) == (5, True, 10)


def test_an_alert_clears_and_a_replayed_letter_goes():
    letter = {"book_id": "b", "id": "d", "source_topic": "pages", "payload": "{}", "cause": "bad"}
    overview = overview_of(record("b"), alert("one"), alert("two"), DeadLetter(**letter))
    assert len(overview.listing("all", "", 0).dead_letters) == 1
    overview.add(alert("one", active=False))
    overview.add(DeadLetter(**letter, resolved=True))
    listing = overview.listing("all", "", 0)
    assert [(each.id, each.active) for each in listing.alerts] == [("two", True), ("one", False)]
    assert (listing.dead_letters, listing.stations[0].alerts) == ([], 1)


def test_thousands_of_books_keep_few_alerts_and_curves_and_list_a_part():
    overview = Overview()
    step = Round(version=1, samples_verified=9, estimated_error=0.1, share_without_tesseract=0)
    for name in map(str, range(3000)):
        overview.add(record(name))
        overview.add(alert(name))
        overview.add(ModelUpdated(book_id=name, station="", weights="w", round=step))
    listing = overview.listing("all", "", 50)
    assert (len(listing.books), listing.matches) == (50, 3000)
    assert (len(listing.alerts), len(overview.curves())) == (MAX_ALERTS, MAX_CURVES)


class FlakyBus:
    is_down = True

    def lag(self):
        if self.is_down:
            raise UnavailableError("the broker is away")
        return {"pages": 7}

    def read(self, topics, *, from_start, follow):
        self.lag()
        yield "toc", b"not an event"
        yield "toc", encode(record("b"))


def test_the_follower_names_an_outage_and_catches_up_after_it(monkeypatch):
    monkeypatch.setattr(follower, "PROBE_SECONDS", 0.01)
    bus, stop = FlakyBus(), threading.Event()
    following = follower.Follower(bus)
    threading.Thread(target=following.run, args=[stop], daemon=True).start()
    try:
        assert wait_for(following.problems) == ["the broker is away"]
        bus.is_down = False
        wait_for(lambda: listed(following.overview) == ["b"] and not following.problems())
        assert following.backlog == 7
    finally:
        stop.set()
