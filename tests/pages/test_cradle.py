import random

import pytest
from msgspec.structs import replace

from samples.words import paragraph
from tocstream.pipeline.cradle import find_faults
from tocstream.schemas.layout import LAYOUT_VERSION, Layout, Line, Quality, Span
from tocstream.toc.page import study_page

SHARP = Quality(sharpness=0.6, contrast=0.8, skew=0, engine_confidence=0.95)


def line(text, y, size=11, confidence=1.0):
    box = (50, y - size, 50 + len(text) * size / 2, y)
    return Line([Span(text, box, size, confidence=confidence)], box, y)


def page(label, seed=None, *, opens=False, rows=25, confidence=1.0, **fields):
    rng = random.Random(label if seed is None else seed)
    top = 200 if opens else 80
    lines = [line("A New Chapter", 160, size=20)] * opens
    for y in range(top, 80 + 16 * rows, 16):
        words = paragraph(rng).replace(".", "").replace(",", "").lower().split()
        lines.append(line(" ".join(rng.sample(words, 9)), y, confidence=confidence))
    lines += [line(str(label), 560)] * bool(label)
    layout = Layout(
        format_version=LAYOUT_VERSION,
        width=400,
        height=600,
        origin="ocr",
        lines=lines,
        master_size=(400, 600),
        quality=SHARP,
    )
    return study_page(replace(layout, **fields))


def plate(seed):
    return page(None, rows=0, fingerprint=random.Random(seed).randbytes(256))


def numbered(*labels):
    return [page(label) for label in labels]


def faults(pages, first=1):
    return [(fault.signal, fault.pages) for fault in find_faults(pages, first)]


def test_a_missing_page_is_reported_on_the_second_page_after_it():
    pages = numbered(1, 2, 3, 5, 6, 7)
    assert faults(pages[:4]) == []
    assert faults(pages[:5]) == faults(pages) == [("missing-page", (3, 4))]
    assert find_faults(pages)[0].message == "A page is missing between those numbered 3 and 5."


def test_leaves_that_stick_together_are_two_missing_pages_in_physical_numbers():
    (fault,) = find_faults(numbered(41, 42, 43, 46, 47), first=51)
    assert (fault.pages, fault.message[:19]) == ((53, 54), "2 pages are missing")


def test_a_missed_page_that_is_scanned_last_turns_the_alert_into_out_of_order():
    assert faults(numbered(1, 2, 3, *range(5, 20), 4)) == [("out-of-order", (19,))]


def test_two_swapped_pages_are_out_of_order():
    assert faults(numbered(1, 2, 3, 5, 4, 6, 7)) == [("out-of-order", (5,))]


def test_a_page_a_leaf_or_a_plate_that_is_shot_twice_is_repeated():
    assert faults(numbered(1, 2, 3, 3, 4, 5)) == [("repeated-page", (3, 4))]
    twice = [("repeated-page", (2, 4)), ("repeated-page", (3, 5))]
    assert faults(numbered(1, 2, 3, 2, 3, 4, 5)) == twice
    assert faults([*numbered(1, 2), plate(1), plate(1)]) == [("repeated-page", (3, 4))]


@pytest.mark.parametrize(
    "fields",
    [
        {"quality": replace(SHARP, sharpness=0.3)},
        {"quality": replace(SHARP, engine_confidence=0.3), "confidence": 0.4},
    ],
)
def test_a_soft_or_illegible_page_among_good_ones_is_blurred(fields):
    assert faults([*numbered(1, 2, 3), page(4, **fields)]) == [("blurred-page", (4,))]


def test_the_lost_last_page_of_a_chapter_is_not_taken_for_a_blank_one():
    pages = [*numbered(1, 2, 3, 4, 5), page(7, opens=True), *numbered(8, 9)]
    assert faults(pages) == [("missing-page", (5, 6))]


INTACT = {
    "blank verso left out": [
        *numbered(1, 2, 3, 4),
        page(5, rows=9),
        page(7, opens=True),
        *numbered(8, 9),
    ],
    "unnumbered opening": [
        *numbered(1, 2),
        page(3, rows=9),
        page(None, 5, opens=True),
        *numbered(6, 7),
    ],
    "uncounted plates": [*numbered(1, 2, 3), plate(1), plate(2), *numbered(4, 5, 6)],
    "blank pages": [*numbered(1, 2), page(None, rows=0), page(None, rows=0), *numbered(5, 6)],
    "numbered leaves": [
        side for leaf in range(1, 9) for side in (page(leaf), page(None, 100 + leaf))
    ],
    "rectos only": numbered(*range(1, 20, 2)),
    "roman then arabic": numbered("v", "vi", "vii", "viii", 3, 4, 5),
    "numbering starts again": [*numbered(1, 2, 3, 4), *(page(n, 100 + n) for n in (1, 2, 3, 4))],
    "one misread number": [*numbered(1, 2, 3, 4), page(6, 5), *numbered(6, 7, 8)],
    "a number misread as a later one": [*numbered(1, 2, 3), page(7, 4), *numbered(5, 6, 7, 8)],
    "pages not read yet": [*numbered(1, 2, 3), None, None, *numbered(6, 7), None],
    "a form on each page": [page(number, seed=0) for number in range(1, 7)],
    "one unlucky strip": [
        *numbered(1, 2, 3),
        page(4, quality=replace(SHARP, engine_confidence=0.3)),
    ],
}


@pytest.mark.parametrize("book", INTACT)
def test_an_intact_book_raises_nothing_at_any_point(book):
    pages = INTACT[book]
    assert [fault for count in range(len(pages) + 1) for fault in faults(pages[:count])] == []


def test_a_gap_at_either_end_is_found_though_one_page_is_beyond_it():
    assert faults(numbered(1, 3, 4, 5)) == [("missing-page", (1, 2))]
    (fault,) = find_faults(numbered(1, 2, 3, 5), closed=True)
    assert (fault.signal, fault.pages) == ("missing-page", (3, 4))
