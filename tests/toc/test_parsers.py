from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tocstream.pipeline.analysis import analyse_book, load_models, study_page
from tocstream.schemas.layout import LAYOUT_VERSION, Layout, Line, Span
from tocstream.toc.contents_rows import split_label
from tocstream.toc.numbering import Folio, best_path, fill_labels
from tocstream.toc.numerals import Label, parse_label, parse_number
from tocstream.toc.scores import Item, fintoc_measures
from tocstream.toc.text import fold, tidy

LABELS = st.builds(Label, st.sampled_from(["", "i", "3-", "A-"]), st.integers(1, 399))
PIECES = ["Chapter", "Contents", "1", "2.1", "IV", "12", "....", "-", "\t", "Tides", "a", "第3章"]
TEXTS = st.text(max_size=12) | st.lists(st.sampled_from(PIECES), max_size=5).map(" ".join)


@given(LABELS)
def test_a_label_is_read_as_it_was_written(label):
    assert parse_label(str(label)) == label


@given(LABELS, st.sampled_from([" ....... ", ". . . . . ", "\t", "……", " "]))
def test_leaders_never_stay_in_a_title(label, leaders):
    assert split_label(f"Salt and Rope{leaders}{label}")[:2] == ("Salt and Rope", label)


@given(st.lists(st.integers(1, 99), min_size=1, max_size=4), st.sampled_from([" ", ". ", "\t"]))
def test_dotted_numbers_are_read_whole(path, gap):
    text = ".".join(map(str, path)) + gap + "Tides"
    number = parse_number(text)
    assert (number.path, text[number.end :]) == (tuple(path), "Tides")


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("Chapitre premier", (1,)),
        ("Zweites Kapitel", (2,)),
        ("Capítulo 7: El mar", (7,)),
        ("第十二章 海", (12,)),
        ("३.२ समुद्र", (3, 2)),
        ("Appendix B.2 Charts", (2, 2)),
        ("A Voyage", None),
        ("I Went to Sea", None),
        ("U.S. Waters", None),
        ("1984 and After", None),
        ("Parts of a Boat", None),
    ],
)
def test_numbers_in_several_languages_are_told_from_prose(text, path):
    number = parse_number(text)
    assert (number and number.path) == path


@pytest.mark.parametrize("title", ["प्रथमोऽध्यायः", "ഉള്ളടക്കം", "プロジェクト", "Größe"])
def test_other_scripts_are_not_mangled(title):
    assert tidy(title) == title
    assert split_label(f"{title} .... ४२")[:2] == (title, Label("", 42))
    assert len(fold(title)) >= len(title)


def test_numbering_follows_an_offset_that_changes_and_ignores_a_stray_number():
    printed = [1, 2, 3, 77, 5, 6, None, 7, 8, 9]
    folios = [[Folio(Label("", n), 1.0, None)] if n else [] for n in printed]
    labels = [label and label.value for label in fill_labels(best_path(folios))]
    assert labels == [1, 2, 3, 4, 5, 6, None, 7, 8, 9]


@st.composite
def lines(draw):
    x, y = draw(st.sampled_from([20, 40, 200, 380])), 12 * draw(st.integers(0, 8))
    size, text = draw(st.sampled_from([0, 0.01, 10, 10, 18])), draw(TEXTS)
    box = (x, y - size, x + size * len(text) / 2, y)
    return Line([Span(text, box, size, bold=draw(st.booleans()))], box, y)


@given(
    st.lists(st.lists(lines(), max_size=10), max_size=4),
    st.sampled_from(["text", "ocr"]),
    st.booleans(),
)
def test_any_pages_give_a_well_formed_tree(pages, origin, corrected):
    frame = {"width": 400, "height": 100, "master_size": (400, 100), "origin": origin}
    studied = [study_page(Layout(format_version=LAYOUT_VERSION, lines=p, **frame)) for p in pages]
    entries = analyse_book(studied, load_models(None), {1: True} if corrected else {}).entries
    levels = [0] + [entry.level for entry in entries]
    assert all(1 <= level <= above + 1 for above, level in pairwise(levels))
    assert all(entry.page is None or 1 <= entry.page <= len(pages) for entry in entries)
    assert len({entry.id for entry in entries}) == len(entries)


def test_fintoc_measures_on_a_case_worked_out_on_paper():
    truth = [Item("Tides", 1, 1), Item("Winds", 2, 1), Item("Charts", 1, 3), Item("Knots", 1, 4)]
    found = [Item("Tides", 1, 1), Item("Winds", 1, 1), Item("Noise", 1, 2), Item("Maps", 1, 3)]
    measures = fintoc_measures(truth, found)
    assert (measures["title_f1"], measures["xerox_f1"], measures["inex08_f1"]) == (0.5, 0.75, 0.5)
    assert measures["inex08_level_accuracy"] == pytest.approx(2 / 3)
    assert measures["toc_score"] == pytest.approx(4 / 7)
