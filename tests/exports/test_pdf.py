import json
import zipfile

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageCms

import tocstream
from tests.exports.books import (
    HEIGHT,
    WIDTH,
    export,
    make_book,
    ocr_layout,
    outline,
    pdf_book,
    pdftotext,
    picture,
    run,
    scanned_book,
    story,
    write_pdf,
)
from tocstream.exports.pdf import album
from tocstream.pages.files import PageFile
from tocstream.pages.images import open_master
from tocstream.schemas.errors import InputError

PROSE = "\n".join(f"line {n} of a page that is long enough to show any skew" for n in range(6))


def render(path, index=0):
    with pymupdf.open(path) as document:
        pixmap = document[index].get_pixmap(colorspace=pymupdf.csGRAY)
    return np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, -1).astype(int)


def shows(path, image):
    drawn = render(path)
    expected = np.asarray(image.convert("L").resize((WIDTH, HEIGHT)))
    return drawn.shape == expected.shape and ((drawn < 128) == (expected < 128)).mean() > 0.99


def scanned_pdf(path, *, rotation=0, stamp=None, hidden=None):
    picture().save(path.with_suffix(".jpg"))
    with pymupdf.open() as document:
        width, height = (HEIGHT, WIDTH) if rotation % 180 else (WIDTH, HEIGHT)
        page = document.new_page(width=width + 50, height=height + 70)
        page.insert_image(page.rect, filename=path.with_suffix(".jpg"))
        if stamp:
            page.insert_text((60, 100), stamp, fontsize=10)
        if hidden:
            page.insert_text((60, 100), hidden, render_mode=3)
        page.set_cropbox((20, 20, 20 + width, 20 + height))
        page.set_rotation(rotation)
        document.save(path)
    return path


def ocr_book(path, text, entries=()):
    return make_book([ocr_layout(text, scale=1)], [PageFile(path)], entries)


def test_a_pdf_keeps_its_bytes_and_gains_bookmarks_that_land_on_the_headings(tmp_path):
    book = story(tmp_path)
    path = export(book, tmp_path, "pdf")
    run("qpdf", "--check", path)
    assert path.read_bytes().startswith(book.master(1).path.read_bytes())
    assert outline(path) == [(e.level, e.title, e.page) for e in book.record.entries]
    with pymupdf.open(path) as document:
        assert [page.get_label() for page in document] == ["i", "1", "2", "3", "4"]
        assert document.get_toc(simple=False)[1][3]["to"].y == pytest.approx(283, abs=3)


def test_our_own_output_comes_back_byte_for_byte(tmp_path):
    book = story(tmp_path)
    first = export(book, tmp_path, "pdf")
    entries = [(e.level, e.title, e.page) for e in book.record.entries]
    again = pdf_book(first, entries, labels=[page.label for page in book.record.pages])
    assert export(again, tmp_path, "pdf").read_bytes() == first.read_bytes()


def test_searchable_scan_comes_back_byte_for_byte(tmp_path, sample_scans):
    first = export(tocstream.open_book(sample_scans), tmp_path, "pdf")
    again = export(tocstream.open_book(first, book_id="again"), tmp_path, "pdf")
    assert again != first
    assert again.read_bytes() == first.read_bytes()


def test_labels_of_every_kind_read_back(tmp_path):
    labels = [None, "ii", "iii", "IX", "1", "2", "7", "3-12", "3-13", "007", "A (b)", "൧", None]
    book = pdf_book(write_pdf(tmp_path / "a.pdf", [[]] * len(labels)), labels=labels)
    with pymupdf.open(export(book, tmp_path, "pdf")) as document:
        read = [page.get_label() for page in document]
    assert read == [label or "" for label in labels]


def test_an_unplaced_entry_is_a_bookmark_only_if_it_leads_to_a_page(tmp_path):
    entries = [(1, "Part", None), (3, "Chapter", 1), (1, "Lost", None)]
    book = pdf_book(write_pdf(tmp_path / "a.pdf", [[]]), entries)
    assert outline(export(book, tmp_path, "pdf")) == [(1, "Part", -1), (2, "Chapter", 1)]


@pytest.mark.parametrize("damage", ["table", "offset", "locked"])
def test_a_damaged_or_restricted_pdf_still_gets_its_bookmarks(tmp_path, damage):
    path = write_pdf(tmp_path / "a.pdf", [[(40, 80, "One")], [(40, 80, "Two")]])
    data = path.read_bytes()
    if damage == "locked":
        with pymupdf.open(stream=data) as document:
            document.save(path, encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="owner")
    elif damage == "table":
        path.write_bytes(data.replace(b"\nxref\n", b"\nxraf\n"))
    else:  # found out only when the second page is touched
        with pymupdf.open(stream=data) as document:
            offset = data.index(b"\n%d 0 obj" % document.page_xref(1)) + 1
        path.write_bytes(data.replace(b"%010d" % offset, b"%010d" % (offset + 9)))
    result = export(pdf_book(path, [(1, "Two", 2)]), tmp_path, "pdf")
    outlines = json.loads(run("qpdf", "--json", "--json-key=outlines", result))["outlines"]
    assert [(item["title"], item["destpageposfrom1"]) for item in outlines] == [("Two", 2)]


