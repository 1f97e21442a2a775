import gc
import io
import subprocess
import sys

import pymupdf
import pytest

from tests.pages.builders import HEADING, PROSE, TEXT, prose_image, prose_page, read, texts
from tocstream.schemas.errors import SetupError

CHARACTER_MAP = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
1 begincodespacerange <00> <ff> endcodespacerange
1 beginbfrange <21> <7a> <{:04x}> endbfrange
endcmap CMapName currentdict /CMap defineresource pop end end"""
SHIFTED, PRIVATE_USE = 0x24, 0xE021


def add_scan(document):
    page, stream = document.new_page(width=260, height=300), io.BytesIO()
    prose_image().save(stream, "PNG")
    page.insert_image(page.rect, stream=stream.getvalue())
    return page


def saved(page, folder):
    page.parent.save(folder / "book.pdf")
    return folder / "book.pdf"


def scramble(page, font_name, start):
    document = page.parent
    font = next(font[0] for font in page.get_fonts() if font[4] == font_name)
    table = document.get_new_xref()
    document.update_object(table, "<<>>")
    document.update_stream(table, CHARACTER_MAP.format(start).encode())
    document.xref_set_key(font, "ToUnicode", f"{table} 0 R")


def test_a_mixed_pdf_gets_ocr_on_its_scanned_page_only_and_keeps_its_bookmark(tmp_path):
    page = add_scan(prose_page().parent)
    page.parent.set_toc([[1, "Sluices", 2]])
    first, second = (read(path, index) for path in [saved(page, tmp_path)] for index in (0, 1))
    assert (first.origin, second.origin) == ("text", "ocr")
    assert texts(first) == texts(second) == TEXT
    assert second.master_size == (260, 300)
    assert [bookmark.title for bookmark in second.bookmarks] == ["Sluices"]


def test_a_stamp_in_the_margin_does_not_keep_a_scan_from_being_read(tmp_path):
    page = add_scan(pymupdf.open())
    page.insert_text((30, 290), "Digitised by the county library", fontsize=8)
    assert texts(read(saved(page, tmp_path)))[:5] == TEXT


def test_hidden_ocr_is_used_as_it_is(tmp_path):
    page = add_scan(pymupdf.open())
    page.insert_text((30, 90), PROSE[0], render_mode=3)
    layout = read(saved(page, tmp_path))
    assert (layout.origin, texts(layout)) == ("text", PROSE[:1])


def test_letters_that_were_turned_into_curves_are_read(tmp_path):
    drawing = pymupdf.open(stream=prose_page().get_svg_image().encode(), filetype="svg")
    (tmp_path / "book.pdf").write_bytes(drawing.convert_to_pdf())
    layout = read(tmp_path / "book.pdf")
    assert (layout.origin, texts(layout)) == ("ocr", TEXT)


@pytest.mark.parametrize("start", [SHIFTED, PRIVATE_USE])
@pytest.mark.parametrize("font", ["tibo", "tiro"])
def test_a_font_whose_character_map_yields_nonsense_is_read_from_its_picture(tmp_path, font, start):
    page = prose_page()
    scramble(page, font, start)
    path = saved(page, tmp_path)
    assert texts(read(path, ocr=False)) != TEXT
    layout = read(path)
    assert texts(layout) == TEXT
    assert (layout.lines[0].spans[0].size, layout.lines[0].spans[0].bold) == (16, True)


def test_odd_but_true_text_is_kept_with_or_without_language_data(tmp_path):
    page = prose_page()
    page.insert_text((30, 200), "gzip qmv fgj && pkg wxyz bcd", fontname="cour")
    path = saved(page, tmp_path)
    assert texts(read(path)) == texts(read(path, tessdata=tmp_path)) == texts(read(path, ocr=False))


def test_a_page_of_nonsense_without_language_data_names_the_fix(tmp_path):
    page = prose_page()
    scramble(page, "tiro", SHIFTED)
    with pytest.raises(SetupError, match="tocstream languages add eng"):
        read(saved(page, tmp_path), tessdata=tmp_path)


def test_without_ocr_a_scan_is_an_empty_page(tmp_path):
    prose_image().save(tmp_path / "page.png")
    assert read(tmp_path / "page.png", ocr=False).lines == []
    assert read(saved(add_scan(pymupdf.open()), tmp_path), ocr=False).lines == []


def test_a_digital_page_is_read_without_loading_any_image_library(tmp_path):
    program = (
        "import sys, pathlib; from tocstream.pages.read import *;"
        "page = read_page(PageFile(pathlib.Path(sys.argv[1])), 'eng', Settings());"
        "print(page.lines[0].text, {'cv2', 'tesserocr', 'numpy'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", program, saved(prose_page(), tmp_path)]
    assert subprocess.check_output(command, text=True) == f"{HEADING} set()\n"


def test_label_ranges_that_start_on_the_same_page_lose_no_page(tmp_path):
    document = prose_page().parent
    document.new_page()
    ranges = "<</Nums[0<</P(Cover)>> 0<</S/r>> 1<</S/A/P(App-)/St 2>>]>>"
    document.xref_set_key(document.pdf_catalog(), "PageLabels", ranges)
    first, second = (read(saved(document[0], tmp_path), index) for index in (0, 1))
    assert texts(first) == TEXT
    assert (first.declared_label, second.declared_label) == ("i", "App-B")


def test_a_pdf_that_has_been_read_is_freed_without_waiting_for_the_collector(tmp_path):
    paths = [tmp_path / f"{n}.pdf" for n in range(20)]
    for path in paths:
        prose_page().parent.save(path)
    gc.disable()
    try:
        for path in paths:
            read(path, 0)
        names = {str(x.name) for x in gc.get_objects() if type(x) is pymupdf.Document}
    finally:
        gc.enable()
    assert str(paths[-1]) in names
    assert names.isdisjoint(map(str, paths[:10]))
