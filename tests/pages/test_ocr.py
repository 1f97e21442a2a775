import pymupdf
import pytest

from samples.scans import scan_page
from tests.pages.builders import PROSE, TEXT, prose_page, read_image, texts
from tocstream.pages.files import PageFile
from tocstream.pages.ocr import LEADER, is_list_page
from tocstream.pages.read import load_page
from tocstream.schemas.settings import Settings

ENTRIES = [("The River", 1), ("Wheels and Gears", 7), ("Winter Work", 11), ("Market Days", 148)]
MORE_ENTRIES = [("Signs of Rain", 150), ("Early Lessons", 163), ("Sacks and Scales", 209)]


def write_list(page, entries, left, right, leader):
    for row, (title, number) in enumerate(entries):
        y = 60 + 18 * row
        start = left + pymupdf.get_text_length(title + " ", "tiro", 11)
        count = int((right - 24 - start) / pymupdf.get_text_length(leader, "tiro", 11))
        page.insert_text((left, y), f"{title} {leader * count}", fontname="tiro")
        width = pymupdf.get_text_length(str(number), "tiro", 11)
        page.insert_text((right - width, y), str(number), fontname="tiro")


def is_list(path):
    return is_list_page(load_page(PageFile(path), "eng", Settings()))


@pytest.mark.parametrize("leader", [".", ". ", ".       ", "- ", " "])
def test_leaders_never_become_letters_and_each_number_stays_on_its_row(tmp_path, leader):
    page = pymupdf.open().new_page(width=300, height=320)
    write_list(page, ENTRIES, 30, 270, leader)
    between = f" {LEADER} " if leader.strip() else " "
    layout = read_image(scan_page(page), tmp_path)
    assert texts(layout) == [f"{title}{between}{number}" for title, number in ENTRIES]
    assert is_list(tmp_path / "page.png")


def test_a_list_in_two_columns_is_read_one_column_after_the_other(tmp_path):
    page = pymupdf.open().new_page(width=420, height=440)
    write_list(page, ENTRIES, 30, 200, ". ")
    write_list(page, MORE_ENTRIES, 220, 390, ". ")
    assert texts(read_image(scan_page(page), tmp_path)) == [
        f"{title} {LEADER} {number}" for title, number in ENTRIES + MORE_ENTRIES
    ]


def test_an_ellipsis_in_prose_makes_no_list(tmp_path):
    read_image(scan_page(prose_page([line.replace(" ", " . . . ", 1) for line in PROSE])), tmp_path)
    assert not is_list(tmp_path / "page.png")


@pytest.mark.parametrize("number", ["1", "7", "11", "iv"])
def test_a_lone_page_number_is_read(tmp_path, number):
    page = prose_page()
    page.insert_text((125, 275), number, fontname="tiro", fontsize=10)
    assert texts(read_image(scan_page(page), tmp_path)) == [*TEXT, number]


def test_weight_and_slant_are_measured_on_the_ink(tmp_path):
    page = prose_page()
    page.insert_text((30, 170), "Choosing the Timber", fontname="tibo")
    page.insert_text((30, 195), "Reading the current in spring", fontname="tiit")
    page.insert_text((30, 220), "Market days.", fontname="tibo")
    page.insert_text((96, 220), "The yard is full before the dawn", fontname="tiro")
    *whole, run_in = read_image(scan_page(page, 300), tmp_path).lines
    faces = [{(span.bold, span.italic) for span in line.spans} for line in whole]
    plain, bold, italic = {(False, False)}, {(True, False)}, {(False, True)}
    assert faces == [bold, *[plain] * 4, bold, italic]
    assert [span.text for span in run_in.spans if span.bold] == ["Market ", "days. "]


def test_last_words_that_stand_apart_in_justified_prose_are_no_numbers(tmp_path):
    page = pymupdf.open().new_page(width=260, height=300)
    rows = [(PROSE[0][:-5], "so"), *[(PROSE[2], "")] * 2] * 3
    for row, (text, last) in enumerate(rows):
        y = 50 + 16 * row
        width = pymupdf.get_text_length(last or text, "tiro", 11)
        page.insert_text((220 - width, y), last or text, fontname="tiro")
        page.insert_text((30, y), text * bool(last), fontname="tiro")
    layout = read_image(scan_page(page), tmp_path)
    assert not is_list(tmp_path / "page.png")
    assert " ".join(texts(layout)).split().count("so") == 3
