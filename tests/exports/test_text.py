import json

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.exports.books import (
    column,
    export,
    make_book,
    ocr_layout,
    pdf_book,
    scanned_book,
    story,
    write_pdf,
)

LEFT = "\n".join(f"left column, with its line {n}" for n in range(5))
RIGHT = "\n".join(f"right column, with its line {n}" for n in range(5))


def sections(book, folder):
    lines = export(book, folder, "sections").read_bytes().splitlines()
    return [json.loads(line) for line in lines]


def digital(folder, pages, entries=()):
    return pdf_book(write_pdf(folder / "a.pdf", pages), entries)


def test_text_has_a_part_for_each_page_even_one_that_failed(tmp_path):
    book = scanned_book(tmp_path, ["one\ntwo", None, "form\x0cfeed", None])
    assert export(book, tmp_path, "text").read_text().split("\f") == [
        "one\ntwo\n",
        "",
        "form feed\n",
        "",
    ]


def test_text_keeps_the_running_heads(tmp_path):
    page = export(story(tmp_path), tmp_path, "text").read_text().split("\f")[3]
    assert page == "THE RUNNING HEAD\n2 Ink\nMade of soot.\n"


@pytest.mark.parametrize("drawing", ["in order", "backwards", "row by row"])
def test_columns_are_read_in_order_however_they_were_drawn(tmp_path, drawing):
    title = "A title that runs across the gutter between both of the columns"
    left, right = column(40, 110, LEFT), column(220, 110, RIGHT)
    top, foot = [(40, 80, title)], [(40, 300, title)]
    texts = {
        "in order": top + left + right + foot,
        "backwards": foot + right + left + top,
        "row by row": top + [text for row in zip(left, right, strict=True) for text in row] + foot,
    }[drawing]
    text = export(digital(tmp_path, [texts]), tmp_path, "text").read_text()
    assert text == f"{title}\n{LEFT}\n{RIGHT}\n{title}\n"


def test_a_column_that_starts_higher_still_comes_second(tmp_path):
    page = column(40, 146, LEFT) + column(220, 110, RIGHT)
    assert export(digital(tmp_path, [page]), tmp_path, "text").read_text() == f"{LEFT}\n{RIGHT}\n"


def test_a_table_is_read_by_rows(tmp_path):
    rows = [(f"Item {n}", f"{n}00", "kg") for n in range(6)]
    texts = [
        (40 + 120 * place, 100 + 14 * number, cell)
        for number, row in enumerate(rows)
        for place, cell in enumerate(row)
    ]
    book, expected = digital(tmp_path, [texts]), [" ".join(row) for row in rows]
    assert export(book, tmp_path, "text").read_text().splitlines() == expected
    assert sections(book, tmp_path)[0]["text"].split("\n\n") == expected


def test_sections_split_a_page_at_the_heading_and_drop_running_heads(tmp_path):
    found = sections(story(tmp_path), tmp_path)
    assert [(s["ancestors"], s["title"], s["page"], s["end_page"], s["text"]) for s in found] == [
        ([], "", 1, 1, "A Title Page"),
        ([], "1 Paper", 2, 3, "Made of rags."),
        (["1 Paper"], "1.1 Rags", 2, 3, "Sorted by hand."),
        (["1 Paper"], "1.2 Vats", 3, 3, "Filled at dawn."),
        ([], "2 Ink", 4, 5, "Made of soot.\n\nGround in oil."),
    ]


def test_markdown_has_each_heading_once_above_its_text(tmp_path):
    assert export(story(tmp_path), tmp_path, "markdown").read_text().split("\n\n")[:6] == [
        "A Title Page",
        "# 1 Paper",
        "Made of rags.",
        "## 1.1 Rags",
        "Sorted by hand.",
        "## 1.2 Vats",
    ]


def test_a_heading_in_the_second_column_leaves_the_first_to_the_section_before(tmp_path):
    page = [(40, 80, "Old"), *column(40, 92, LEFT), (220, 80, "New"), *column(220, 92, RIGHT)]
    old, new = sections(digital(tmp_path, [page], [(1, "Old", 1), (1, "New", 1)]), tmp_path)
    assert (old["text"], new["text"]) == (LEFT.replace("\n", " "), RIGHT.replace("\n", " "))


def test_entries_without_a_box_or_a_page_lose_no_text(tmp_path):
    entries = [(1, "Not printed", 2), (1, "Unplaced", None)]
    found = sections(scanned_book(tmp_path, ["Before.", "After."], entries), tmp_path)
    assert [section["text"] for section in found] == ["Before.", "After.", ""]


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        (["the paper-\nmaker"], "the papermaker"),
        (["die Ge¬\nſchichte"], "die Geſchichte"),
        (["over the le-", "af it goes"], "over the leaf it goes"),
        (["the Anglo-\nSaxon"], "the Anglo-Saxon"),
        (["pages 12-\n15 only"], "pages 12-15 only"),
        (["well-known, well-\nknown"], "well-known, well-known"),
        (["a dash -\nstays"], "a dash - stays"),
        (["ദൈവം ആകാ-\nശവും"], "ദൈവം ആകാശവും"),
        (["日本語の\n文章です"], "日本語の文章です"),
    ],
)
def test_divided_words_are_joined_and_compounds_keep_their_hyphen(tmp_path, pages, expected):
    assert [s["text"] for s in sections(scanned_book(tmp_path, pages), tmp_path)] == [expected]


MARKS = ["#", "1.", "12)", ">", "-", "+", "*", "_", "`", "~", "[", "]", "(", ")", ":", "!", "\\"]


@given(st.lists(st.sampled_from([*MARKS, "<b>", "&amp;", "=", "a", " "]), max_size=8).map("".join))
@example("[a]: b")
@example("![a](b) __c__")
def test_printed_text_is_never_markup(tmp_path_factory, text):
    assume(text := " ".join(text.split()))
    book = make_book([ocr_layout(text)], [None], [(1, text, None)])
    markdown = export(book, tmp_path_factory.getbasetemp(), "markdown").read_text()
    tokens = MarkdownIt().parse(markdown)
    assert [token.type for token in tokens[::3]] == ["paragraph_open", "heading_open"]
    for inline in tokens[1::3]:
        assert [(child.type, child.content) for child in inline.children] == [("text", text)]
