import pytest
from msgspec.structs import replace

from tests.line import faults
from tests.line.local_line import SETTINGS, LocalLine
from tests.support import tocstream, wait_for
from tocstream.pages.inputs import find_books
from tocstream.pipeline.library import Library
from tocstream.pipeline.stage import dead_letter
from tocstream.schemas.errors import InputError, UnavailableError
from tocstream.schemas.events import PageSent, Source
from tocstream.streams.operations import dead_letters, prune
from tocstream.streams.producer import send_book


def send(line, path, **options):
    send_book(next(find_books([path])), line.bus, line.store, station="s", lang="eng", **options)


def restart(line, **settings):
    line.stop()
    line.settings = replace(SETTINGS, **settings)
    line.start()


def test_pages_that_crash_or_hang_are_dead_lettered_and_can_be_replayed(
    line, sample_pdf, sample_record, monkeypatch
):
    monkeypatch.setattr("tocstream.pipeline.read.read_pages", faults.read_or_fail)
    restart(line, page_timeout=4)
    send(line, sample_pdf)
    record = line.record("sample")
    causes = {page.page: page.cause for page in record.failed_pages}
    assert causes.keys() == {3, 5}
    assert "died" in causes[3]
    assert "hung" in causes[5]
    assert "hung" in tocstream("dead-letters", "--data", line.folder).stdout

    line.store.write("mended", b"")
    tocstream("dead-letters", "--data", line.folder, "--replay")
    mended = line.record("sample", after=record.revision)
    assert (mended.entries, mended.failed_pages) == (sample_record.entries, [])
    assert dead_letters(line.bus) == []


def test_bytes_that_are_no_event_are_dead_lettered_and_their_batch_goes_on(line, sample_pdf):
    send(line, sample_pdf)
    line.line.submit("book-events", b"\xff{")
    assert line.record("sample").entries
    assert "not an event" in wait_for(lambda: dead_letters(line.bus))[0].cause


@pytest.mark.parametrize(
    ("key", "cause"), [("../outside", "not a key"), ("gone", "not in the store"), ("m", "SHA-256")]
)
def test_page_whose_master_is_wrong_fails_with_the_cause(line, leaves, key, cause):
    line.store.write("m", leaves[0])
    source = Source(key=key, sha256="0" * 64)
    line.bus.publish([PageSent(book_id="b", page_id="1", stamp=1, source=source)])
    assert cause in wait_for(lambda: dead_letters(line.bus))[0].cause


def test_page_with_a_nonsense_language_fails_and_its_book_ends(line, sample_scans):
    book = next(find_books([sample_scans / "0003.jpg"]))
    send_book(book, line.bus, line.store, station="s", lang="no such!")
    assert [page.kind for page in line.record("0003").failed_pages] == ["setup"]


def test_replaying_what_never_was_an_event_ends_with_an_error(line):
    line.bus.publish([dead_letter("pages", b"{", "not an event")])
    result = tocstream("dead-letters", "--data", line.folder, "--replay", expect=3)
    assert "cannot be replayed" in result.stderr


def test_store_outage_shows_in_health_and_loses_nothing(line, sample_pdf, monkeypatch):
    def refuse(*_):
        raise UnavailableError("the store is away")

    with monkeypatch.context() as patch:
        patch.setattr(Library, "append", refuse)
        send(line, sample_pdf)
        assert wait_for(line.line.problems) == ["the store is away"]
    assert line.record("sample").failed_pages == []
    assert line.line.problems() == []


def test_stage_that_breaks_is_reported_as_stuck(tmp_path, monkeypatch):
    monkeypatch.setattr("tocstream.pipeline.assemble.Assembler.tick", lambda *_: 1 / 0)
    monkeypatch.setattr("tests.line.local_line.run_local", lambda line, *_: line.assign_all())
    line = LocalLine(tmp_path)
    assert wait_for(line.line.stuck_stages) == ["assemble"]
    line.stop()


def test_training_that_crashes_still_ends_the_book(line, sample_scans, monkeypatch):
    monkeypatch.setattr("tocstream.pipeline.adapt.step", faults.crash_in_training)
    restart(line, adapt=True)
    send(line, sample_scans / "0003.jpg")
    assert any("training failed" in reason for reason in line.record("0003").review_reasons)


def test_endless_training_stalls_no_other_book_and_meets_the_deadline(
    line, sample_scans, sample_pdf, monkeypatch
):
    monkeypatch.setattr("tocstream.pipeline.adapt.step", faults.train_for_ever)
    restart(line, adapt=True)
    send(line, sample_scans / "0003.jpg")
    wait_for(lambda: line.line.trainer.is_training("0003"))
    send(line, sample_pdf)
    assert line.record("sample").entries
    monkeypatch.setattr("tocstream.pipeline.assemble.ADAPTATION_DEADLINE_SECONDS", 0)
    assert line.record("0003").needs_review


def test_id_in_use_is_refused_unless_replaced(line, sample_pdf, leaves, tmp_path):
    send(line, sample_pdf)
    first = line.record("sample")
    send(line, sample_pdf)
    assert line.record("sample") == first
    (other := tmp_path / "sample.pdf").write_bytes(leaves[0])
    with pytest.raises(InputError, match="--replace"):
        send(line, other)
    send(line, other, replace=True)
    assert line.record("sample", after=first.revision).page_count == 1


def test_pruning_drops_only_old_masters(line, sample_pdf):
    send(line, sample_pdf)
    record = line.record("sample")
    assert list(prune(line.library, days=1)) == []
    assert list(prune(line.library, days=0)) == ["sample"]
    book = line.library.open_book("sample")
    assert book.record == record
    assert book.layout(3).lines
    with pytest.raises(KeyError):
        book.master(3)
