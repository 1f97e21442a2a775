import pymupdf
import pytest

from tests.toc.books import BOLD, ITALIC, LEFT, RIGHT, TITLES, Book, expected, nested, placed
from tocstream.models.page_kind import Node, PageTree
from tocstream.pipeline.analysis import Models, analyse_book, load_models


@pytest.mark.parametrize("leaders", [True, False])
def test_entries_are_paired_with_their_numbers_across_leaders_or_a_wide_blank(leaders):
    analysis = Book().contents(leaders=leaders).chapters().analyse()
    assert placed(analysis) == expected()
    assert analysis.toc_pages == [1]
    assert analysis.entries[0].evidence == ["contents", "heading", "page_number"]
    assert analysis.review_reasons == []
    assert analysis.verified == {n: n == 1 for n in range(1, 14)}


def test_two_columns_are_read_one_after_the_other():
    book = Book().new_page().heading("Contents")
    top = book.y
    for n, title in enumerate(TITLES):
        book.y = top if n == 3 else book.y
        book.entry(title, 2 * n + 1, *((LEFT, 210) if n < 3 else (250, RIGHT)))
    analysis = book.chapters().analyse()
    assert placed(analysis) == expected()
    assert all("contents" in entry.evidence for entry in analysis.entries)


def test_a_wrapped_title_and_an_author_line_belong_to_one_entry():
    book = Book().new_page().heading("Contents")
    book.row("The Harbour and the Building of", before=4)
    book.y -= 4
    book.entry("the Great Sea Wall", 1, x=LEFT + 10)
    book.row("Winter Work", before=4)
    book.entry("Anna Berg and Tom Ross", 3, x=LEFT + 10, font=ITALIC)
    book.entry("Salt and Rope", 5)
    book.row("by Ida Marsh", x=LEFT + 10)
    book.entry("A Long Crossing", 7)
    entries = book.chapters(TITLES[:4]).analyse().entries
    assert [(e.title, e.author, e.page) for e in entries] == [
        ("The Harbour and the Building of the Great Sea Wall", None, 2),
        ("Winter Work", "Anna Berg and Tom Ross", 4),
        ("Salt and Rope", "Ida Marsh", 6),
        ("A Long Crossing", None, 8),
    ]


def test_chapter_numerals_are_told_from_page_numbers():
    titles = [f"{n}. {t}" for n, t in zip(["I", "II", "III", "IV"], TITLES, strict=False)]
    entries = Book().contents(titles).chapters(titles).analyse().entries
    assert [(e.number, e.page_label) for e in entries] == [
        ("I", "1"), ("II", "3"), ("III", "5"), ("IV", "7"),
    ]  # fmt: skip


@pytest.mark.parametrize("numbers", [True, False])
def test_page_numbers_on_the_left_or_none_at_all(numbers):
    book = Book().new_page().heading("Contents")
    for n, title in enumerate(TITLES):
        book.row(title, x=LEFT + 24, before=4)
        if numbers:
            book.put(str(2 * n + 1), LEFT, book.y)
    analysis = book.chapters().analyse()
    assert (placed(analysis), analysis.toc_pages) == (expected(), [1])


def test_contents_at_the_back_are_found():
    analysis = Book().chapters().contents().analyse()
    assert (placed(analysis), analysis.toc_pages) == (expected(1), [13])


def test_contents_on_part_of_a_page_leave_the_rest_to_the_body():
    book = Book().contents().heading("Preface").prose(12)
    analysis = book.chapters().analyse()
    assert placed(analysis) == [("Preface", 1), *expected()]


def test_two_entries_that_spill_onto_the_next_page_are_found():
    book = Book().contents(TITLES[:4]).new_page()
    book.entry(TITLES[4], 9)
    book.entry(TITLES[5], 11)
    analysis = book.chapters().analyse()
    assert (placed(analysis), analysis.toc_pages) == (expected(3), [1, 2])


@pytest.mark.parametrize(
    ("title", "rows"),
    [
        ("List of Figures", [(f"Figure {n}: A view of the bay", n) for n in range(1, 9)]),
        (
            "Index",
            [
                (w, 1 + 7 * n % 12)
                for n, w in enumerate(["Ale", "Bay", "Cod", "Dock", "Eel", "Fog"])
            ],
        ),
        ("Bibliography", [(f"Berg, A. Tides, volume {n}. Oslo", 1990 + n) for n in range(8)]),
        (
            "Accounts",
            [(f"Sales of {w}", 3 + n) for n, w in enumerate(["ale", "cod", "eel", "oil", "tar"])],
        ),
    ],
)
def test_lists_that_look_like_contents_are_not(title, rows):
    book = Book().contents().chapters().new_page(13).heading(title)
    for text, number in rows:
        book.entry(text, number)
    analysis = book.analyse()
    assert analysis.toc_pages == [1]
    assert placed(analysis)[:6] == expected()
    assert {entry.title for entry in analysis.entries[6:]} <= {title}


def test_roman_labels_are_resolved_in_their_own_sequence():
    book = Book().new_page("i").heading("Contents")
    book.entry("To the Reader", "iii")
    for n, title in enumerate(TITLES):
        book.entry(title, 2 * n + 1)
    book.new_page("ii").prose().new_page("iii").prose().new_page("iv").prose()
    analysis = book.chapters().analyse()
    assert placed(analysis) == [("To the Reader", 3), *expected(5)]
    assert analysis.labels[:6] == ["i", "ii", "iii", "iv", "1", "2"]


def test_an_entry_whose_pages_are_missing_gets_no_page():
    pages = Book().contents().chapters(heads=True).pages()
    analysis = analyse_book(pages[:3] + pages[7:], load_models(None), {})
    assert [entry.page for entry in analysis.entries] == [2, None, None, 4, 6, 8]
    assert analysis.review_reasons


