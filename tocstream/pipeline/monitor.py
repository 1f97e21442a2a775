"""The monitor stage: it follows each station's signals, and raises and clears drift alerts."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

from msgspec import Struct
from msgspec.structs import replace

from tocstream.models.drift.features import KEPT_PROFILES, largest_shift
from tocstream.models.drift.series import SLACK, Alarm, Point, Series
from tocstream.pipeline.journal import Journal
from tocstream.pipeline.stage import Owns, Stage
from tocstream.pipeline.store import Store, digest, escape
from tocstream.schemas.events import Alert, BookChecked, PageClassified
from tocstream.schemas.layout import Quality
from tocstream.schemas.topics import Event

PREFIX = "drift"
CACHED_STATIONS = 64
SAMPLE_PAGES = 5

Watched = PageClassified | BookChecked


class _Station(Struct):
    name: str = ""
    series: dict[str, Series] = {}
    profiles: list[dict[str, float]] = []
    alerts: dict[str, Alert] = {}
    """Those that are active, by signal."""
    outbox: dict[str, Alert] = {}
    """What the last change had to publish, by id. It may not have got out."""


@dataclass(frozen=True)
class _Measure:
    signal: str
    value: float
    page_ids: Sequence[str]
    remark: str = ""


class Monitor(Stage):
    name, topic = "monitor", "page-classes"

    def __init__(self, store: Store) -> None:
        self._journal = lru_cache(CACHED_STATIONS)(partial(_journal, store))

    def handle(self, events: Sequence[Watched]) -> list[Event]:
        by_station = defaultdict(list)
        for event in events:
            if isinstance(event, BookChecked) or event.quality:
                by_station[event.station].append(event)
        return [alert for name, own in by_station.items() for alert in self._follow(name, own)]

    def assign(self, owns: Owns) -> None:
        self._journal.cache_clear()

    def _follow(self, name: str, events: Sequence[Watched]) -> list[Alert]:
        journal = self._journal(escape(name))
        with journal.change() as station:
            station.name, alerts, is_repeated = name, [], False
            for event in events:
                for mark, measures in _measure(event, station):
                    if journal.recall(event.book_id, mark) is None:
                        journal.mark(event.book_id, mark)
                        alerts += [a for m in measures if (a := _update(station, event, m))]
                    else:
                        is_repeated = True
            # Events come again if the worker died, perhaps before it had published.
            alerts[:0] = station.outbox.values() if is_repeated else []
            station.outbox = {alert.id: alert for alert in alerts}
        return alerts


def drift_signals(store: Store) -> dict[str, list[Series]]:
    """The recent course of each station's signals."""
    stations = (_journal(store, key).peek() for key in store.list(PREFIX))
    return {station.name: list(station.series.values()) for station in stations}


def _journal(store: Store, key: str) -> Journal[_Station]:
    return Journal(store, f"{PREFIX}/{key}", _Station)


def _measure(event: Watched, station: _Station) -> Iterator[tuple[str, Iterator[_Measure]]]:
    """Each thing that the event tells, under a name that it keeps if it is told again."""
    if isinstance(event, PageClassified):
        yield f"page/{event.page_id}/{event.stamp}", _measure_page(event)
        return
    yield "book", _measure_book(event, station)
    if event.overruled and event.tree_error:
        remark = f"tree {event.tree_version}"
        measure = _Measure("corrected_error", event.tree_error, event.overruled, remark)
        yield "corrected", iter([measure])


def _measure_page(page: PageClassified) -> Iterator[_Measure]:
    quality = page.quality or Quality()
    values = {
        "sharpness": quality.sharpness,
        "contrast": quality.contrast,
        "skew": quality.skew and abs(quality.skew),
        "no_print": float(quality == Quality()),
        "engine_confidence": quality.engine_confidence,
        "verified_words": page.verified_share,
    }
    return (_Measure(name, v, [page.page_id]) for name, v in values.items() if v is not None)


def _measure_book(book: BookChecked, station: _Station) -> Iterator[_Measure]:
    yield _Measure("corrected_error", 0, [])  # until an operator says otherwise
    if book.confirmed_share is not None:
        yield _Measure("confirmed_entries", book.confirmed_share, book.samples)
    if book.tree_error is not None:
        yield _measure_tree(book, station.series.get("tree_error"))
    if book.features:
        station.profiles = [*station.profiles, book.features][-KEPT_PROFILES:]
        if shift := largest_shift(station.profiles):
            yield _Measure("features", shift[0], book.samples, f"most in {shift[1]}")


def _measure_tree(book: BookChecked, series: Series | None) -> _Measure:
    """One odd book is no drift, but two are. The tree may have learned the layout from the first,
    so the book after a miss is also put to the shipped tree.
    """
    error, shipped_error = book.tree_error or 0, book.shipped_error or 0
    follows_a_miss = series and not series.alarm and series.points[-1].score > SLACK
    if follows_a_miss and shipped_error > error:
        remark = f"the shipped tree; tree {book.tree_version} has an error of {error:.2f}"
        return _Measure("tree_error", shipped_error, book.samples, remark)
    return _Measure("tree_error", error, book.mistakes, f"tree {book.tree_version}")


def _update(station: _Station, event: Watched, measure: _Measure) -> Alert | None:
    """Add a measure to its series. Returns the alert that this raises or clears."""
    series = station.series.setdefault(measure.signal, Series(measure.signal))
    series.update(Point(time.time(), event.book_id, "".join(measure.page_ids[:1]), measure.value))
    if series.alarm and measure.signal not in station.alerts:
        station.alerts[measure.signal] = _alert(series, series.alarm, event, measure)
        return station.alerts[measure.signal]
    if not series.alarm and measure.signal in station.alerts:
        return replace(station.alerts.pop(measure.signal), active=False)
    return None


def _alert(series: Series, alarm: Alarm, event: Watched, measure: _Measure) -> Alert:
    earlier = [each.page_id for each in alarm.samples[:-1] if each.book_id == event.book_id]
    remark = f" ({measure.remark})" if measure.remark else ""
    place = f" at station {event.station}" if event.station else ""
    course = f"went from {alarm.reference:.2f} to {alarm.level:.2f}"
    return Alert(
        id=digest(PREFIX, event.station, series.signal, alarm.number),
        book_id=event.book_id,
        signal=series.signal,
        station=event.station,
        message=f"the {series.title}{place} {course}{remark}",
        page_ids=[*earlier, *measure.page_ids][-SAMPLE_PAGES:],
        change=round(alarm.level - alarm.reference, 3),
    )
