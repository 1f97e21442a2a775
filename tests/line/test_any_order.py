"""Any order, repeats and restarts end in the table of contents that `extract` gives."""

from contextlib import closing
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.line.local_line import newest_record
from tests.support import wait_for
from tocstream.pages.inputs import find_books
from tocstream.pipeline.library import Library
from tocstream.pipeline.store import Store
from tocstream.streams.broker import Broker
from tocstream.streams.kafka_bus import KafkaBus
from tocstream.streams.operations import dead_letters
from tocstream.streams.sender import BookSender

serials = count()


@pytest.fixture(params=["in process", "faust"])
def runtime(request, tmp_path, prefix):
    """A bus, a store, and how to stop and start what works on them."""
    if request.param == "in process":
        line = request.getfixturevalue("line")
        yield line.bus, line.store, line.stop, line.start
        return
    kafka, start = request.getfixturevalue("kafka"), request.getfixturevalue("start")
    store = Store(str(tmp_path / "store"))
    with closing(KafkaBus(Broker(kafka.address, prefix, partitions=2))) as bus:
        bus.connect()
        place = "--broker", kafka.address, "--store", store.url, "--prefix", prefix
        worker = start("worker", *place, "--no-learn", "--jobs", 1)
        wait_for(lambda: "working on" in worker.log.read_text())
        yield bus, store, worker.stop, worker.start


@settings(
    max_examples=4,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(data=st.data())
def test_final_contents_equal_those_of_extract(runtime, sample_pdf, sample_record, data):
    bus, store, stop, start = runtime
    book_id, events = f"book-{next(serials)}", []
    sender = BookSender(book_id, events.extend, store)
    sources = sender.sources(next(find_books([sample_pdf])).pages, upload=True)
    sender.send({"3": sources["9"], "stray": sources["4"]}, "eng")
    sender.send(sources, "eng", removed=["stray"])
    sender.close()
    events += data.draw(st.lists(st.sampled_from(events), max_size=8))
    events = data.draw(st.permutations(events))
    restart_at = data.draw(st.integers(0, len(events) - 1))
    for index, event in enumerate(events):
        bus.publish([event])
        if index == restart_at:
            stop()
            start()
    assert newest_record(bus, Library(store), book_id).entries == sample_record.entries
    assert dead_letters(bus) == []
