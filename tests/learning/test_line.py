"""Learning on a running line, from the page to the next book's tree."""

from contextlib import closing
from urllib.request import urlopen

import pytest

from tests.learning.builders import write_odd_book
from tests.line.local_line import newest_record
from tests.support import free_port, is_listening, tocstream, wait_for
from tocstream.pipeline.library import Library
from tocstream.pipeline.store import Store
from tocstream.schemas.events import PageClassified, PageCorrected, PageRemoved
from tocstream.streams.bus import read_events
from tocstream.streams.local_bus import LocalBus
from tocstream.streams.sender import new_stamp


class Served:
    def __init__(self, start, folder, bus, *flags):
        self.folder, self.bus, self.port = folder, bus, free_port()
        self.store = Store(str(folder / "store"))
        self.server = start("serve", "--data", folder, "--port", self.port, "--jobs", 1, *flags)
        wait_for(lambda: is_listening(self.port))

    def send(self, path):
        tocstream("send", path, "--data", self.folder, "--station", "north")
        return self.record(path.stem)

    def record(self, book_id, after=0):
        return newest_record(self.bus, Library(self.store), book_id, after=after)

    def events(self, topic):
        return list(read_events(self.bus, [topic]))

    def metrics(self):
        with urlopen(f"http://127.0.0.1:{self.port}/metrics") as response:
            return response.read().decode().splitlines()


@pytest.fixture
def serve(start, tmp_path):
    with closing(LocalBus(tmp_path / "data")) as bus:
        yield lambda *flags: Served(start, tmp_path / "data", bus, *flags)


def test_new_layout_is_reported_then_learned_and_the_alert_clears(serve, tmp_path):
    line, verdicts, pages = serve(), [], 0
    for serial, chapters in enumerate([7, 4, 6, 5] * 8):
        contents = write_odd_book(path := tmp_path / f"book{serial}.pdf", chapters)
        record, pages = line.send(path), pages + contents
        assert record.toc_pages == [contents]
        classes = [e for e in line.events("page-classes") if isinstance(e, PageClassified)]
        own = [page for page in classes if page.book_id == path.stem]
        assert {page.tree_version for page in own} == {record.tree_version}
        verdicts += [page.is_contents for page in own if page.page == contents]
        assert not verdicts[0], "the shipped tree should not know this layout"
        if any(not alert.active for alert in line.events("alerts")):
            break
    assert verdicts[-2:] == [True, True]
    (alert,) = line.events("alerts")
    assert not alert.active
    assert (alert.signal, alert.station, alert.book_id) == ("tree_error", "north", "book1")
    expected = {f"tocstream_pages_total {pages}.0", "tocstream_drift_alerts_total 1.0"}
    assert expected <= set(line.metrics())


def test_correction_replaces_one_label_and_a_removed_page_loses_its_own(serve, sample_pdf):
    line = serve()
    record = line.send(sample_pdf)
    before = {label.page_id: label for label in wait_for(lambda: line.events("labels"))}
    assert [page_id for page_id, label in before.items() if label.is_contents] == ["2"]
    assert len(before) == record.page_count
    line.bus.publish(
        [
            PageCorrected(book_id="sample", page_id="5", is_contents=False, stamp=new_stamp()),
            PageRemoved(book_id="sample", page_id="12", stamp=new_stamp()),
        ]
    )

    def changes():
        labels = [label for label in line.events("labels") if label != before[label.page_id]]
        return {(label.page_id, label.is_contents, label.by_operator) for label in labels}

    wait_for(lambda: len(changes()) > 1)
    assert changes() == {("5", False, True), ("12", None, False)}


def test_frozen_line_reports_a_new_layout_but_emits_no_labels(serve, tmp_path):
    line = serve("--no-learn")
    for chapters in 3, 4:
        write_odd_book(path := tmp_path / f"book{chapters}.pdf", chapters)
        assert line.send(path).tree_version == 0
    assert [alert.signal for alert in wait_for(lambda: line.events("alerts"))] == ["tree_error"]
    assert line.server.stop() == 0
    assert line.events("labels") == []
