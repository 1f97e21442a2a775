"""Read a whole scan with Tesseract, and then what Tesseract passes over."""

from itertools import pairwise

import cv2
import numpy as np

from tocstream.pages import marks as mk
from tocstream.pages.leaders import Tail, find_specks, find_tails
from tocstream.pages.lone import read_lone
from tocstream.pages.missed import (
    insert_line,
    is_doubtful,
    is_gibberish,
    is_print,
    read_folios,
    read_missed,
)
from tocstream.pages.quality import stroke_width
from tocstream.pages.regions import MIN_LIST_ROWS, Region, find_regions
from tocstream.pages.scan import Pixels, Scan, TextLine, Word
from tocstream.pages.small_capitals import reread_small_capitals
from tocstream.pages.tesseract import Engine

LEADER = "....."
"""Stands for a leader of any length."""
HEAVY_STROKE = 0.29
"""Of the letter height."""
THINNING = 1.5
"""How much the soft edges of heavy print are brightened."""
MIN_LETTER_PIXELS = 5
"""Clean-up enlarges small type, so anything smaller is grain."""
SPECK_CONFIDENCE = 0.8
SMOOTHING = 1 / 20
"""Of the letter height. Tesseract was trained on soft edges, and misreads ragged ones."""


def is_list_page(scan: Scan) -> bool:
    """Whether the page has leaders or a column of numbers, which only `read_lines` reads well."""
    return len(find_tails(scan)) >= MIN_LIST_ROWS


def read_lines(scan: Scan, engine: Engine) -> list[TextLine]:
    """All the lines of a scan, in reading order."""
    letter, (height, width) = scan.letter_height, scan.gray.shape
    if letter < MIN_LETTER_PIXELS:
        return []
    gray = _soften(scan)
    tails = find_tails(scan)
    taken = [box for tail in tails for box in (tail.leader, tail.number) if box]
    text, marks = mk.erase(gray.copy(), taken), mk.outside(scan.marks, taken)
    lines: list[TextLine] = []
    for left, right in pairwise([0, width] if scan.gutter is None else [0, scan.gutter, width]):
        side = left, 0, right, height
        own = marks[mk.within(marks, side)]
        folios = read_folios(text, own, letter, engine)
        own = mk.outside(own, [line.box for line in folios])
        mk.erase(text, [line.box for line in folios])
        read: list[TextLine] = []
        for region in find_regions(side, own, tails, letter):
            _extend(read, _read_region(text, region, own, scan, engine))
        for line in folios + read_missed(text, own, read, letter, engine):
            insert_line(read, line)
        _extend(lines, read)
    if is_gibberish(lines):
        return []
    for tail in tails:
        _attach(lines, tail, gray, engine)
    return lines


def _soften(scan: Scan) -> Pixels:
    """The page as Tesseract reads it best: with smooth edges, and thinned if the ink has spread."""
    gray = scan.gray
    if stroke_width(~scan.ink) > HEAVY_STROKE * scan.letter_height:
        gray = np.asarray(cv2.convertScaleAbs(cv2.GaussianBlur(gray, (3, 3), 0.6), alpha=THINNING))
    return np.asarray(cv2.GaussianBlur(gray, (5, 5), SMOOTHING * scan.letter_height), np.uint8)


def _read_region(
    gray: Pixels, region: Region, marks: mk.Marks, scan: Scan, engine: Engine
) -> list[TextLine]:
    left, top, right, bottom = region.box
    crop = gray[top:bottom, left:right]
    if not region.is_list:
        lines = [line.moved(left, top) for line in engine.read_page(crop, scan.dpi)]
    else:
        specks = find_specks(marks[mk.within(marks, region.box)], scan.letter_height)
        crop = mk.erase(crop.copy(), (specks - (left, top, left, top)).tolist())
        lines = [
            reread_small_capitals(line.moved(left, top), gray, marks, engine)
            for line in engine.read_block(crop, scan.dpi)
        ]
    return [_without_dirt(line, scan.letter_height) for line in lines if not is_doubtful(line)]


def _without_dirt(line: TextLine, letter: float) -> TextLine:
    """Specks in the margins are read as punctuation, apart from the line's words."""
    words = list(line.words)
    if len(words) > 1 and _is_speck(words[0]):
        del words[0]
    if len(words) > 1 and _is_speck(words[-1]) and words[-1].box[0] - words[-2].box[2] > letter:
        del words[-1]
    return TextLine(words, line.baseline, line.block)


def _is_speck(word: Word) -> bool:
    return len(word.text) == 1 and not word.text.isalnum() and word.confidence < SPECK_CONFIDENCE


def _extend(lines: list[TextLine], more: list[TextLine]) -> None:
    blocks = lines[-1].block + 1 if lines else 0
    lines += [line.moved(0, 0, blocks) for line in more]


def _attach(lines: list[TextLine], tail: Tail, gray: Pixels, engine: Engine) -> None:
    """Give the line that holds a tail's text its leader and its number."""
    words = [Word(LEADER, tail.leader, 1.0)] if tail.leader else []
    words += read_lone(gray, tail.number, engine, digits=True) if tail.number else []
    if not words:
        return
    line = max(lines, key=lambda line: _overlap(line, tail), default=None)
    if line and _overlap(line, tail):
        line.words.extend(words)
        line.words.sort(key=lambda word: word.box[0])
    elif is_print(words[-1:]):
        insert_line(lines, TextLine(words[-1:], (words[-1].box[3],) * 2))


def _overlap(line: TextLine, tail: Tail) -> float:
    """The area that they share, over the line's height, since some lines' boxes are too tall."""
    left, top, right, bottom = line.box
    across = min(right, tail.text[2]) - max(left, tail.text[0])
    down = min(bottom, tail.text[3]) - max(top, tail.text[1])
    return max(across, 0) * max(down, 0) / max(bottom - top, 1)
