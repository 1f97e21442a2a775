"""Read a whole scan with the reader, and ask Tesseract only where it is in doubt."""

import re
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from tocstream.models.reader.look_alikes import settle_look_alikes
from tocstream.models.reader.reading import TRUSTED_HINT, Reader
from tocstream.models.reader.rows import ScanRow, look_at
from tocstream.models.reader.spaces import close_false_spaces
from tocstream.models.reader.symbols import to_symbols
from tocstream.pages.leaders import find_tails
from tocstream.pages.lines import find_lines, letters_of, number_paragraphs
from tocstream.pages.lone import is_number
from tocstream.pages.marks import LEFT, RIGHT, within
from tocstream.pages.missed import insert_line, read_folios
from tocstream.pages.ocr import LEADER, is_list_page, read_lines
from tocstream.pages.phrases import read_phrases
from tocstream.pages.regions import MIN_LIST_ROWS
from tocstream.pages.scan import Scan, TextLine, Word
from tocstream.pages.strips import trace_line
from tocstream.pages.tesseract import Engine

HARD_PAGE_DOUBT = 0.12
"""Where a larger share of the words is doubtful, the others are not to be trusted either."""
SHORTEST_LEADER = 3  # letter heights
MAX_FALLING_SHARE = 0.25
LAST_FIGURES = re.compile(r"(\d{1,4})\W*$")
MAX_REVISED_LETTERS = 2
"""By which a reading may be longer or shorter than the word of Tesseract's that it replaces."""


@dataclass(frozen=True)
class PageReading:
    lines: list[TextLine]
    rows: list[ScanRow]
    reader_words: int
    """How many words were read without Tesseract."""
    doubts: int
    """How many were doubtful to whichever of the two read them first."""


def recognize(scan: Scan, reader: Reader, engine: Engine, *, fluent: bool) -> PageReading:
    """`fluent` says that the reader has the letters of the page's languages."""
    found = find_lines(scan) if fluent else None
    if found is None:
        return _read_after_tesseract(scan, reader, engine, fluent)
    rows = look_at(scan, [trace_line(scan, letters) for letters in found], reader)
    doubts = _read_alone(rows, reader)
    if _may_be_contents(scan, rows):
        return _read_after_tesseract(scan, reader, engine, fluent)
    is_hard = doubts > HARD_PAGE_DOUBT * sum(len(row.readings) for row in rows)
    _ask(scan, rows, reader, engine, everything=is_hard and not reader.is_adapted)
    rows = [row for row in rows if row.is_print]
    _settle(rows, reader)
    lines = number_paragraphs([row.text_line() for row in rows], scan.letter_height)
    _read_folio(scan, lines, engine)
    unasked = sum(len(line.words) for line in lines) - sum(len(row.hints) for row in rows)
    return PageReading(lines, rows, max(0, unasked), doubts)


def _may_be_contents(scan: Scan, rows: list[ScanRow]) -> bool:
    """Whether rows end in leaders, or in a column of numbers that rise as a table's do not."""
    ends = [row for row in rows if row.readings and _ends_in_number(row.readings[-1].text)]
    if len(ends) < MIN_LIST_ROWS:
        return False
    tails = [tail for tail in find_tails(scan) if tail.number]
    leaders = [tail.leader[RIGHT] - tail.leader[LEFT] for tail in tails if tail.leader]
    led = sum(width > SHORTEST_LEADER * scan.letter_height for width in leaders)
    if led >= max(MIN_LIST_ROWS, len(tails) / 2):
        return True
    column = np.array([tail.number for tail in tails], np.int32).reshape(-1, 4)
    values = [
        int(match[1])
        for row in ends
        if (match := LAST_FIGURES.search((last := row.readings[-1]).text))
        and within(column, row.box(last.start, last.stop)).any()
    ]
    falls = sum(after < before for before, after in pairwise(values))
    return len(set(values)) >= MIN_LIST_ROWS and falls <= MAX_FALLING_SHARE * len(values)


def _read_alone(rows: list[ScanRow], reader: Reader) -> int:
    """Gives the number of doubtful words of prose in what is clearly print."""
    for row in rows:
        row.readings = reader.read_line(row.frames)
    words = (word for row in rows if row.is_print for word in row.readings)
    return sum(word.doubtful and word.is_prose for word in words)


