"""What settles a level, against a forest that says the opposite."""

from tests.toc.books import BOLD, PLAIN, Book
from tocstream.pipeline.analysis import load_models
from tocstream.pipeline.outline import gather
from tocstream.toc.levels import assign_levels
from tocstream.toc.sections import heading_section


def levels(titles, contains, listed=True):
    book = Book()
    if listed:
        book.new_page().heading("Contents")
        for n, title in enumerate(titles):
            book.entry(title, 2 * n + 1, font=BOLD if title.startswith("Part") else PLAIN)
    for n, title in enumerate(titles):
        book.new_page(2 * n + 1).heading(title, 12 if title.startswith("Item") else 20).prose(20)
        book.new_page(2 * n + 2).prose(20)
    evidence = gather(book.pages(), load_models(None).tree, {})
    sections = evidence.listed or [heading_section(heading) for heading in evidence.headings]
    assert [section.title for section in sections] == titles
    assign_levels(sections, lambda a, b: float(contains(titles[a], titles[b])))
    return [section.level for section in sections]


def test_a_plain_entry_between_two_numbered_ones_does_not_close_their_part():
    titles = ["Part I", "Item 1. Boats", "Balance Sheets", "Item 2. Nets", "Part II", "Item 3. Ice"]
    assert levels(titles, lambda a, b: a[:4] + b[:4] == "PartItem") == [1, 2, 2, 2, 1, 2]


def test_a_listed_item_is_level_with_the_one_before_it():
    titles = ["Part I", "Item 1. Boats", "Item 1A. Oars", "Item 2. Nets"]
    assert levels(titles, lambda _, b: b == "Item 1. Boats") == [1, 2, 2, 2]


def test_references_set_like_the_chapters_are_not_inside_the_last():
    titles = ["Chapter 1 Boats", "Chapter 2 Nets", "References"]
    assert levels(titles, lambda *_: True, listed=False) == [1, 1, 1]


def test_capitals_rank_a_heading_over_one_in_the_same_type_but_an_acronym_does_not():
    titles = ["WINTER WORK", "Mending Nets", "RNLI", "Long Crossings"]
    assert levels(titles, lambda *_: False, listed=False) == [1, 2, 1, 1]