def test_ids_survive_while_pages_arrive():
    pages = Book().contents().chapters().pages()
    early, late = (analyse_book(some, load_models(None), {}) for some in (pages[:4], pages))
    assert [entry.page for entry in early.entries[:3]] == [2, 4, None]
    assert [entry.id for entry in early.entries] == [entry.id for entry in late.entries]
    assert len({entry.id for entry in late.entries}) == len(TITLES)


def test_an_operator_can_say_that_a_page_is_not_contents():
    analysis = Book().contents().chapters().analyse({1: False})
    assert analysis.toc_pages == []
    assert all(entry.evidence == ["heading"] for entry in analysis.entries)


def test_indents_give_levels_and_deeper_headings_are_kept():
    book = Book().new_page().heading("Contents")
    for n, title in enumerate(TITLES[:3]):
        book.entry(title, n + 1, font=BOLD)
        book.entry(f"Boats of Year {n + 1} Onward", n + 1, x=LEFT + 15)
    for n, title in enumerate(TITLES[:3]):
        book.new_page(n + 1).heading(title, 18).prose()
        book.heading(f"Boats of Year {n + 1} Onward", 14).prose()
        book.heading(["Oars", "Sails", "Keels"][n], 11).prose()
    assert [level for level, _ in nested(book.analyse())] == [1, 2, 3] * 3


def test_on_a_scan_misread_numerals_and_digits_are_mended():
    book = Book().new_page().heading("Contents")
    for numeral, title, label in zip(
        ["I", "Il", "Ill", "TV"], TITLES, [1, 8, "S", 7], strict=False
    ):
        book.entry(f"Chapter {numeral} {title}", label)
    entries = analyse_book(book.chapters(TITLES[:4]).scans(), load_models(None), {}).entries
    assert [(e.number, e.page_label) for e in entries] == [
        ("I", "1"), ("II", "3"), ("III", "5"), ("IV", "7"),
    ]  # fmt: skip
    assert entries[1].title == "Chapter II Winter Work"


def test_a_link_places_an_entry_that_has_neither_label_nor_heading():
    book = Book().new_page().heading("Contents")
    book.row("The Middle of It", before=4)
    box = pymupdf.Rect(LEFT, book.y - 9, RIGHT, book.y + 2)
    for n, title in enumerate(TITLES[1:], 1):
        book.entry(title, 2 * n + 1)
    book.chapters().pdf[0].insert_link({"kind": pymupdf.LINK_GOTO, "from": box, "page": 2})
    assert ("The Middle of It", 3) in placed(book.analyse())


def test_a_page_number_does_not_join_the_title_in_the_next_column():
    book = Book().new_page().heading("Contents")
    top = book.y
    for n, title in enumerate(TITLES):
        book.y = top if n == 3 else book.y
        book.entry(title, 2 * n + 1, *((LEFT, 220) if n < 3 else (240, RIGHT)), leaders=False)
    analysis = book.chapters().analyse()
    assert placed(analysis) == expected()
    assert all("contents" in entry.evidence for entry in analysis.entries)


def test_larger_headings_that_the_contents_lack_stand_above_the_listed_ones():
    book = Book().contents()
    for n, title in enumerate(TITLES):
        book.new_page(2 * n + 1)
        if n % 2 == 0:
            book.heading(["Spring", "Summer", "Autumn"][n // 2], 24)
        book.heading(title).prose(20).new_page(2 * n + 2).prose(20)
    assert nested(book.analyse())[:4] == [
        (1, "Spring"),
        (2, TITLES[0]),
        (2, TITLES[1]),
        (1, "Summer"),
    ]


def test_rows_count_as_entries_when_their_leaders_stand_apart():
    book = Book().new_page()
    for n, title in enumerate(TITLES):
        book.entry(title, 9 * n + 1, leaders=False)
        book.put(".....", 250, book.y)
    assert book.pages()[0].features["entry_rows"] == len(TITLES)


def test_a_table_with_leaders_whose_numbers_do_not_rise_is_no_contents():
    book = Book().new_page()
    for n, count in enumerate([182, 30, 24, 171, 83, 7, 189, 49, 11, 147, 77, 47, 234, 48]):
        book.entry(f"{TITLES[n % 6]}, votes", count)
    sure = Models(PageTree([Node(1.0, 1)]), load_models(None).headings)
    assert analyse_book(book.pages(), sure, {}).toc_pages == []


def test_a_numbered_title_may_hang_over_three_rows():
    rows = [
        "2.1  Whether the boats that winter in the inner harbour are safe from ice.",
        "Given the thaw, whether their masters may sail before the spring fair",
        "Without leave",
    ]
    book = Book().new_page().heading("Contents")
    book.entry("1.1  Tides", 1)
    book.row(rows[0], before=4)
    book.row(rows[1], LEFT + 20, before=4)
    book.entry(rows[2], 3, LEFT + 20)
    book.entry("3.1  Charts", 5)
    entries = book.pages()[0].listing.entries
    assert [len(entry.rows) for entry in entries] == [1, 3, 1]


def test_on_a_scan_the_body_stands_in_for_entries_too_pale_to_read():
    titles = [f"1.{n} {title}" for n, title in enumerate(TITLES, 1)]
    read = [titles[0], "1.25 Winter Work", "poo Cael fie", "i 1", *titles[4:]]
    scans = Book().contents(read, leaders=False).chapters(titles).scans(doubted=read[1:3])
    assert placed(analyse_book(scans, load_models(None), {})) == expected(titles=titles)
