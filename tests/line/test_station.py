"""The hot folder, on a clock that the test turns."""

import os
import shutil

import pytest

from tocstream.schemas.errors import UnavailableError
from tocstream.schemas.events import PageSent
from tocstream.streams.operations import close_book, dead_letters, move_page
from tocstream.streams.station import Station

QUIET = 600


class Desk:
    def __init__(self, folder, line, name="desk"):
        self.folder, self.line, self.name, self.now = folder, line, name, 0.0
        folder.mkdir()
        self.restart()

    def restart(self):
        options = {"name": self.name, "lang": "eng", "quiet_seconds": QUIET}
        line = self.line
        self.station = Station(self.folder, line.bus, line.store, clock=lambda: self.now, **options)

    def put(self, name, data=b""):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(data)

    def put_book(self, leaves, *, without=()):
        for number, leaf in enumerate(leaves, 1):
            if number not in without:
                self.put(f"book/{number}.pdf", leaf)

    def wait(self, seconds=4):
        for step in 3, seconds:
            self.now += step
            self.station.poll()


@pytest.fixture
def desk(tmp_path, line):
    desk = Desk(tmp_path / "hot", line)
    yield desk
    desk.station.close()


def outline(record):
    return [(entry.level, entry.title, entry.page) for entry in record.entries]


def ids(record):
    return [page.id for page in record.pages]


def test_book_that_closed_long_ago_still_takes_a_new_page_and_a_rescan(desk, line, leaves):
    desk.put_book(leaves[:2])
    desk.put("book/DONE")
    desk.wait()
    desk.wait(86_400)
    desk.put("book/3.pdf", leaves[2])
    desk.wait()
    assert len(line.events("pages")) == 3
    desk.wait(86_400)
    desk.put("book/3.pdf", leaves[3])
    desk.wait(60)
    desk.wait()
    assert len(line.events("pages")) == 4


def test_marker_closes_the_book_and_the_masters_stay_untouched(desk, line, leaves, sample_record):
    def listing():
        return {
            p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes())
            for p in desk.folder.rglob("*")
        }

    desk.put_book(leaves)
    desk.wait()
    assert line.record("desk-book", "provisional").entries
    desk.put("book/DONE")
    before = listing()
    desk.wait()
    assert outline(line.record("desk-book")) == outline(sample_record)
    assert listing() == before


def test_quiet_period_closes_and_a_late_page_reopens(desk, line, leaves):
    desk.put_book(leaves[:3])
    desk.wait(QUIET)
    first = line.record("desk-book")
    desk.put("book/4.pdf", leaves[3])
    desk.wait()
    reopened = line.record("desk-book", "provisional", after=first.revision)
    close_book(line.bus, line.library, "desk-book")
    assert line.record("desk-book", after=reopened.revision).page_count == 4


def test_pages_stand_in_natural_order_and_other_files_are_ignored(desk, line, leaves):
    pages = ["p2_1L.PDF", "p2_2R.PDF", "p10_1L.pdf"]
    for name in [*pages, "Thumbs.db", "._p2_1L.PDF", "p2.xml", "DONE"]:
        desk.put(f"book/{name}", leaves[0])
    desk.wait()
    assert ids(line.record("desk-book")) == pages


def test_half_written_file_is_taken_once_it_decodes(desk, line, leaves):
    desk.put("book/1.pdf", leaves[0][:200])
    desk.put("book/DONE")
    desk.wait()
    assert line.events("pages") == []
    desk.put("book/1.pdf", leaves[0])
    desk.wait()
    assert line.record("desk-book").failed_pages == []


def test_file_that_never_decodes_is_reported_and_blocks_nothing(desk, line, leaves):
    desk.put_book([leaves[0], b"", leaves[2]])
    desk.put("book/DONE")
    desk.wait()
    desk.wait(20)
    record = line.record("desk-book")
    assert [(page.page, page.cause) for page in record.failed_pages] == [(2, "the file is empty")]
    assert record.needs_review
    assert [letter.page_id for letter in dead_letters(line.bus)] == ["2.pdf"]
    desk.put("book/2.pdf", leaves[1])
    desk.wait()
    assert line.record("desk-book", after=record.revision).failed_pages == []
    assert dead_letters(line.bus) == []


def test_rescan_replaces_and_deletion_removes(desk, line, leaves, sample_record):
    desk.put_book([*leaves, leaves[-1]])
    desk.put("book/3.pdf", leaves[0])
    desk.put("book/DONE")
    desk.wait()
    first = line.record("desk-book")
    desk.put("book/3.pdf", leaves[2])
    (desk.folder / f"book/{len(leaves) + 1}.pdf").unlink()
    desk.wait()
    record = line.record("desk-book", after=first.revision)
    assert outline(first) != outline(record) == outline(sample_record)
    assert record.page_count == len(leaves)


def test_missed_page_scanned_last_is_flagged_until_it_is_moved(desk, line, leaves, sample_record):
    def active():
        return {alert.signal for alert in line.events("alerts") if alert.active}

    desk.put_book(leaves, without=[7])
    desk.put("book/99.pdf", leaves[6])
    desk.put("book/DONE")
    desk.wait()
    first = line.record("desk-book")
    assert active() & {"missing-page", "out-of-order"}
    assert first.needs_review
    move_page(line.bus, line.library, "desk-book", "99.pdf", "6")
    assert outline(line.record("desk-book", after=first.revision)) == outline(sample_record)
    assert not active()


def test_restart_and_a_touched_file_send_nothing_again(desk, line, leaves):
    desk.put_book(leaves[:3])
    desk.wait()
    desk.station.close()
    desk.restart()
    os.utime(desk.folder / "book/1.pdf", (1, 1))
    desk.put("book/4.pdf", leaves[3])
    desk.wait()
    assert [page.page_id for page in line.events("pages")] == ["1.pdf", "2.pdf", "3.pdf", "4.pdf"]


def test_page_caught_by_an_outage_is_sent_after_a_restart(desk, line, leaves, monkeypatch):
    def refuse(_events):
        raise UnavailableError("the broker is away")

    desk.put_book(leaves[:1])
    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr(line.bus, "publish", refuse)
        desk.wait()
    desk.station.close()
    desk.restart()
    desk.wait()
    assert [type(event) for event in line.events("pages")] == [PageSent]


def test_book_moved_out_of_the_folder_keeps_its_pages(desk, line, leaves):
    desk.put_book(leaves[:3])
    desk.wait(QUIET)
    before = line.record("desk-book")
    (desk.folder / "book/1.pdf").unlink()
    desk.wait(0.1)
    shutil.rmtree(desk.folder / "book")
    desk.wait()
    assert line.record("desk-book") == before


def test_folder_and_pdf_of_one_name_are_two_books(desk, line, leaves, sample_pdf):
    desk.put_book(leaves[:2])
    desk.put("book/DONE")
    desk.put("book.pdf", sample_pdf.read_bytes())
    desk.wait()
    book_ids = {page.book_id for page in line.events("pages")}
    assert sorted(line.record(book_id).page_count for book_id in book_ids) == [2, len(leaves)]


def test_book_toml_sets_the_language_and_a_bad_one_holds_the_book(desk, line, leaves, caplog):
    desk.put_book(leaves[:1])
    desk.put("book/book.toml", b'language = "fra"')
    desk.wait()
    assert line.events("pages") == []
    assert "book.toml" in caplog.text
    desk.put("book/book.toml", b'\xef\xbb\xbflang = "fra"\r\n')
    desk.wait()
    assert [page.lang for page in line.events("pages")] == ["fra"]