def test_a_pdf_inside_a_zip_is_amended(tmp_path):
    book = story(tmp_path)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(book.master(1).path, "inner.pdf")
    masters = [PageFile(tmp_path / "a.zip", index, "inner.pdf") for index in range(5)]
    zipped = make_book([book.layout(n + 1) for n in range(5)], masters, [(1, "2 Ink", 4)])
    assert outline(export(zipped, tmp_path, "pdf")) == [(1, "2 Ink", 4)]


@pytest.mark.parametrize(
    "text",
    [
        "ആദിയിൽ ദൈവം ആകാശവും ഭൂമിയും സൃഷ്ടിച്ചു.\nഅവന്\u200d കൊണ്ടുപോയി എന്നു്",
        "अथातो ब्रह्मजिज्ञासा ॥ १ ॥\nजन्माद्यस्य यतः शास्त्रयोनित्वात्",
        "בראשית ברא אלהים\nאת השמים ואת הארץ",
        "בְּרֵאשִׁית בָּרָא",
        "مرحبا بالعالم الكبير\nهذا كتاب جديد",
        "Weiſe 𝔄 (café) <&> \\ 目次",
    ],
)
def test_any_script_is_searchable(tmp_path, text):
    path = export(scanned_book(tmp_path, [text]), tmp_path, "pdf")
    run("qpdf", "--check", path)
    assert pdftotext(path) == [text.split("\n")]
    with pymupdf.open(path) as document:
        assert sorted(document[0].get_text().split()) == sorted(text.split())
    assert shows(path, picture())


@pytest.mark.parametrize("degrees", [0.7, -4, 91, 180, 268])
def test_a_turned_scan_is_upright_and_its_lines_whole(tmp_path, degrees):
    turns = round(degrees / 90)
    picture().rotate(-90 * turns, expand=True).save(tmp_path / "a.png")
    book = make_book([ocr_layout(PROSE, degrees=degrees)], [PageFile(tmp_path / "a.png")])
    path = export(book, tmp_path, "pdf")
    assert pdftotext(path) == [PROSE.split("\n")]
    assert shows(path, picture())


@pytest.mark.parametrize(
    ("mode", "format_", "options", "filter_"),
    [
        ("RGB", "JPEG", {}, "DCTDecode"),
        ("L", "JPEG", {"progressive": True}, "DCTDecode"),
        ("CMYK", "JPEG", {}, "DCTDecode"),
        ("RGB", "JPEG2000", {}, "JPXDecode"),
        ("L", "JPEG2000", {"no_jp2": True}, "JPXDecode"),
        ("1", "TIFF", {"compression": "group4", "strip_size": 10**9}, "CCITTFaxDecode"),
        ("1", "TIFF", {"compression": "group4", "strip_size": 10**9, "tiffinfo": {262: 0}}, "CCI"),
        ("P", "PNG", {}, "FlateDecode"),
    ],
)
def test_coded_images_are_passed_through(tmp_path, mode, format_, options, filter_):
    master = tmp_path / "key"
    picture().convert(mode).save(master, format_, **options)
    path = export(make_book([ocr_layout("a")], [PageFile(master)]), tmp_path, "pdf")
    with pymupdf.open(path) as document:
        (image,) = document[0].get_images()
        assert image[8].startswith(filter_)
        assert document.xref_stream_raw(image[0]) in master.read_bytes()
    assert shows(path, picture())


@pytest.mark.parametrize(
    ("mode", "format_", "options"),
    [
        ("1", "TIFF", {"compression": "group4", "strip_size": 999}),
        ("1", "PNG", {}),
        ("RGB", "TIFF", {"compression": "tiff_lzw"}),
        ("RGB", "TIFF", {"compression": "jpeg"}),
        ("RGBA", "PNG", {}),
        ("RGB", "WEBP", {}),
        ("L", "BMP", {}),
    ],
)
def test_other_images_keep_every_pixel(tmp_path, mode, format_, options):
    master = PageFile(tmp_path / "key")
    picture().convert(mode).save(master.path, format_, **options)
    path = export(make_book([ocr_layout("a")], [master]), tmp_path, "pdf")
    run("pdfimages", "-png", path, tmp_path / "got")
    with Image.open(tmp_path / "got-000.png") as embedded:
        assert embedded.convert("RGB").tobytes() == open_master(master).convert("RGB").tobytes()


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_photograph_is_turned_as_its_exif_says(tmp_path, orientation):
    master, exif = PageFile(tmp_path / "a.jpg"), Image.Exif()
    exif[0x0112] = orientation
    image = picture().rotate(90, expand=True) if orientation > 4 else picture()
    image.save(master.path, exif=exif)
    path = export(make_book([ocr_layout("a")], [master]), tmp_path, "pdf")
    assert shows(path, open_master(master))