def _ask(
    scan: Scan, rows: list[ScanRow], reader: Reader, engine: Engine, *, everything: bool
) -> None:
    """Have Tesseract read each run of doubtful words, and decide on those words again."""
    asked, phrases = [], []
    for row in rows:
        all_words = everything or not row.is_print
        for doubtful, run in groupby(row.readings, lambda word: word.doubtful or all_words):  # noqa: B023
            if doubtful and (words := list(run)):
                asked.append(row)
                phrases.append((row.trace, row.box(words[0].start, words[-1].stop)))
    for row, answer in zip(asked, read_phrases(scan, phrases, engine), strict=True):
        row.hear(answer)
    for row in rows:
        if row.hints:
            row.readings = reader.read_line(row.frames, row.hints, row.readings)


def _settle(rows: list[ScanRow], reader: Reader) -> None:
    """What only the whole line or page can decide."""
    for row in rows:
        close_false_spaces(row, reader.lexicon)
    settle_look_alikes(rows, reader.lexicon)


def _read_folio(scan: Scan, lines: list[TextLine], engine: Engine) -> None:
    """If the head and foot hold no number, look again: old-style figures pass for letters."""
    if any(line.words[end].text.isdecimal() for line in lines[:1] + lines[-1:] for end in (0, -1)):
        return
    for folio in read_folios(scan.gray, scan.marks, scan.letter_height, engine):
        (number,) = folio.words
        left, top, right, bottom = number.box
        misread = [
            (line, n)
            for line in lines
            for n, (x0, y0, x1, y1) in enumerate(word.box for word in line.words)
            if x0 < right and left < x1 and y0 < bottom and top < y1
        ]
        if not misread:
            insert_line(lines, folio)
        elif number.text.isdecimal():
            line, n = misread[0]
            x0, _, x1, _ = line.words[n].box
            if left <= (x0 + x1) / 2 <= right:
                line.words[n] = number


def _read_after_tesseract(scan: Scan, reader: Reader, engine: Engine, fluent: bool) -> PageReading:
    """Tesseract finds the columns and lines, and every word of it is a hint."""
    lines = read_lines(scan, engine)
    letters = {n: marks for n, line in enumerate(lines) if len(marks := letters_of(scan, line))}
    looked = look_at(scan, [trace_line(scan, marks) for marks in letters.values()], reader)
    rows = dict(zip(letters, looked, strict=True))
    doubts = (
        _read_alone(looked, reader)
        if fluent
        else sum(word.confidence < TRUSTED_HINT for line in lines for word in line.words)
    )
    is_list = fluent and is_list_page(scan)
    for n, row in rows.items():
        row.hear(lines[n].words)
        row.hinted = (
            not fluent or LEADER in lines[n].text or (is_list and _ends_in_number(lines[n].text))
        )
        row.readings = (reader.read_hinted if row.hinted else reader.read_line)(
            row.frames, row.hints
        )
    _settle(looked, reader)
    for n, row in rows.items():
        if row.hinted:
            lines[n] = _revised(lines[n], row, reader)
        else:
            lines[n] = (
                row.text_line(lines[n].block) if row.is_print else replace(lines[n], words=[])
            )
    kept = [row for row in looked if row.hinted or row.is_print]
    return PageReading([line for line in lines if line.words], kept, 0, doubts)


def _revised(line: TextLine, row: ScanRow, reader: Reader) -> TextLine:
    """Tesseract's words stand, except where the reader is sure of another reading."""
    words = [
        Word(reading.text, word.box, reading.confidence)
        if reading.supported
        and not reading.doubtful
        and word.text != LEADER
        and not is_number(word.text)
        and reader.weights.encode(to_symbols(word.text))
        and abs(len(reading.text) - len(word.text)) <= MAX_REVISED_LETTERS
        else word
        for word, reading in zip(line.words, row.readings, strict=True)
    ]
    return replace(line, words=words)


def _ends_in_number(text: str) -> bool:
    last = text.rstrip(" .,").rpartition(" ")[2].lstrip(".")
    return last.isalnum() and (last[-1].isdigit() or is_number(last))
