from dataclasses import replace

import numpy as np
import pymupdf
import pytest
from PIL import Image
from rapidfuzz.distance import Levenshtein

from tests.pages.builders import picture
from tests.reader.builders import PROSE, chapter_opening, scan_of, two_columns
from tocstream.models.reader.weights import pack_weights, shipped_weights
from tocstream.pages.files import PageFile
from tocstream.pages.lines import find_lines
from tocstream.pages.read import load_page
from tocstream.pipeline.scan_reading import read_scan
from tocstream.pipeline.store import Store
from tocstream.schemas.events import PageSent, Source
from tocstream.schemas.settings import Settings


@pytest.fixture(scope="module")
def opening(tmp_path_factory):
    return scan_of(tmp_path_factory.mktemp("opening"), chapter_opening)


def read(scan, folder, reread=0, **settings):
    source = Source(key="page", sha256="")
    sent = PageSent(book_id="b", page_id="1", stamp=1, source=source, reread=reread)
    return read_scan(scan, sent, Store(str(folder / "store")), Settings(**settings))


def errors(lines, truth):
    return Levenshtein.distance(" ".join(line.text for line in lines), truth.strip())


def test_a_plain_page_is_read_almost_without_tesseract(opening, tmp_path):
    layout, (event,) = read(opening, tmp_path)
    assert errors(layout.lines[2:], PROSE * 2) <= 2
    assert min(layout.reader_words, event.verified) > 0.9 * event.words > 100


def test_head_folio_and_heading_keep_their_size_and_weight(opening, tmp_path):
    head, heading, body, *_ = read(opening, tmp_path)[0].lines
    assert (head.text, heading.text) == ("THE HARBOUR 47", "The Morning Market")
    assert heading.spans[1].size / body.spans[1].size == pytest.approx(18 / 11, rel=0.12)
    assert (heading.spans[1].bold, body.spans[1].bold) == (True, False)
    assert head.spans[-1].box[0] == pytest.approx(350, abs=5)
    assert len({head.block, heading.block, body.block}) == 3


def test_columns_are_read_one_after_the_other_under_their_title(tmp_path):
    def titled(page):
        page.insert_text((30, 28), "The harbour and its morning market", fontsize=21)
        two_columns(page)

    layout, (event,) = read(scan_of(tmp_path, titled), tmp_path)
    assert layout.lines[0].text == "The harbour and its morning market"
    assert errors(layout.lines[1:], PROSE * 2 + "Later on. " + PROSE * 2) <= 6
    assert layout.reader_words > 0.9 * event.words


def test_spaces_that_line_up_in_a_few_lines_make_no_columns(tmp_path):
    halves = [
        ("The harbour lay under a thin mist", "when the first boats came home, and"),
        ("the women who waited on the quay", "counted them as they passed the light."),
        ("Nobody spoke until the last of them", "was in. Then the baskets were carried"),
        ("up the steps, and the market opened", "as it had done every single morning."),
    ]

    def river(page):
        for n, (left, right) in enumerate(halves):
            width = pymupdf.get_text_length(left, "tiro", 11)
            page.insert_text((195 - width, 60 + 13 * n), left, fontname="tiro")
            page.insert_text((205, 60 + 13 * n), right, fontname="tiro")

    lines = read(scan_of(tmp_path, river), tmp_path)[0].lines
    assert [line.text for line in lines] == [" ".join(pair) for pair in halves]


def test_text_beside_a_picture_is_read(tmp_path):
    def illustrated(page):
        page.draw_oval((40, 40, 200, 160), fill=0.1)
        page.insert_textbox((40, 180, 360, 400), PROSE, fontname="tiro", fontsize=11)

    scan = scan_of(tmp_path, illustrated)
    assert find_lines(scan) is None
    assert errors(read(scan, tmp_path)[0].lines, PROSE) <= 3


