import io
import os
import struct
import zipfile
import zlib

import pymupdf
import pytest
from PIL import Image, TiffImagePlugin

from tests.pages.builders import TEXT, prose_image, prose_page, read, texts
from tocstream.pages import limits
from tocstream.pages.files import PageFile
from tocstream.pages.images import open_master
from tocstream.pages.inputs import count_pages, find_books
from tocstream.pages.order import natural_key
from tocstream.pages.read import read_page
from tocstream.schemas.errors import InputError
from tocstream.schemas.settings import Settings


def encoded(image_format, frames=1):
    stream = io.BytesIO()
    more = {"save_all": True, "append_images": [prose_image()] * (frames - 1)} if frames > 1 else {}
    prose_image().save(stream, image_format, **more)
    return stream.getvalue()


def pdf(pages=1, **options):
    document = prose_page().parent
    for _ in range(pages - 1):
        document.fullcopy_page(0)
    return document.tobytes(**options)


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return [folder / name for name in files]


def found(*paths):
    return [
        str(book) if isinstance(book, InputError) else (book.book_id, list(book.pages))
        for book in find_books(paths)
    ]


PNG = encoded("PNG")


def test_page_ids_sort_as_people_count():
    ids = ["1.tif", "2.TIF", "2_1L.tif", "2_2R.tif", "2a.tif", "10.tif", "x.tif#2", "x.tif#10"]
    assert sorted(set(ids), key=natural_key) == ids


def test_a_folder_of_images_is_one_book_without_its_litter(tmp_path):
    litter = dict.fromkeys(["Thumbs.db", "._2.png", "2.xml", "DONE", ".cache/1.png"], b"x")
    write(tmp_path / "mill", {"10.PNG": PNG, "2.png": PNG, "3.tif": encoded("TIFF", 2), **litter})
    assert found(tmp_path / "mill") == [("mill", ["2.png", "3.tif#1", "3.tif#2", "10.PNG"])]


def test_a_folder_of_books_gives_each_and_a_bad_one_stops_no_other(tmp_path):
    files = {"a.pdf": pdf(2), "b.pdf": b"", "c/1.png": PNG, "d.zip": zipped({"d/1.png": PNG})}
    write(tmp_path, files | {"e.tif": encoded("TIFF", 2)})
    (tmp_path / "c" / "loop").symlink_to(tmp_path)
    assert found(tmp_path) == [
        ("e", ["1", "2"]),
        ("a", ["1", "2"]),
        f"{tmp_path / 'b.pdf'}: the file is empty",
        ("c", ["1.png"]),
        ("d", ["d/1.png"]),
    ]


def test_images_given_together_are_one_book(tmp_path):
    paths = write(tmp_path / "mill", {"p10.png": PNG, "p9.png": PNG})
    assert found(*paths) == [("mill", ["p9.png", "p10.png"])]
    assert found(paths[0]) == [("p10", ["p10.png"])]


def test_a_page_in_a_zip_is_read_and_a_bad_one_fails_alone(tmp_path):
    members = {"1.png": b"junk", "2.png": PNG, "__MACOSX/2.png": b"x"}
    (book,) = find_books(write(tmp_path, {"mill.zip": zipped(members)}))
    bad, good = book.pages.values()
    with pytest.raises(InputError, match="not a PDF or a page image"):
        read_page(bad, "eng", Settings())
    assert texts(read_page(good, "eng", Settings())) == TEXT


def test_the_thumbnail_in_a_tiff_is_no_page(tmp_path):
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "page.tif", new=True) as tiff:
        for size, kind in [(8, 1), (64, 0)]:
            Image.new("L", (size, size)).save(tiff, "TIFF", tiffinfo={254: kind})
            tiff.newFrame()
    assert count_pages(PageFile(tmp_path / "page.tif")) == 1
    assert open_master(PageFile(tmp_path / "page.tif")).size == (64, 64)


def test_a_name_that_is_not_unicode_gives_a_valid_id(tmp_path):
    write(tmp_path, {os.fsdecode(b"caf\xe9.pdf"): pdf()})
    (book,) = find_books([tmp_path])
    assert book.book_id == "caf\\xe9"
    assert texts(read(book.path)) == TEXT


def test_a_file_that_is_replaced_is_read_afresh(tmp_path):
    (path,) = write(tmp_path, {"book.pdf": pdf(1)})
    assert count_pages(PageFile(path)) == 1
    path.write_bytes(pdf(3))
    assert count_pages(PageFile(path)) == 3


