import json

import pytest

from tests.exports.books import outline, pdftotext, run, scanned_book, story
from tocstream.cli.main import make_command
from tocstream.exports.chapters import find_chapters, join_chapters, split_chapters
from tocstream.exports.search import find_entries
from tocstream.exports.write import export_book
from tocstream.schemas.errors import InputError, OutputError, TocstreamError, UsageError


def tocstream(*arguments):
    make_command()([str(argument) for argument in arguments], standalone_mode=False)


def results(book, folder):
    return export_book(book, folder, ["json", "pdf"])[0].parent


def test_each_chapter_is_a_pdf_with_its_own_bookmarks(tmp_path):
    paper, ink = split_chapters(find_chapters(story(tmp_path)), tmp_path / "out")
    assert (paper.name, ink.name) == ("01 1 Paper.pdf", "02 2 Ink.pdf")
    assert outline(paper) == [(1, "1 Paper", 1), (2, "1.1 Rags", 1), (2, "1.2 Vats", 2)]
    assert [page[-1] for page in pdftotext(ink)] == ["Made of soot.", "Ground in oil."]
    run("qpdf", "--check", ink)


def test_a_deeper_level_loses_no_page_of_the_levels_above(tmp_path):
    entries = [(1, "Part", 2), (2, "One", 3), (2, "Lost", None), (1, "Index", 5)]
    chapters = find_chapters(scanned_book(tmp_path, ["a"] * 5, entries), level=2)
    assert [(part.nodes[0].entry.title, list(part.pages)) for part in chapters.values()] == [
        ("Part", [2]),
        ("One", [3, 4]),
        ("Index", [5]),
    ]


def test_a_title_never_leads_out_of_the_folder(tmp_path):
    titles = ["../../up", "a/b: <c>?\0", "ദൈവം " * 99, "..."]
    book = scanned_book(tmp_path, ["a"] * 4, [(1, t, n) for n, t in enumerate(titles, 1)])
    paths = split_chapters(find_chapters(book), tmp_path / "out")
    assert paths == sorted((tmp_path / "out").iterdir())
    assert [paths[n].name for n in (0, 1, 3)] == ["01 up.pdf", "02 a b c.pdf", "04.pdf"]


def test_joined_chapters_share_the_page_that_they_shared_in_print(tmp_path):
    chapters = find_chapters(story(tmp_path), level=2, choice="0, 1 - 2")
    join_chapters(list(chapters.values()), tmp_path / "joined.pdf")
    assert len(pdftotext(tmp_path / "joined.pdf")) == 3
    assert [page for _, _, page in outline(tmp_path / "joined.pdf")] == [1, 2, 3]


@pytest.mark.parametrize("choice", ["3", "2-1", "one", "", "1-999999999"])
def test_a_choice_of_chapters_that_do_not_exist_is_refused(tmp_path, choice):
    with pytest.raises(UsageError, match="story has chapters 0-2"):
        find_chapters(story(tmp_path), choice=choice)


def test_joining_never_writes_over_an_input(tmp_path):
    book = story(tmp_path)
    with pytest.raises(OutputError, match="is an input"):
        join_chapters(list(find_chapters(book).values()), book.master(1).path)


def test_split_joins_chapters_from_the_results_of_two_books(tmp_path):
    scans = scanned_book(tmp_path, ["First", "Second"], [(1, "First", 1), (1, "Second", 2)])
    folders = results(scans, tmp_path), results(story(tmp_path), tmp_path)
    joined = tmp_path / "joined.pdf"
    tocstream("split", *folders, "--chapters", "2", "--chapters", "2", "--join", joined)
    assert outline(joined) == [(1, "Second", 1), (1, "2 Ink", 2)]
    assert pdftotext(joined)[0] == ["Second"]


def test_split_keeps_two_books_of_one_name_apart(tmp_path):
    folders = [results(story(tmp_path), tmp_path / shelf) for shelf in "ab"]
    tocstream("split", *folders, "-o", tmp_path / "out")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["story", "story-2"]


def test_split_says_what_a_result_folder_lacks(tmp_path):
    folder = export_book(story(tmp_path), tmp_path, ["json"])[0].parent
    with pytest.raises(InputError, match=r"has no book\.pdf"):
        tocstream("split", folder)


@pytest.mark.parametrize(
    ("topic", "titles"),
    [
        ("ink", ["Ink", "Printing Ink"]),
        ("INK printing", ["Printing Ink"]),
        ("creme", ["La Crème"]),
        ("prnting", ["Printing Ink"]),
        ("ദൈവം", ["ആദിയിൽ ദൈവം"]),
        ("vellum", []),
        ("?", []),
    ],
)
def test_a_topic_is_found_whatever_its_case_accents_or_order(tmp_path, topic, titles):
    entries = [(1, title, 1) for title in ("Printing Ink", "Ink", "La Crème", "ആദിയിൽ ദൈവം", "V")]
    record = scanned_book(tmp_path, ["a"], entries).record
    assert [match.entry.title for match in find_entries(record, topic)] == titles


def test_find_gives_the_page_and_the_path_from_a_result_folder(tmp_path, capsys):
    folder = results(story(tmp_path), tmp_path)
    tocstream("find", folder, "vats")
    assert capsys.readouterr().out == "page 3 (p. 2): 1 Paper > 1.2 Vats\n"
    tocstream("find", folder / "toc.json", "vats", "--json")
    assert json.loads(capsys.readouterr().out)["ancestors"] == ["1 Paper"]
    with pytest.raises(TocstreamError, match="no entry matches 'vellum'"):
        tocstream("find", folder, "vellum")
