import dataclasses
import json
import os
import resource
from contextlib import contextmanager

import msgspec
import pytest
from lxml import etree
from markdown_it import MarkdownIt

from tests.exports.books import export, make_book, outline, pdf_book, run, scanned_book, story
from tocstream.exports.edited import apply_toc
from tocstream.exports.formats import FORMATS, parse_formats
from tocstream.exports.names import folder_name
from tocstream.exports.write import export_book
from tocstream.schemas.errors import OutputError, UsageError
from tocstream.schemas.record import Record

NAMES = [name for name in FORMATS if name != "reader"]
TITLES = [
    ("<script>a & b</script> &amp;", None),
    ("\"double\" 'single' (round) \\ {0} %s", None),
    ("../../etc/passwd", None),
    ("# *stars* [link](x) ##", None),
    ("שלום עולם (2)", None),
    ("bell\x07 nul\x00 \x1b[31mred\nline\ufffe", "bell nul [31mred line"),
]


@contextmanager
def full_disk(room):
    """No file can grow beyond `room` bytes. Python ignores the signal, so the write fails."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def without_root():
    user, nobody = os.geteuid(), 65534
    os.seteuid(user or nobody)
    try:
        yield
    finally:
        os.seteuid(user)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("title", "printable"), TITLES)
def test_any_title_comes_through_every_format_as_text(tmp_path, title, printable):
    text = printable or title
    book = scanned_book(tmp_path, [title], [(1, title, 1)], labels=[title], book_id=title)
    paths = dict(zip(NAMES, export_book(book, tmp_path / "out", ["all"]), strict=True))
    assert {path.parent.parent for path in paths.values()} == {tmp_path / "out"}

    assert json.loads(paths["json"].read_text())["entries"][0]["title"] == title
    assert json.loads(paths["sections"].read_text())["title"] == title
    assert apply_toc(book, paths["outline"]).record.entries == book.record.entries
    assert paths["text"].read_text().split() == text.split()
    run("qpdf", "--check", paths["pdf"])
    assert outline(paths["pdf"]) == [(1, text, 1)]
    assert etree.parse(paths["mets"]).find(".//{*}div/{*}div").get("LABEL") == text
    words = etree.parse(paths["alto"] / "0001.xml").findall(".//{*}String")
    assert [word.get("CONTENT") for word in words] == text.split()
    assert json.loads(paths["iiif"].read_text())["structures"][0]["label"] == {"none": [text]}
    heading = MarkdownIt().parse(paths["markdown"].read_text())[1]
    assert [(child.type, child.content) for child in heading.children] == [("text", text)]


def test_toc_json_is_the_record(tmp_path):
    book = story(tmp_path)
    data = export(book, tmp_path, "json").read_bytes()
    assert msgspec.json.decode(data, type=Record) == book.record


def test_reader_weights_are_written_if_there_are_any(tmp_path):
    book = make_book([], [])
    assert export_book(book, tmp_path, ["reader"]) == []
    adapted = dataclasses.replace(book, reader_weights=b"weights")
    assert export(adapted, tmp_path, "reader").read_bytes() == b"weights"


def test_a_book_without_pages_has_every_format(tmp_path):
    paths = export_book(make_book([], []), tmp_path, ["all"])
    assert sorted(paths) == sorted((tmp_path / "book").iterdir())


def test_ids_never_share_a_folder_or_leave_the_output():
    ids = ["a/b", "a_b", "a\\b", ".", "..", "", "é" * 300, "é" * 301, "a\0b", "Crème & co. 100%"]
    names = [folder_name(book_id) for book_id in ids]
    assert len(set(names)) == len(ids)
    assert all("/" not in n and n[0] != "." and len(n.encode()) < 256 for n in names)
    assert names[-1] == ids[-1]


def test_a_result_is_not_written_over_an_input_and_the_others_are_written(tmp_path):
    path = export(story(tmp_path, "book"), tmp_path, "pdf")
    before = files_in(path.parent)
    with pytest.raises(OutputError, match="is an input"):
        export_book(pdf_book(path), tmp_path / "out", ["pdf", "markdown"])
    after = files_in(path.parent)
    assert after.pop(path.with_name("book.md"))
    assert after == before


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("scanned", [False, True])
def test_a_full_disk_leaves_the_earlier_result_whole(tmp_path, name, scanned):
    book = scanned_book(tmp_path, ["some words"], [(1, "A", 1)]) if scanned else story(tmp_path)
    path = export(book, tmp_path, name)
    before = files_in(path.parent)
    room = max(map(len, before.values())) - 5
    with pytest.raises(OutputError, match="too large"), full_disk(room):
        export(book, tmp_path, name)
    assert files_in(path.parent) == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("name", NAMES)
def test_a_read_only_folder_is_an_output_error(tmp_path, name):
    book = scanned_book(tmp_path, ["a"])
    export(book, tmp_path, name).parent.chmod(0o555)
    with pytest.raises(OutputError, match="Permission denied"), without_root():
        export(book, tmp_path, name)


def test_a_file_in_place_of_the_folder_is_an_output_error(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(OutputError, match="cannot write"):
        export(story(tmp_path), tmp_path, "json")


def test_formats_are_read_as_typed_and_an_unknown_one_is_named():
    assert parse_formats("PDF, json pdf") == ["json", "pdf"]
    with pytest.raises(UsageError, match="'epub' is not a format"):
        parse_formats("json,epub")
