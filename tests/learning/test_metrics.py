"""The Prometheus metrics, and the example rules that use them."""

import re
import threading
from types import SimpleNamespace

from prometheus_client.parser import text_string_to_metric_families

from tests.learning.builders import scans
from tests.support import ROOT
from tocstream.pipeline.monitor import Monitor
from tocstream.schemas.errors import UnavailableError
from tocstream.schemas.events import Alert
from tocstream.web.metrics import Metrics

BUS = SimpleNamespace(lag=lambda: {"pages": 3})
STATION = 'a"} 1\nforged{b="'


def parse(metrics):
    families = text_string_to_metric_families(metrics.render().decode())
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def drifting(store):
    pages = scans("a", range(30), STATION) + scans("a", range(30, 50), STATION, skew=3)
    return Monitor(store).handle(pages)


def test_drift_alert_counts_once_and_a_station_name_stays_text(store):
    metrics = Metrics(store, BUS)
    assert parse(metrics)["tocstream_drift_alerts_total",] == 0
    gap = Alert(book_id="a", id="1", signal="missing_page", station="", message="", page_ids=[])
    metrics.published([*drifting(store) * 2, gap])
    values = parse(metrics)
    assert values["tocstream_drift_alerts_total",] == values["tocstream_page_alerts_total",] == 1
    assert values["tocstream_drift_alarm", "skew", STATION] == 1
    assert values["tocstream_lag_events", "pages"] == 3


def test_broker_that_hangs_then_fails_costs_the_scrape_only_its_lag(store):
    timed_out, calls = threading.Event(), []

    def lag():
        calls.append(1)
        timed_out.wait()
        raise UnavailableError("the broker is away")

    metrics = Metrics(store, SimpleNamespace(lag=lag))
    scrapes = [parse(metrics), parse(metrics)]
    assert len(calls) == 1
    timed_out.set()
    for values in [*scrapes, parse(metrics)]:
        assert values["tocstream_reachable", "broker"] == 0
        assert values["tocstream_reachable", "store"] == 1
        assert ("tocstream_lag_events", "pages") not in values


def test_example_rules_use_only_metrics_that_exist(store):
    metrics = Metrics(store, BUS)
    metrics.watch(SimpleNamespace(assembler=SimpleNamespace(pages_read={}), problems=list))
    metrics.observe("read", [], 0.1)
    drifting(store)
    used = set(re.findall(r"tocstream_\w+", (ROOT / "examples/prometheus-rules.yml").read_text()))
    assert used
    assert used <= {name for name, *_ in parse(metrics)}
