"""Drift alerts: when they come, whom they name, and when they clear."""

import random
from itertools import count

import pytest

from tests.learning.builders import HEALTHY, PLAIN, FailingStore, checked, scans
from tocstream.models.drift.series import KEPT_POINTS, LAPSE_BOOKS
from tocstream.pipeline.monitor import Monitor, drift_signals
from tocstream.schemas.errors import UnavailableError

FIRST, NEXT, LAST = range(1, 31), range(31, 51), range(51, 71)
FAULTS = [
    ("sharpness", {"sharpness": 0.3}),
    ("contrast", {"contrast": 0.35}),
    ("skew", {"skew": -3}),
    ("no_print", dict.fromkeys(HEALTHY)),
]


@pytest.mark.parametrize(
    ("signal", "fault"), [*FAULTS, ("engine_confidence", {"engine_confidence": 0.4})]
)
def test_fault_in_a_first_book_names_its_station_within_20_pages_and_clears(store, signal, fault):
    monitor = Monitor(store)
    assert monitor.handle(scans("a", FIRST) + scans("b", FIRST, "south")) == []
    (alert,) = monitor.handle(scans("a", NEXT, **fault) + scans("b", NEXT, "south"))
    assert (alert.signal, alert.station, alert.book_id, alert.active) == (
        signal,
        "north",
        "a",
        True,
    )
    assert len(alert.page_ids) == 5
    assert set(alert.page_ids) <= {f"{number}.tif" for number in NEXT}
    worst = 1 if signal == "no_print" else abs(fault[signal]) - HEALTHY[signal]
    assert alert.change == pytest.approx(worst, rel=0.1)
    (cleared,) = monitor.handle(scans("a", LAST))
    assert (cleared.id, cleared.active) == (alert.id, False)


@pytest.mark.parametrize(("signal", "fault"), FAULTS)
def test_fault_that_starts_with_a_new_book_is_reported(store, signal, fault):
    alerts = Monitor(store).handle(scans("a", FIRST) + scans("b", range(20), **fault))
    assert [(alert.signal, alert.book_id) for alert in alerts] == [(signal, "b")]


def test_slow_loss_of_focus_is_reported(store):
    pages = [scans("a", [n], sharpness=0.9 - n / 1000)[0] for n in range(300)]
    assert [alert.signal for alert in Monitor(store).handle(pages)] == ["sharpness"]


def test_books_that_differ_raise_nothing(store):
    rng, monitor = random.Random(0), Monitor(store)
    for book in range(30):
        look = {name: rng.uniform(0.5, 1) for name in HEALTHY}
        assert monitor.handle(scans(str(book), range(40), **look)) == []
    assert {len(series.points) for series in drift_signals(store)["north"]} == {KEPT_POINTS}


def test_blank_versos_and_a_few_bad_pages_raise_nothing(store):
    pages = scans("a", FIRST) + scans("a", range(31, 35), sharpness=0.2)
    for number in range(35, 135, 2):
        pages += scans("a", [number]) + scans("a", [number + 1], **dict.fromkeys(HEALTHY))
    assert Monitor(store).handle(pages) == []


def test_wordless_covers_of_many_books_raise_nothing(store):
    covers = [scans(str(book), [1], **dict.fromkeys(HEALTHY))[0] for book in range(40)]
    assert Monitor(store).handle(covers) == []


def test_fault_stays_reported_through_new_books_until_it_has_become_usual(store):
    monitor = Monitor(store)
    (alert,) = monitor.handle(scans("a", FIRST, sharpness=1) + scans("a", NEXT))
    for book in range(LAPSE_BOOKS - 1):
        assert monitor.handle(scans(str(book), NEXT)) == []
    (lapsed,) = monitor.handle(scans("y", FIRST) + scans("z", FIRST))
    assert (lapsed.id, lapsed.active) == (alert.id, False)


def test_second_fault_is_an_alert_of_its_own(store):
    pages = scans("a", FIRST) + scans("a", NEXT, skew=3) + scans("a", LAST)
    first, _, second = Monitor(store).handle(pages + scans("a", range(71, 91), skew=3))
    assert second.active
    assert second.id != first.id


def test_repeated_pages_count_once_across_restarts(store):
    Monitor(store).handle(scans("a", FIRST))
    for _ in range(10):
        assert Monitor(store).handle(scans("a", range(31, 34), sharpness=0.2) * 2) == []
    assert {len(series.points) for series in drift_signals(store)["north"]} == {33}


def test_kill_before_any_write_loses_no_alert_and_counts_nothing_twice(tmp_path):
    batches = [scans("a", FIRST), scans("a", NEXT, skew=3) + scans("b", [1]), scans("a", LAST)]
    for fatal_write in count():
        store, alerts = FailingStore(tmp_path / str(fatal_write), fatal_write), []
        monitor = Monitor(store)
        for batch in batches:
            try:
                alerts += monitor.handle(batch)
            except UnavailableError:
                monitor = Monitor(store)
                alerts += monitor.handle(batch[:7]) + monitor.handle(batch[7:])
        assert list(dict.fromkeys(alert.active for alert in alerts)) == [True, False]
        assert len({alert.id for alert in alerts}) == 1
        assert not alerts[-1].active
        assert {len(series.points) for series in drift_signals(store)["north"]} == {71}
        if not store.has_failed:
            break


@pytest.mark.parametrize("second_error", [1, 0])
def test_layout_missed_twice_is_reported_even_if_it_has_just_been_learned(store, second_error):
    monitor = Monitor(store)
    missed = {"tree_error": 1, "shipped_error": 1, "mistakes": ["7"], "samples": ["7"]}
    found = {"tree_error": 0, "shipped_error": 0}
    assert (
        monitor.handle([checked("a", **missed), checked("b", **found), checked("c", **missed)])
        == []
    )
    (alert,) = monitor.handle([checked("d", **missed | {"tree_error": second_error})])
    assert (alert.signal, alert.book_id, alert.page_ids) == ("tree_error", "d", ["7"])
    (cleared,) = monitor.handle([checked(book, tree_error=0, shipped_error=1) for book in "efg"])
    assert not cleared.active


def test_operator_who_overrules_the_tree_after_the_close_is_heard(store):
    corrected = checked("a", tree_error=1, mistakes=["7"], overruled=["7"])
    (alert,) = Monitor(store).handle([checked("a"), corrected])
    assert (alert.signal, alert.page_ids) == ("corrected_error", ["7"])


@pytest.mark.parametrize(
    ("signal", "odd"),
    [
        ("confirmed_entries", {"confirmed_share": 0.2}),
        ("features", {"features": PLAIN | {"leaders": 0.9}}),
    ],
)
def test_one_odd_book_passes_but_a_run_of_them_is_reported(store, signal, odd):
    usual = {"confirmed_share": 0.95, "features": PLAIN, "samples": ["2"]}
    books = [checked(str(n), **usual | (odd if n == 16 or n > 24 else {})) for n in range(30)]
    monitor = Monitor(store)
    assert monitor.handle(books[:25]) == []
    assert [(a.signal, a.page_ids) for a in monitor.handle(books[25:])] == [(signal, ["2"])]


def test_any_station_name_stays_a_name(store):
    Monitor(store).handle(scans("a", [1], "../süd\n"))
    assert list(drift_signals(store)) == ["../süd\n"]
