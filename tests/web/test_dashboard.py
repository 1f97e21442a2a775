"""The dashboard's routes, on a running line."""

import json
import zipfile
from contextlib import closing
from io import BytesIO
from itertools import count

import pymupdf
import pytest
from PIL import Image

from samples.book import write_pdf
from tests.line.local_line import LocalLine
from tests.support import wait_for
from tests.web.site import Site, client_of, form
from tocstream.pages.inputs import BookInput, find_books
from tocstream.pipeline.store import book_key
from tocstream.streams.producer import BookProducer, send_book
from tocstream.streams.sender import BookSender

NAMES = (f"book{number}" for number in count())


@pytest.fixture(scope="module")
def line(tmp_path_factory):
    line = LocalLine(tmp_path_factory.mktemp("line"))
    yield line
    line.stop()
    line.bus.close()


@pytest.fixture(scope="module")
def site(line):
    with closing(Site(line.bus, line.store)) as site:
        yield site


def send(line, path, book_id):
    (found,) = find_books([path])
    book = BookInput(book_id, path, found.pages)
    send_book(book, line.bus, line.store, station="east", lang="eng", replace=True)


@pytest.fixture
def book(line, site, sample_pdf):
    send(line, sample_pdf, name := next(NAMES))
    return site.book(name)


def titles(book):
    return [entry["title"] for entry in book["entries"]]


def test_books_of_one_name_never_merge_and_the_same_book_is_not_doubled(site, sample_pdf, tmp_path):
    write_pdf(tmp_path / "other.pdf", chapters=2)
    first, other = sample_pdf.read_bytes(), (tmp_path / "other.pdf").read_bytes()
    sent = [site.upload({"Été 1; a.pdf": data}).json() for data in (first, other, first)]
    assert [each["book_id"] for each in sent] == ["Été 1; a", "Été 1; a-2", "Été 1; a"]
    assert len(site.book("Été 1; a")["pages"]) == 12
    assert len(site.book("Été 1; a-2")["pages"]) == sent[1]["pages"] < 12


def test_an_upload_never_joins_a_book_from_elsewhere(site, book, sample_pdf):
    sent = site.upload({f"{book['book_id']}.pdf": sample_pdf.read_bytes()}).json()
    assert sent["book_id"] == f"{book['book_id']}-2"


def test_images_sent_together_are_one_book_whatever_path_they_claim(site):
    Image.new("L", (300, 400), "white").save(blank := BytesIO(), "PNG")
    files = dict.fromkeys(["leaf10.png", "../../leaf9.png"], blank.getvalue())
    book = site.book(site.upload(files).json()["book_id"])
    assert [page["id"] for page in book["pages"]] == ["leaf9.png", "leaf10.png"]


@pytest.mark.parametrize(
    ("files", "status", "message"),
    [
        ({"notes.pdf": b"only some text"}, 422, "notes.pdf: "),
        ({"nothing.pdf": b""}, 422, "nothing.pdf: the file is empty"),
        ({}, 422, "holds no file"),
        ({"large.pdf": bytes(2_000_001)}, 413, "limit of 2 MB"),
    ],
    ids=["not a document", "empty", "no file", "too large"],
)
def test_a_bad_upload_is_refused_with_its_cause(site, line, files, status, message):
    before = line.store.list("books")
    reply = site.upload(files)
    assert (reply.status, line.store.list("books")) == (status, before)
    assert message in reply.text and "tocstream-" not in reply.text


def test_an_upload_of_unstated_length_is_cut_off_at_the_limit(site):
    body, headers = form({"large.pdf": bytes(2_500_000)})
    assert site.ask("/api/books", iter([body]), headers).status == 413


def test_an_upload_that_is_cut_short_is_not_taken_for_a_book(site, sample_pdf):
    body, headers = form({"short.pdf": sample_pdf.read_bytes()})
    assert site.ask("/api/books", body[:-200], headers).status == 422


@pytest.mark.parametrize("book_id", ["..", "a/b?c#d&e=%2F+", '<b>"x"\r\n\\ 书'])
def test_a_book_id_may_hold_any_character(site, line, sample_pdf, book_id):
    send(line, sample_pdf, book_id)
    assert site.book(book_id)["book_id"] == book_id
    assert site.ask("/api/export", book=book_id, format="json").json()["book_id"] == book_id


def test_a_page_has_a_picture_and_lines_until_it_is_pruned(site, line, book):
    page = {"book": book["book_id"], "page": "3"}
    picture = Image.open(BytesIO(site.ask("/api/picture", **page).body)).convert("L")
    lines = site.ask("/api/lines", **page).json()
    (heading,) = (each for each in lines if each["text"] == titles(book)[0])
    box = [round(side * size) for side, size in zip(heading["box"], picture.size * 2, strict=True)]
    assert picture.crop(box).getextrema()[0] < 50
    line.store.remove(book_key(book["book_id"], "masters"))
    assert "pruned" in site.ask("/api/picture", **page).text


