"""A line's Prometheus metrics."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

import prometheus_client as prometheus
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from tocstream.models.drift.signals import SIGNALS
from tocstream.pipeline.learn import accuracy
from tocstream.pipeline.line import Line
from tocstream.pipeline.monitor import drift_signals
from tocstream.pipeline.store import Store
from tocstream.pipeline.trees import Trees
from tocstream.schemas.errors import UnavailableError
from tocstream.schemas.events import Alert, DeadLetter, ModelUpdated, PageClassified
from tocstream.schemas.record import Record
from tocstream.schemas.topics import Event
from tocstream.streams.bus import Bus

PATIENCE_SECONDS = 1.0
STALE_SECONDS = 60
BUCKET_SECONDS = (0.005, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 15, 60, 300)
REMEMBERED_EVENTS = 10_000


class Metrics:
    """Counters tell of this process. Lag, the tree and drift tell of the whole line."""

    def __init__(self, store: Store, bus: Bus) -> None:
        self._line: Line | None = None
        self._probes = {
            "broker": _Probe(partial(_from_bus, bus)),
            "store": _Probe(partial(_from_store, store)),
        }
        self._counted: OrderedDict[tuple[str, str], None] = OrderedDict()
        self._lock = threading.Lock()
        registry = self._registry = prometheus.CollectorRegistry()
        registry.register(self)
        prometheus.ProcessCollector(registry=registry)
        counter = partial(prometheus.Counter, namespace="tocstream", registry=registry)
        gauge = partial(prometheus.Gauge, namespace="tocstream", registry=registry)
        histogram = partial(
            prometheus.Histogram, namespace="tocstream", registry=registry, buckets=BUCKET_SECONDS
        )
        self._events = counter("stage_events", "Events handled, repeats included.", ["stage"])
        self._seconds = histogram("stage_seconds", "Time to handle one batch.", ["stage"])
        self._latency = histogram("page_latency_seconds", "From a page's sending to its class.")
        self._books = counter("books", "Books that became final.")
        self._reviews = counter("books_to_review", "Books that became final and need review.")
        self._dead_letters = counter("dead_letters", "Events that a stage gave up on.")
        self._drift_alerts = counter("drift_alerts", "Drift alerts raised.")
        self._page_alerts = counter("page_alerts", "Alerts of missing or repeated pages raised.")
        self._reader_error = gauge(
            "reader_error", "Estimated error of the reader's newest weights.", ["station"]
        )

    def watch(self, line: Line) -> None:
        self._line = line

    def observe(self, stage: str, events: Sequence[Event], seconds: float) -> None:
        """For the line's `observe`."""
        self._events.labels(stage).inc(len(events))
        self._seconds.labels(stage).observe(seconds)

    def published(self, events: Sequence[Event]) -> None:
        """To be told all that the line has published."""
        for event in events:
            match event:
                case PageClassified():
                    self._latency.observe(max(0, time.time() - event.stamp / 1e6))
                case Record(status="final") if self._is_new(event):
                    self._books.inc()
                    self._reviews.inc(event.needs_review)
                case Alert(active=True) if self._is_new(event):
                    (self._drift_alerts if event.signal in SIGNALS else self._page_alerts).inc()
                case DeadLetter(resolved=False) if self._is_new(event):
                    self._dead_letters.inc()
                case ModelUpdated() if event.round.kept:
                    self._reader_error.labels(event.station).set(event.round.estimated_error)

    def render(self) -> bytes:
        """Takes about `PATIENCE_SECONDS` at most, whatever is down."""
        return prometheus.generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        if self._line:
            yield from _from_line(self._line)
        deadline = time.monotonic() + PATIENCE_SECONDS
        with self._lock:
            for probe in self._probes.values():
                probe.start()
        up = GaugeMetricFamily("tocstream_reachable", "1 if it answers.", labels=["service"])
        for name, probe in self._probes.items():
            families = probe.result(deadline)
            up.add_metric([name], families is not None)
            yield from families or []
        yield up

    def _is_new(self, event: Event) -> bool:
        name = event.topic, event.key
        with self._lock:
            is_new = name not in self._counted
            self._counted[name] = None
            if len(self._counted) > REMEMBERED_EVENTS:
                self._counted.popitem(last=False)
        return is_new


class _Probe:
    """A question to a service that may hang. One is in flight at most, on a thread of its own."""

    def __init__(self, ask: Callable[[], Iterator[Metric]]) -> None:
        self._ask = ask
        self._thread = threading.Thread()
        self._asked_at = 0.0
        self._answer: list[Metric] | None = None

    def start(self) -> None:
        if not self._thread.is_alive():
            thread = threading.Thread(target=self._run, daemon=True)
            thread.start()
            self._thread, self._asked_at = thread, time.monotonic()

    def result(self, deadline: float) -> list[Metric] | None:
        """The newest answer: that to the last scrape if the service is slow; None if it is down."""
        self._thread.join(max(0, deadline - time.monotonic()))
        return self._answer if time.monotonic() - self._asked_at < STALE_SECONDS else None

    def _run(self) -> None:
        answer = None
        with suppress(UnavailableError):
            answer = list(self._ask())
        self._answer = answer


def _from_line(line: Line) -> Iterator[Metric]:
    pages = dict(line.assembler.pages_read)
    yield CounterMetricFamily("tocstream_pages", "Distinct pages read.", sum(pages.values()))
    by_station = CounterMetricFamily(
        "tocstream_station_pages", "Distinct pages read, by station.", labels=["station"]
    )
    for station, count in pages.items():
        by_station.add_metric([station], count)
    yield by_station
    yield GaugeMetricFamily(
        "tocstream_healthy", "0 if a stage is stuck or waits out an outage.", not line.problems()
    )


def _from_bus(bus: Bus) -> Iterator[Metric]:
    lag = GaugeMetricFamily("tocstream_lag_events", "Events not yet finished.", labels=["topic"])
    for topic, count in bus.lag().items():
        lag.add_metric([topic], count)
    yield lag


def _from_store(store: Store) -> Iterator[Metric]:
    version = Trees(store).serving()
    yield GaugeMetricFamily("tocstream_tree_version", "The page tree that new books get.", version)
    tally = accuracy(store)[-1]
    for name, meaning, value in [
        ("tested_pages", "Labelled pages that a tree had judged before learning.", tally.pages),
        ("errors", "Tested pages that it had got wrong.", tally.errors),
        ("shipped_errors", "Tested pages that the shipped tree gets wrong.", tally.shipped_errors),
    ]:
        # Gauges, since a changed label can take an error back.
        yield GaugeMetricFamily(f"tocstream_tree_{name}", meaning, value)
    gauge = partial(GaugeMetricFamily, labels=["station", "signal"])
    values = gauge("tocstream_drift_value", "The newest value of a signal.")
    alarms = gauge("tocstream_drift_alarm", "1 while a signal's alert is active.")
    for station, signals in drift_signals(store).items():
        for series in signals:
            values.add_metric([station, series.signal], series.points[-1].value)
            alarms.add_metric([station, series.signal], series.alarm is not None)
    yield from (values, alarms)
