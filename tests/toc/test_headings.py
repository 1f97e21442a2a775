import pymupdf
import pytest

from tests.toc.books import BOLD, LEFT, TITLES, Book, expected, nested, placed
from tocstream.pages.text_layer import read_text_layer
from tocstream.pipeline.analysis import analyse_book, load_models


@pytest.mark.parametrize("pages", [[], [None, None]])
def test_a_book_with_nothing_read_has_no_entries(pages):
    analysis = analyse_book(pages, load_models(None), {})
    assert (analysis.entries, analysis.labels) == ([], [None] * len(pages))


def test_a_running_head_is_furniture_and_a_heading_high_on_the_page_is_not():
    book = Book()
    for n, title in enumerate(TITLES[:3]):
        book.new_page(4 * n + 1).y = 20
        book.heading(title).prose(30)
        for label in range(2, 5):
            book.new_page(4 * n + label, head=title).prose(30)
    analysis = book.analyse()
    assert placed(analysis) == [(title, 4 * n + 1) for n, title in enumerate(TITLES[:3])]
    assert [len(boxes) for boxes in analysis.furniture[:3]] == [1, 2, 2]


def test_a_chapter_number_and_its_title_in_two_sizes_are_one_entry():
    book = Book()
    for n, title in enumerate(TITLES[:4], 1):
        book.new_page(n).heading(f"Chapter {n}", 13).heading(title, 20).prose(20)
    entries = book.analyse().entries
    assert [(e.title, e.number) for e in entries][2] == ("Chapter 3 Salt and Rope", "3")
    assert len(entries) == 4


def test_a_section_directly_above_a_subsection_is_its_parent():
    book = Book()
    for n, title in enumerate(TITLES[:3], 1):
        book.new_page(n).row(f"{n} {title}", size=12, font=BOLD)
        book.row(f"{n}.1 First Steps", size=12, font=BOLD, before=2)
        book.prose(12).heading(f"{n}.2 Later Years", 12).prose(12)
    assert nested(book.analyse())[:4] == [
        (1, "1 The Harbour"), (2, "1.1 First Steps"), (2, "1.2 Later Years"), (1, "2 Winter Work"),
    ]  # fmt: skip


def test_a_numbered_subheading_in_the_body_face_is_found():
    book = Book()
    for n, title in enumerate(TITLES[:3], 1):
        book.new_page(n).heading(f"{n} {title}").prose()
        book.heading(f"{n}.1 Oars", 10, "tiro").prose().heading(f"{n}.2 Sails", 10, "tiro").prose()
    assert nested(book.analyse())[:3] == [(1, "1 The Harbour"), (2, "1.1 Oars"), (2, "1.2 Sails")]


def test_in_a_short_document_in_large_type_only_larger_type_is_a_heading():
    book = Book(size=18)
    for title in TITLES[:2]:
        book.new_page().heading(title, 28).prose(6).prose(6)
    assert placed(book.analyse()) == [(TITLES[0], 1), (TITLES[1], 2)]


def test_the_cover_and_drop_capitals_are_no_entries():
    book = Book().new_page().heading("Years at Sea", 30).heading("Anna Berg", 14)
    for n, title in enumerate(TITLES):
        book.new_page(n + 1).heading(title)
        book.put("T", LEFT - 24, book.y + 25, size=34)
        book.prose(20)
    assert placed(book.analyse()) == [(title, n + 2) for n, title in enumerate(TITLES)]


def test_letter_spaced_headings_and_rows_drawn_in_pieces_come_out_as_whole_words():
    book = Book().chapters(TITLES[:2]).new_page(5)
    x = LEFT
    for letter in "Salt and Rope":
        x = book.put(letter, x, 126, 16, BOLD) + 5
    book.y = 132
    book.prose(20).new_page(6)
    book.put("ssing", LEFT + pymupdf.get_text_length("A Long Cro", BOLD, 16), 126, 16, BOLD)
    book.put("A Long Cro", LEFT, 126, 16, BOLD)
    book.y = 132
    assert [entry.title for entry in book.prose(20).analyse().entries] == TITLES[:4]


def test_ligatures_come_apart():
    page = pymupdf.open().new_page()
    page.insert_font("F", fontbuffer=pymupdf.Font("tiro").buffer)
    page.insert_text((50, 50), "ﬁrst ﬂight", fontname="F")
    assert read_text_layer(page).lines[0].text == "first flight"


def test_a_page_whose_text_runs_sideways_is_turned_upright():
    page = pymupdf.open().new_page(width=300, height=500)
    page.insert_text((100, 400), "Sideways", rotate=90)
    layout = read_text_layer(page)
    assert (layout.width, layout.height, layout.lines[0].horizontal) == (500, 300, True)


def test_bookmarks_that_agree_with_the_pages_give_levels():
    book = Book().chapters()
    book.pdf.set_toc([[1 + n % 2, title, page] for n, (title, page) in enumerate(expected(1))])
    analysis = book.analyse()
    assert nested(analysis) == [(1 + n % 2, title) for n, title in enumerate(TITLES)]
    assert analysis.entries[0].evidence == ["heading", "bookmark"]


def test_bookmarks_that_disagree_with_the_pages_are_ignored():
    book = Book().chapters()
    book.pdf.set_toc([[1, f"scan_{n:04}.tif", n] for n in range(1, 13)])
    assert placed(book.analyse()) == expected(1)


def test_a_stray_heading_does_not_split_a_count_into_two_levels():
    book = Book()
    for n, title in enumerate(TITLES[:4], 1):
        book.new_page(n).heading(f"{n}. {title}", 12).prose(12)
        book.heading("Oars and Sails" if n == 2 else f"{n}.1 First Steps", 12).prose(12)
    top = [title for level, title in nested(book.analyse()) if level == 1]
    assert top == [f"{n}. {title}" for n, title in enumerate(TITLES[:4], 1)]


def test_authors_set_like_headings_before_the_abstract_are_no_entry():
    book = Book().new_page(1).heading("Anna Berg and Tom Lind", 13).prose(4)
    book.heading("Abstract", 13).prose(12)
    for n, title in enumerate(TITLES[:3], 2):
        book.new_page(n).heading(title, 13).prose(20)
    assert [title for title, _ in placed(book.analyse())] == ["Abstract", *TITLES[:3]]


def test_a_large_title_repeated_on_each_page_of_its_chapter_is_one_entry():
    book = Book()
    for n in range(9):
        book.new_page(n + 1).y = 30
        book.heading(TITLES[n // 3], 20).prose(25)
    assert placed(book.analyse()) == [(title, 3 * n + 1) for n, title in enumerate(TITLES[:3])]