def test_corrections_reach_every_export(site, book):
    name, (first, second, *_) = book["book_id"], book["entries"]
    site.act(name, "change", entry_id=first["id"], title=" A <new>\ttitle ")
    site.act(name, "remove", entry_id=second["id"])
    now = site.correct(name, "add", entry_id="added-1", title="Colophon", level=2, page_id="12")
    assert titles(now) == ["A <new> title", *titles(book)[2:], "Colophon"]
    with zipfile.ZipFile(BytesIO(site.ask("/api/export", book=name, format="all").body)) as files:
        assert {"mets.xml", "alto/0001.xml", "manifest.json", "book.md"} < set(files.namelist())
        assert titles(json.loads(files.read("toc.json"))) == titles(now)
        bookmarks = pymupdf.open(stream=files.read("book.pdf")).get_toc()
    assert [title for _, title, _ in bookmarks] == titles(now)


def test_a_correction_survives_a_new_copy_of_every_page(site, line, book, tmp_path):
    name, entry = book["book_id"], book["entries"][1]
    site.correct(name, "change", entry_id=entry["id"], title="Retitled", level=3)
    write_pdf(tmp_path / "longer.pdf", chapters=5)
    send(line, tmp_path / "longer.pdf", name)
    record = wait_for(lambda: (newest := line.record(name)).page_count > 12 and newest)
    assert (record.entries[1].title, record.entries[1].level) == ("Retitled", 3)


def test_a_page_can_be_marked_and_moved(site, book):
    name = book["book_id"]
    assert book["pages"][1]["is_contents"]
    site.act(name, "mark", page_id="2", is_contents=False)
    pages = site.correct(name, "move", page_id="2", after=None)["pages"]
    assert [page["id"] for page in pages[:3]] == ["2", "1", "3"]
    assert pages[0]["is_corrected"] and "is_contents" not in pages[0]


def test_an_approved_book_leaves_the_review_list_until_a_page_changes(site, line, tmp_path):
    def to_review():
        return site.ask("/api/books", shelf="review", query="torn").json()["matches"]

    (folder := tmp_path / "torn").mkdir()
    (folder / "1.png").write_bytes(b"no image")
    send(line, folder, "torn")
    wait_for(to_review)
    assert site.correct("torn", "approve")["review_reasons"] == []
    wait_for(lambda: not to_review())
    (folder / "2.png").write_bytes(b"nor this")
    send(line, folder, "torn")
    wait_for(to_review)


def test_an_open_book_can_be_closed_and_its_failed_page_tried_again(site, line):
    def letters():
        return [e for e in site.ask("/api/books").json()["dead_letters"] if e["book_id"] == "open"]

    BookProducer(BookSender("open", line.bus.publish, line.store), "eng").add_page("1", b"no image")
    (letter,) = wait_for(letters)
    line.record("open", "provisional")
    assert site.ask("/api/book", book="open").json()["state"] == "open"
    assert site.correct("open", "close")["pages"][0]["failure"]
    assert site.ask("/api/replay", b"", letter=letter["id"]).status == 200
    assert [page.book_id for page in line.events("pages")].count("open") == 2


def test_a_bad_correction_is_refused_and_leaves_no_event(site, line, book):
    name, entry_id = book["book_id"], book["entries"][0]["id"]
    replies = [
        (404, site.act("unknown", "approve")),
        (404, site.act(name, "remove", entry_id="unknown")),
        (404, site.act(name, "change", entry_id=entry_id, page_id="13")),
        (422, site.act(name, "change", entry_id=entry_id, level=0)),
        (422, site.act(name, "change", entry_id=entry_id, title=" \u200b")),
        (422, site.act(name, "change", entry_id=entry_id, title="\ud800")),
        (422, site.ask("/api/book", b"\xff{", book=name)),
    ]
    assert [reply.status for _, reply in replies] == [status for status, _ in replies]
    assert line.record(name).revision == book["revision"]


def test_the_pulse_tells_of_a_new_revision(site, book):
    name = book["book_id"]
    with site.open("/api/pulse", book=name) as stream:
        pulses = (json.loads(row[5:]) for row in stream if row.startswith(b"data:"))
        assert next(pulses)["revision"] <= book["revision"]
        site.act(name, "approve")
        assert any(pulse["revision"] > book["revision"] for pulse in pulses)


def test_on_kafka_a_dashboard_and_a_worker_do_what_serve_does(kafka, start, sample_pdf, tmp_path):
    line = "--broker", kafka.address, "--store", tmp_path / "store", "--prefix", "dashboard-"
    line += "--partitions", 2, "--port", 0
    site = client_of(start("dashboard", *line))
    worker = client_of(start("worker", *line, "--jobs", 1))
    assert site.upload({"sample.pdf": sample_pdf.read_bytes()}).status == 200
    entry = site.book("sample")["entries"][0]
    assert titles(site.correct("sample", "change", entry_id=entry["id"], title="New"))[0] == "New"
    wait_for(lambda: [b["is_final"] for b in site.ask("/api/books").json()["books"]] == [True])
    assert (site.ask("/healthz").status, worker.ask("/healthz").status) == (200, 200)
    assert "tocstream_pages_total 12.0" in worker.ask("/metrics").text