def huge_png():
    header = b"IHDR" + struct.pack(">IIBBBBB", 60_000, 60_000, 8, 0, 0, 0, 0)
    return PNG[:12] + header + struct.pack(">I", zlib.crc32(header)) + PNG[33:]


BAD_FILES = {
    "empty.png": (b"", "the file is empty"),
    "letter.pdf": (b"Dear Sir", "not a PDF or a page image"),
    "cut.pdf": (pdf(9)[:-2000], "truncated"),
    "cut.png": (PNG[:-2000], "truncated"),
    "cut.jpg": (encoded("JPEG")[:-2000], "truncated"),
    "cut.tif": (encoded("TIFF", 3)[:-900_000], "truncated"),
    "cut.zip": (zipped({"1.png": PNG})[:-100], "truncated"),
    "locked.pdf": (pdf(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="x"), "password"),
    "notes.zip": (zipped({"notes.txt": b"x"}), "holds no PDF and no page image"),
    "huge.png": (huge_png(), "more than 178,000,000 pixels"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(tmp_path, name, capfd):
    data, cause = BAD_FILES[name]
    (message,) = found(*write(tmp_path, {name: data}))
    assert message.startswith(f"{tmp_path / name}: ")
    assert cause in message
    assert capfd.readouterr() == ("", "")


def test_a_missing_path_an_empty_folder_and_a_pipe_are_errors(tmp_path):
    assert "holds no PDF" in found(tmp_path)[0]
    assert "no such file" in found(tmp_path / "gone.pdf")[0]
    os.mkfifo(tmp_path / "pipe.pdf")
    assert "not a regular file" in found(tmp_path / "pipe.pdf")[0]


@pytest.mark.parametrize(
    ("limit", "name", "data"),
    [
        ("MAX_PAGES", "a.pdf", pdf(3)),
        ("MAX_PAGES", "a.tif", encoded("TIFF", 3)),
        ("MAX_PAGES", "a.zip", zipped({f"{n}.png": PNG for n in range(3)})),
        ("MAX_FILE_BYTES", "a.png", PNG),
        ("MAX_MEMBER_BYTES", "a.zip", zipped({"1.png": PNG})),
        ("MAX_ZIP_BYTES", "a.zip", zipped({"1.png": PNG})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, limit, name, data):
    monkeypatch.setattr(limits, limit, 2)
    assert "the limit is 2" in found(*write(tmp_path, {name: data}))[0]


def test_a_pdf_that_holds_a_huge_image_is_refused_before_it_is_drawn(tmp_path):
    page = pymupdf.open().new_page()
    image = page.insert_image(page.rect, stream=PNG, keep_proportion=False)
    for side in ("Width", "Height"):
        page.parent.xref_set_key(image, side, "20000")
    page.parent.save(tmp_path / "book.pdf")
    with pytest.raises(InputError, match="400,000,000 pixels"):
        read(tmp_path / "book.pdf")


def test_reading_leaves_the_host_programs_pixel_limit_alone(tmp_path):
    (tmp_path / "page.png").write_bytes(PNG)
    read(tmp_path / "page.png", ocr=False)
    assert Image.MAX_IMAGE_PIXELS is not None


def test_each_page_of_a_multi_page_tiff_is_its_own_image_in_any_order(tmp_path):
    first, *rest = (Image.new("L", (40 + shade, 30), shade) for shade in range(4))
    first.save(tmp_path / "book.tif", save_all=True, append_images=rest, compression="tiff_lzw")
    order = [3, 0, 2, 2, 1]
    images = [open_master(PageFile(tmp_path / "book.tif", index)) for index in order]
    assert [(image.width - 40, image.getpixel((0, 0))) for image in images] == [
        (n, n) for n in order
    ]


def test_a_zip_with_images_and_a_pdf_gives_whichever_is_the_book(tmp_path):
    masters = zipped({"1.png": PNG, "2.png": PNG, "all.pdf": pdf(2)})
    cover = zipped({"cover.png": PNG, "all.pdf": pdf(3)})
    assert found(*write(tmp_path, {"a.zip": masters, "b.zip": cover})) == [
        ("a", ["1.png", "2.png"]),
        ("b", ["all.pdf#1", "all.pdf#2", "all.pdf#3"]),
    ]