def test_a_ruled_table_is_read_row_by_row_without_its_rules(tmp_path):
    rows = [(word, str(count)) for word in ("Herring", "Mackerel") for count in (84, 27, 63, 15)]

    def table(page):
        for n, cells in enumerate(rows):
            for x, cell in zip((60, 160), cells, strict=True):
                page.draw_rect((x, 60 + 20 * n, x + 100, 80 + 20 * n))
                page.insert_text((x + 6, 74 + 20 * n), cell)

    layout, _ = read(scan_of(tmp_path, table), tmp_path)
    assert [tuple(line.text.split()) for line in layout.lines] == rows
    assert layout.reader_words > len(rows)


def test_dates_and_underlined_addresses_keep_their_strokes(tmp_path):
    lines = ["Revised on 03/21/23 by the harbour office", "https://example.org/quay/pages.html"]

    def letter(page):
        page.insert_text((40, 60), lines, lineheight=1.8)
        page.draw_line((40, 81.5), (40 + pymupdf.get_text_length(lines[1]), 81.5), width=0.6)
        page.insert_textbox((40, 100, 360, 400), PROSE)

    date, address, *_ = read(scan_of(tmp_path, letter), tmp_path)[0].lines
    assert [date.text, address.text] == lines
    assert (date.spans[0].font, address.spans[0].font) == ("", "underlined")


def test_a_pale_heading_that_a_bilevel_scanner_left_as_speckles_is_read(tmp_path):
    page = pymupdf.open().new_page(width=400, height=200)
    page.insert_text((40, 60), "Setting the nets", fontname="hebo", fontsize=20, color=0.66)
    page.insert_textbox((40, 80, 360, 200), PROSE)
    gray = np.asarray(picture(page, 300), np.float32)
    grain = np.random.default_rng(0).normal(0, 14, gray.shape)
    Image.fromarray(gray + grain > 154).save(path := tmp_path / "page.png", dpi=(300, 300))
    scan = load_page(PageFile(path), "eng", Settings())
    assert read(scan, tmp_path)[0].lines[0].text == "Setting the nets"


def test_a_date_and_a_page_number_at_the_two_ends_of_a_foot_stay_apart(tmp_path):
    def with_foot(page):
        page.insert_textbox((40, 40, 360, 300), PROSE)
        page.insert_text((20, 390), "09/12/2022", fontsize=8)
        page.insert_text((375, 390), "7", fontsize=8)

    date, number = read(scan_of(tmp_path, with_foot), tmp_path)[0].lines[-1].spans
    assert (date.text, number.text) == ("09/12/2022 ", "7 ")
    assert number.box[0] == pytest.approx(375, abs=5)


def test_a_blank_page_has_no_lines(tmp_path):
    layout, (event,) = read(scan_of(tmp_path, lambda page: None), tmp_path)
    assert (layout.lines, event.words) == ([], 0)


@pytest.mark.parametrize("options", [{"adapt": False}, {"reread": 1}])
def test_no_samples_come_without_adaptation_or_from_a_second_reading(opening, tmp_path, options):
    layout, events = read(opening, tmp_path, **options)
    assert layout.lines
    assert events == []
    assert not (tmp_path / "store").exists()


def test_tesseracts_words_stand_where_the_reader_lacks_the_script(opening, tmp_path):
    foreign = replace(
        shipped_weights("malayalam"), alphabet=("", " ", *map(chr, range(0x400, 0x4D4)))
    )
    (path := tmp_path / "foreign.npz").write_bytes(pack_weights(foreign))
    layout, (event,) = read(opening, tmp_path, reader=path)
    assert layout.lines == read(opening, tmp_path, adapt=False)[0].lines
    assert layout.reader_words == 0
    assert event.verified > 100


def test_a_contents_page_keeps_its_leaders_and_numbers(tmp_path):
    def contents(page):
        for row, title in enumerate(["The Harbour", "The Market", "The Light", "The Steps"] * 2):
            page.insert_text((40, 60 + 20 * row), title, fontname="tiro")
            page.insert_text((130, 60 + 20 * row), " ." * 34, fontname="tiro")
            page.insert_text((340, 60 + 20 * row), str(13 + 9 * row), fontname="tiro")

    lines = read(scan_of(tmp_path, contents), tmp_path)[0].lines
    assert [line.text for line in lines[:2]] == ["The Harbour ..... 13", "The Market ..... 22"]
