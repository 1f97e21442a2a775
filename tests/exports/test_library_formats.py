import json

import pymupdf
import pytest
from iiif_prezi3 import Manifest
from lxml import etree

from tests.exports.books import export, make_book, ocr_layout, pdf_book, scanned_book, story
from tocstream.exports.formats import ExportOptions
from tocstream.exports.write import export_book
from tocstream.pages.files import PageFile
from tocstream.schemas.errors import UsageError

XLINK = "{http://www.w3.org/1999/xlink}"


def find(path, tag):
    return etree.parse(path).findall(f".//{{*}}{tag}")


def box_of(element):
    left, top, width, height = (float(element.get(k)) for k in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
    return left, top, left + width, top + height


def test_mets_links_each_entry_to_its_pages(tmp_path):
    path = export(story(tmp_path), tmp_path, "mets")
    divs = {div.get("ID"): div for div in find(path, "div")}
    pages = {}
    for link in find(path, "smLink")[1:]:
        entry, page = divs[link.get(f"{XLINK}from")], divs[link.get(f"{XLINK}to")]
        key = entry.getparent().get("LABEL"), entry.get("LABEL")
        pages.setdefault(key, []).append((page.get("ORDER"), page.get("ORDERLABEL")))
    assert pages == {
        ("story", "1 Paper"): [("2", "1"), ("3", "2")],
        ("1 Paper", "1.1 Rags"): [("2", "1"), ("3", "2")],
        ("1 Paper", "1.2 Vats"): [("3", "2")],
        ("story", "2 Ink"): [("4", "3"), ("5", "4")],
    }
    assert find(path, "FLocat")[1].get(f"{XLINK}href") == "story.pdf#page=2"


def test_mets_names_the_masters_and_only_alto_files_that_exist(tmp_path):
    book = scanned_book(tmp_path, ["a", "b"], ids=["scan 1.jpg", "batch.tif#2"])
    masters = ["scan%201.jpg", "batch.tif#page=2"]
    alone = export(book, tmp_path, "mets")
    assert [file.get(f"{XLINK}href") for file in find(alone, "FLocat")] == masters
    _, both = export_book(book, tmp_path, ["mets", "alto"])
    hrefs = [file.get(f"{XLINK}href") for file in find(both, "FLocat")]
    assert hrefs == [*masters, "alto/0001.xml", "alto/0002.xml"]


def test_alto_gives_words_in_the_pixels_of_a_turned_master(tmp_path):
    book = scanned_book(tmp_path, [ocr_layout("word two", degrees=90), None], labels=["xi", None])
    folder = export(book, tmp_path, "alto")
    first, _ = find(folder / "0001.xml", "String")
    assert (first.get("CONTENT"), first.get("WC")) == ("word", "0.87")
    assert box_of(first) == (1200 - 164, 80, 1200 - 144, 120)
    (page,) = find(folder / "0001.xml", "Page")
    assert [page.get(k) for k in ("WIDTH", "HEIGHT", "PRINTED_IMG_NR")] == ["1200", "800", "xi"]
    assert find(folder / "0001.xml", "fileName")[0].text == "scan 1.jpg"
    assert find(folder / "0002.xml", "Page")[0].get("QUALITY") == "Damaged"


@pytest.mark.parametrize("rotation", [0, 90])
def test_alto_gives_the_true_box_of_each_word_in_a_text_layer(tmp_path, rotation):
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_text((40, 80), "iiii WWWW")
        page.set_rotation(rotation)
        expected = page.search_for("WWWW")[0] * page.rotation_matrix
        document.save(tmp_path / "a.pdf")
    _, word = find(export(pdf_book(tmp_path / "a.pdf"), tmp_path, "alto") / "0001.xml", "String")
    assert box_of(word) == pytest.approx(tuple(expected), abs=0.2)


def test_alto_has_the_words_that_ocr_put_in_place_of_nonsense(tmp_path):
    book = story(tmp_path)
    heading = book.layout(4).lines[1].spans[0]
    heading.text, heading.confidence = "2 Black Ink", 0.9
    words = find(export(book, tmp_path, "alto") / "0004.xml", "String")[2:7]
    assert [word.get("CONTENT") for word in words] == ["HEAD", "2", "Black", "Ink", "Made"]
    assert box_of(words[3])[2] == pytest.approx(heading.box[2], abs=0.2)


def test_a_page_that_has_gone_leaves_no_alto_file(tmp_path):
    folder = export(scanned_book(tmp_path, ["a", "b"]), tmp_path, "alto")
    (folder / "notes.xml").touch()
    export(scanned_book(tmp_path, ["a"]), tmp_path, "alto")
    assert sorted(file.name for file in folder.iterdir()) == ["0001.xml", "notes.xml"]


def test_iiif_ranges_nest_and_hold_their_canvases(tmp_path):
    options = ExportOptions(base_url="https://example.org/books/")
    manifest = json.loads(export(story(tmp_path), tmp_path, "iiif", options).read_text())
    Manifest(**manifest)

    def shape(item):
        if item["type"] == "Canvas":
            return int(item["id"].removeprefix("https://example.org/books/story/canvas/"))
        return {item["label"]["none"][0]: [shape(inner) for inner in item["items"]]}

    assert [shape(item) for item in manifest["structures"]] == [
        {"1 Paper": [2, {"1.1 Rags": [2, 3]}, {"1.2 Vats": [3]}]},
        {"2 Ink": [4, 5]},
    ]


@pytest.mark.parametrize(
    ("service", "address"),
    [
        (None, "http://localhost:8000/a%20b/scan%201.jpg"),
        (
            "https://example.org/iiif/{book}%2F{file};{frame}",
            "https://example.org/iiif/a%20b%2Fscan%201.jpg;1/full/max/0/default.jpg",
        ),
    ],
)
def test_iiif_paints_the_master_on_its_canvas(tmp_path, service, address):
    book = scanned_book(tmp_path, ["a", None], book_id="a b")
    path = export(book, tmp_path, "iiif", ExportOptions(image_service=service))
    canvas, _ = Manifest(**json.loads(path.read_text())).items
    assert (canvas.width, canvas.height) == (800, 1200)
    assert str(canvas.items[0].items[0].body.id) == address


def test_a_file_in_the_store_is_named_after_its_book(tmp_path):
    book = story(tmp_path)
    key = book.master(1).path.rename(tmp_path / "3fa9")
    stored = make_book([None], [PageFile(key)], book_id="north/reid")
    (file,) = find(export(stored, tmp_path, "mets"), "file")
    assert (file.get("MIMETYPE"), file[0].get(f"{XLINK}href")) == (
        "application/pdf",
        "reid.pdf#page=1",
    )


def test_images_that_were_fed_by_number_are_not_taken_for_one_file(tmp_path):
    path = export(scanned_book(tmp_path, ["a", "b"], ids=["1", "2"]), tmp_path, "mets")
    assert [file.get(f"{XLINK}href") for file in find(path, "FLocat")] == ["1", "2"]


@pytest.mark.parametrize("url", ["example.org", "file:///books", "https://", "http://[", ""])
def test_a_base_url_that_is_no_web_address_is_refused(url):
    with pytest.raises(UsageError, match="not an address"):
        ExportOptions(base_url=url)
