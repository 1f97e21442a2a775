from collections import Counter
from dataclasses import replace

import numpy as np
import pymupdf
import pytest

from tests.toc.books import BOLD, ITALIC, LEFT, TITLES, Book, expected, nested, placed, width
from tocstream.models.headings.forest import LEAF, Forest
from tocstream.pages.text_layer import read_text_layer
from tocstream.pipeline.analysis import Models, analyse_book, load_models
from tocstream.toc.body import survey
from tocstream.toc.pruning import without_strays
from tocstream.toc.rows import Style
from tocstream.toc.sections import heading_section
from tocstream.toc.sizes import snap_sizes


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


def test_a_chapter_word_and_its_number_on_two_rows_join_the_title():
    book = Book()
    for n, (word, title) in enumerate(zip(["ONE", "TWO", "THREE"], TITLES, strict=False), 1):
        book.new_page(n).heading("CHAPTER", 10).heading(word, 14).heading(title, 18).prose(20)
    assert placed(book.analyse())[1:] == [
        ("CHAPTER TWO Winter Work", 2),
        ("CHAPTER THREE Salt and Rope", 3),
    ]


def test_notes_and_the_terms_of_a_glossary_are_no_entries():
    book = Book()
    for n, title in enumerate(TITLES[:3], 1):
        book.new_page(n).heading(title).prose().heading("Caution", 12).prose()
    book.new_page(4).heading("Glossary")
    for term in ("Ballast", "Bowline", "Keel", "Thwart"):
        book.heading(term, 12).prose(3)
    assert [title for title, _ in placed(book.analyse())] == [*TITLES[:3], "Glossary"]


def test_headings_in_the_margin_are_found():
    book = Book()
    heads = ["Oars", "Mast and sails", "Ropes", "Ballast", "Charts", "Lamps"]
    for n, title in enumerate(TITLES[:2]):
        book.new_page(n + 1).heading(title)
        for head in heads[3 * n : 3 * n + 3]:
            book.y += 12
            book.put(head, LEFT - 4 - width(head, BOLD, 9), book.y + 12.5, 9, BOLD)
            book.prose(6)
    assert [title for level, title in nested(book.analyse()) if level == 2] == heads


def test_the_body_type_is_that_of_the_prose_though_tables_hold_more_text():
    book = Book().chapters(TITLES[:1])
    for n in range(3, 6):
        book.new_page(n)
        for row in range(50):
            book.row(f"Barrels of herring, lot {row}", size=7)
            book.put("Landed at the north quay", 250, book.y, 7)
    assert survey(book.pages()).style.size == 10


def test_noisy_sizes_snap_to_one_for_each_kind_of_type():
    plain = {9.7: 300, 9.9: 900, 10.0: 2000, 10.2: 700, 10.4: 90}
    bold = {10.1: 20, 10.9: 30, 11.0: 40, 11.2: 25, 15.8: 20, 16.3: 22}
    measured = Counter(
        {
            Style(size, sizes is bold, False, "", 0): count
            for sizes in (plain, bold)
            for size, count in sizes.items()
        }
    )
    snapped = [style.size for style in snap_sizes([measured]).values()]
    assert snapped == [10.0] * 6 + [11.0] * 3 + [16.3] * 2


@pytest.mark.parametrize(
    ("confidence", "reasons"), [(0.6, ["6 of the 6 entries rest on their type alone"]), (0.9, [])]
)
def test_a_book_whose_entries_rest_on_doubtful_type_alone_needs_review(confidence, reasons):
    book = Book()
    for n, title in enumerate(TITLES, 1):
        book.new_page(n).prose(6).heading(title, 10, ITALIC).prose(20)
    shipped = load_models(None)
    one_leaf = Forest(*map(np.array, ([0], [LEAF], [confidence], [0])))
    models = Models(shipped.tree, replace(shipped.headings, keeps=one_leaf))
    assert analyse_book(book.pages(), models, {}).review_reasons == reasons


def test_headings_at_the_top_of_successive_pages_differ_by_their_numbers_alone():
    titles = [f"4.1.{n} Release 2.{n}" for n in range(1, 7)]
    book = Book()
    for n, title in enumerate(titles, 1):
        book.new_page(n).y = 40
        book.heading(title, 12).prose(30)
    assert [entry.title for entry in book.analyse().entries] == titles


def test_a_running_head_that_never_repeats_is_known_by_a_place_that_wavers():
    book = Book()
    for n, title in enumerate(TITLES * 2):
        book.new_page(n + 1).y = 50
        if n < 4:
            book.put("Letters from the coast", LEFT, 44.4 + 0.2 * (n % 2))
        book.put(f"{title} {'x' * n}", 300, 44.4 + 0.2 * (n % 2))
        book.prose(30)
    furniture = survey(book.pages()).furniture
    assert all(any(row.left > 290 for row in rows) for rows in furniture)


@pytest.mark.parametrize(("probability", "kept"), [(0.4, ["12"]), (0.9, ["0.5", "1 2 3", "12"])])
def test_the_labels_of_an_axis_are_no_headings_unless_the_forest_is_sure(probability, kept):
    book = Book().new_page().prose(6)
    for text in "0.5", "1 2 3", "12":
        book.heading(text).prose(6)
    body = survey(book.pages())
    sections = [heading_section(heading) for heading in body.headings[0] if heading.stands_out]
    sections = [replace(section, probability=probability) for section in sections]
    assert [section.title for section in without_strays(sections, body)] == kept


def test_on_a_scan_chapter_numbers_two_pages_apart_are_no_running_heads():
    book = Book()
    for n, title in enumerate(TITLES, 1):
        book.new_page(2 * n - 1).y = 60
        book.heading(f"Chapter {n}", 20).heading(title, 24).prose(20).new_page(2 * n).prose(30)
    entries = analyse_book(book.scans(), load_models(None), {}).entries
    assert [entry.number for entry in entries] == list("123456")
