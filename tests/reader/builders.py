"""Frames and pages with known contents."""

import numpy as np
import pymupdf

from samples.scans import scan_page
from tocstream.models.reader.lexicon import Lexicon
from tocstream.models.reader.reading import Reader
from tocstream.models.reader.weights import Weights
from tocstream.pages.files import PageFile
from tocstream.pages.read import load_page
from tocstream.schemas.settings import Settings

ALPHABET = ("", " ", *"abcdefghijklmnopqrstuvwxyzſ0123456789.")
PROSE = (
    "The harbour lay under a thin mist when the first boats came home, and the women who waited on "
    "the quay counted them as they passed the light. Nobody spoke until the last of them was in. "
    "Then the baskets were carried up the steps, and the market opened as it had done every "
    "morning for three hundred years. "
)


def frames_of(*symbols):
    """A frame and a blank for each symbol; a dict gives the chances of rival symbols."""
    rows = []
    for symbol in symbols:
        for chances in (symbol if isinstance(symbol, dict) else {symbol: 1}, {"": 1}):
            rows.append([chances.get(letter, 1e-9) for letter in ALPHABET])
    return np.log(np.array(rows, np.float32))


def codes_of(text):
    return tuple(map(ALPHABET.index, text))


def reader_knowing(*words, vocabulary=None):
    return Reader(Weights({}, ALPHABET, "latin", 14), Lexicon([set(words)], vocabulary or {}))


def scan_of(folder, draw):
    """The cleaned scan of a page on which `draw` has printed."""
    page = pymupdf.open().new_page(width=400, height=420)
    draw(page)
    scan_page(page, 300).save(folder / "page.png", dpi=(300, 300), compress_level=1)
    return load_page(PageFile(folder / "page.png"), "eng", Settings())


def chapter_opening(page):
    page.insert_text((140, 36), "THE HARBOUR", fontname="tiro", fontsize=8)
    page.insert_text((350, 36), "47", fontname="tiro", fontsize=10)
    page.insert_text((120, 90), "The Morning Market", fontname="tibo", fontsize=18)
    page.insert_textbox((40, 120, 360, 400), PROSE * 2, fontname="tiro", fontsize=11, align=3)


def two_columns(page):
    page.insert_textbox((30, 40, 190, 400), PROSE * 2, fontname="tiro", fontsize=10, align=3)
    page.insert_textbox((208, 40, 370, 400), "Later on. " + PROSE * 2, fontname="tiro", fontsize=10)
