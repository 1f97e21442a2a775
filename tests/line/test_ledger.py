from hypothesis import given
from hypothesis import strategies as st

from tocstream.pipeline.ledger import Ledger
from tocstream.schemas.events import (
    AdaptationDone,
    BookClosed,
    PageFailed,
    PageMoved,
    PageRead,
    PageRemoved,
    PagesAnnounced,
    PageSent,
    Source,
)


def sent(page_id, stamp=1, reread=0):
    source = Source(key="k", sha256="")
    return PageSent(book_id="b", page_id=page_id, stamp=stamp, source=source, reread=reread)


def read(page_id, stamp=1, reread=0):
    layout = f"{page_id}-{stamp}-{reread}"
    return PageRead(book_id="b", sent=sent(page_id, stamp, reread), layout=layout, scanned=True)


def failed(page_id, stamp=1, reread=0):
    return PageFailed(book_id="b", sent=sent(page_id, stamp, reread), cause="torn")


def closed(stamp, **manifest):
    return BookClosed(book_id="b", manifest=manifest, stamp=stamp)


def fold(*events):
    ledger = Ledger("b")
    for event in events:
        ledger.add(event)
    return ledger


ids, stamps = st.sampled_from(["p1", "p2", "p10", "q"]), st.integers(1, 4)
book, manifests = st.just("b"), st.dictionaries(ids, stamps)
book_events = st.one_of(
    st.builds(read, ids, stamps, st.integers(0, 1)),
    st.builds(failed, ids, stamps, st.integers(0, 1)),
    st.builds(PagesAnnounced, book_id=book, pages=manifests),
    st.builds(PageRemoved, book_id=book, page_id=ids, stamp=stamps),
    st.builds(PageMoved, book_id=book, page_id=ids, after=st.none() | ids, stamp=stamps),
    st.builds(BookClosed, book_id=book, manifest=manifests, stamp=stamps),
)


@given(st.lists(book_events, min_size=1, max_size=14), st.data())
def test_any_order_and_repeats_give_the_same_book(events, data):
    def state(ledger):
        outcomes = [ledger.outcome(page_id) for page_id in ledger.order]
        return ledger.revision, ledger.order, outcomes, ledger.is_closed, ledger.is_complete

    repeats = data.draw(st.lists(st.sampled_from(events), max_size=5))
    assert state(fold(*data.draw(st.permutations(events + repeats)))) == state(fold(*events))


def test_book_is_complete_only_when_each_announced_page_is_read_or_failed():
    ledger = fold(closed(2, a=1, b=1), read("a"))
    assert not ledger.is_complete
    ledger.add(failed("b"))
    assert ledger.is_complete


def test_page_newer_than_the_close_reopens_the_book():
    assert not fold(read("a"), closed(2, a=1), read("b", stamp=3)).is_closed


def test_rescan_hides_the_old_reading_until_it_is_read():
    ledger = fold(read("a"), PagesAnnounced(book_id="b", pages={"a": 2}))
    assert ledger.reading("a") is None


def test_page_read_after_its_removal_stays_gone():
    ledger = fold(PageRemoved(book_id="b", page_id="a", stamp=2), read("a"))
    assert (ledger.order, ledger.reading("a")) == ([], None)


def test_move_after_a_page_that_was_removed_keeps_its_place():
    ledger = fold(
        *map(read, "abcd"),
        PageMoved(book_id="b", page_id="d", after="b", stamp=2),
        PageRemoved(book_id="b", page_id="b", stamp=3),
    )
    assert ledger.order == ["a", "d", "c"]


def test_failed_reread_ends_the_wait_and_keeps_the_first_reading():
    ledger = fold(read("a"))
    answer = AdaptationDone(book_id="b", request="r", version=2, rereads=["a", "gone"])
    assert ledger.awaited_rereads(answer) == [read("a")]
    ledger.add(failed("a", reread=2))
    assert (ledger.awaited_rereads(answer), ledger.reading("a")) == ([], read("a"))
