from dataclasses import replace

import pytest
from rapidfuzz.distance import Levenshtein

from tests.reader.builders import PROSE, chapter_opening, scan_of, two_columns
from tocstream.models.reader.weights import pack_weights, shipped_weights
from tocstream.pages.lines import find_lines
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


def test_columns_are_read_one_after_the_other(tmp_path):
    scan = scan_of(tmp_path, two_columns)
    assert find_lines(scan) is None
    assert errors(read(scan, tmp_path)[0].lines, PROSE * 2 + "Later on. " + PROSE * 2) <= 6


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