def test_each_frame_of_a_tiff_is_its_own_page(tmp_path):
    frames = [picture().convert("1"), picture().rotate(180).convert("1")]
    options = {"compression": "group4", "strip_size": 10**9}
    frames[0].save(tmp_path / "a.tif", append_images=frames[1:], **options)
    path = export(make_book([ocr_layout("a")], [PageFile(tmp_path / "a.tif", 1)]), tmp_path, "pdf")
    assert shows(path, picture().rotate(180))


def test_a_colour_profile_is_kept(tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    picture().save(tmp_path / "a.jpg", icc_profile=profile)
    path = export(make_book([ocr_layout("a")], [PageFile(tmp_path / "a.jpg")]), tmp_path, "pdf")
    assert " icc " in run("pdfimages", "-list", path)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_scanned_pdf_gains_one_layer_in_the_right_place(tmp_path, rotation):
    source = scanned_pdf(tmp_path / "a.pdf", rotation=rotation)
    first = export(ocr_book(source, PROSE), tmp_path, "pdf")
    assert pdftotext(first) == [PROSE.split("\n")]
    assert (render(first) == render(source)).all()
    with pymupdf.open(first) as document:
        box = pymupdf.Rect(document[0].get_text("words")[0][:4]) * document[0].rotation_matrix
    assert tuple(box) == pytest.approx((40, 72, 60, 82), abs=1)
    second = export(ocr_book(first, PROSE), tmp_path / "again", "pdf")
    assert second.read_bytes() == first.read_bytes()


def test_another_programs_layer_is_not_doubled(tmp_path):
    source = scanned_pdf(tmp_path / "a.pdf", hidden="s0me 0ther 0CR")
    assert pdftotext(export(ocr_book(source, "some other OCR"), tmp_path, "pdf")) == [
        ["s0me 0ther 0CR"]
    ]


def test_a_stamp_is_neither_doubled_nor_taken_for_a_layer(tmp_path):
    source = scanned_pdf(tmp_path / "a.pdf", stamp="Digitised")
    path = export(ocr_book(source, f"Digitised\n{PROSE}"), tmp_path, "pdf")
    assert pdftotext(path) == [["Digitised", *PROSE.split("\n")]]


def test_mixed_and_failed_pages_keep_their_places(tmp_path):
    digital, scanned = story(tmp_path), scanned_book(tmp_path, ["first", "last"])
    (tmp_path / "bad").write_bytes(b"not an image")
    pages = [(scanned, 1), (digital, 4), (digital, 5), (digital, 1), (scanned, 2)]
    layouts, masters = [b.layout(n) for b, n in pages], [b.master(n) for b, n in pages]
    layouts[3:3], masters[3:3] = [None], [PageFile(tmp_path / "bad")]
    path = export(make_book(layouts, masters, [(1, "last", 6)]), tmp_path, "pdf")
    run("qpdf", "--check", path)
    last_lines = [["first"], ["Made of soot."], ["Ground in oil."], [], ["A Title Page"], ["last"]]
    assert [page[-1:] for page in pdftotext(path)] == last_lines
    assert outline(path) == [(1, "last", 6)]


def test_more_images_than_a_pdf_can_address_are_refused(tmp_path, monkeypatch):
    book = scanned_book(tmp_path, ["one", "two"])
    monkeypatch.setattr(album, "MAX_IMAGE_BYTES", book.master(1).path.stat().st_size + 1000)
    with pytest.raises(InputError, match="too large"):
        export(book, tmp_path, "pdf")
    assert list((tmp_path / "out/book").iterdir()) == []


def test_a_truncated_image_is_a_blank_page_in_a_sound_pdf(tmp_path):
    book = scanned_book(tmp_path, ["one", None])
    book.master(2).path.write_bytes(book.master(1).path.read_bytes()[:3000])
    path = export(book, tmp_path, "pdf")
    run("qpdf", "--check", path)
    assert render(path, 1).min() == 255


def test_the_hidden_text_reads_back_with_its_size_and_weight(tmp_path):
    layout = ocr_layout("Bold heading\niii WWWWW")
    layout.lines[1].spans[1].box = (58, 86, 110, 96)
    for span in layout.lines[0].spans:
        span.bold = True
    again = pdf_book(export(scanned_book(tmp_path, [layout]), tmp_path, "pdf")).layout(1)
    spans = [(s.text, s.size, s.bold) for line in again.lines for s in line.spans]
    assert spans == [("Bold heading", 10, True), ("iii WWWWW", 10, False)]
    assert again.lines[1].box[2] == pytest.approx(110, abs=0.3)


def test_a_master_that_has_gone_is_an_error_and_not_a_blank_page(tmp_path):
    book = scanned_book(tmp_path, ["one", "two"])
    book.master(2).path.unlink()
    with pytest.raises(InputError, match="page 2"):
        export(book, tmp_path, "pdf")
