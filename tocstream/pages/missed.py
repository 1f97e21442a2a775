"""Read the print that is in none of Tesseract's lines: page numbers, numerals, large titles."""

import numpy as np

from tocstream.pages import marks as mk
from tocstream.pages.leaders import split_dots
from tocstream.pages.lone import is_number, read_lone
from tocstream.pages.scan import Pixels, TextLine, Word, confidence_of
from tocstream.pages.tesseract import Engine

# Lengths are in letter heights.
LETTER_SIZES = (0.55, 8.0)
PHRASE_GAP = 2.0
FOLIO_WIDTH = 5.0
MAX_FOLIOS = 4
MAX_FAILURES = 10
"""After so many phrases that are not print, the rest are taken for a picture."""
TEXT_CONFIDENCE, NUMBER_CONFIDENCE, STROKE_CONFIDENCE = 0.75, 0.5, 0.8
LONG_TEXT_CHARACTERS, LONG_TEXT_CONFIDENCE = 12, 0.5

SHORT_LINE_CHARACTERS, SHORT_LINE_CONFIDENCE = 4, 0.85
BITTY_WORD_CHARACTERS, BITTY_LINE_CONFIDENCE = 3.0, 0.5
WORD_CHARACTERS = 4


def is_doubtful(line: TextLine) -> bool:
    """Whether a line may be noise or a misread number, and is better treated as missed."""
    confidence = confidence_of(line.words)
    if len(line.text) <= SHORT_LINE_CHARACTERS:
        return confidence < SHORT_LINE_CONFIDENCE
    left, top, right, bottom = line.box
    if bottom - top > right - left:  # often a column of numerals, read as one line on its side
        return confidence < TEXT_CONFIDENCE
    is_bitty = sum(map(str.isalnum, line.text)) <= BITTY_WORD_CHARACTERS * len(line.words)
    return is_bitty and confidence < BITTY_LINE_CONFIDENCE


def is_gibberish(lines: list[TextLine]) -> bool:
    """Whether all that was read on a page is what Tesseract makes of a picture."""
    words = [word for line in lines for word in line.words]
    is_bitty = all(
        word.confidence < TEXT_CONFIDENCE or sum(map(str.isalnum, word.text)) < WORD_CHARACTERS
        for word in words
    )
    is_lone_number = len(words) == 1 and is_print(words)
    return is_bitty and confidence_of(words) < TEXT_CONFIDENCE and not is_lone_number


def read_missed(
    gray: Pixels, marks: mk.Marks, lines: list[TextLine], letter: float, engine: Engine
) -> list[TextLine]:
    """What reads well among the marks that are outside `lines`."""
    marks = mk.outside(marks, [line.box for line in lines])
    tall = mk.heights(marks) / letter
    is_letter = (tall > LETTER_SIZES[0]) & (tall < LETTER_SIZES[1])
    phrases = mk.join_rows(marks[is_letter], PHRASE_GAP * letter)
    # From the head and the foot inwards, since page numbers matter most.
    order = np.argsort(-np.abs(mk.centres(phrases)[1] - len(gray) / 2))
    found: list[TextLine] = []
    for tried, phrase in enumerate(phrases[order]):
        if tried - len(found) == MAX_FAILURES:
            break
        with_dots = mk.within(marks, phrase + letter * np.array([0, -0.6, 0.5, 0]))
        words = read_lone(gray, mk.enclosing(marks[with_dots & (tall < LETTER_SIZES[1])]), engine)
        if is_print(words):
            baseline = float(np.quantile(marks[with_dots & is_letter, mk.BOTTOM], 0.4))
            found.append(TextLine(words, (baseline, baseline)))
    return found


def read_folios(gray: Pixels, marks: mk.Marks, letter: float, engine: Engine) -> list[TextLine]:
    """The numbers that stand above all the text of a page, or below it.

    Left to Tesseract they are dropped, misread, or taken for accents of the next line.
    """
    phrases, dots = split_dots(marks, letter)
    is_short = mk.widths(phrases) <= FOLIO_WIDTH * letter
    text = phrases[~is_short & (mk.heights(phrases) >= letter)]
    if not len(text):
        return []
    y = mk.centres(phrases)[1]
    is_beyond = (y < text[:, mk.TOP].min()) | (y > text[:, mk.BOTTOM].max() - letter / 2)
    folios = phrases[is_short & is_beyond]
    found = []
    for folio in folios[np.argsort(-mk.heights(folios))[:MAX_FOLIOS]]:
        pieces = dots[mk.within(dots, folio + letter * np.array([0, -0.6, 0, 0]))]
        words = read_lone(gray, mk.enclosing(np.vstack([folio, pieces])), engine)
        if is_print(words) and is_number(words[0].text) and len(words) == 1:
            found.append(TextLine(words, (float(folio[mk.BOTTOM]),) * 2))
    return found


def insert_line(lines: list[TextLine], new: TextLine) -> None:
    """Put a line in reading order: beside the one on its row, or after the nearest above it."""
    left, top, right, bottom = new.box
    middle = (top + bottom) / 2
    boxes = [line.box for line in lines]

    def distance(index: int) -> float:
        box = boxes[index]
        return max(box[0] - right, left - box[2], 0) / 4 + max(top - box[3], 0)

    above = [index for index, box in enumerate(boxes) if box[1] < middle]
    if not above:
        lines.insert(0, new)
        return
    is_foot = all(box[3] < middle for box in boxes)
    index = len(lines) - 1 if is_foot else min(above, key=distance)
    is_before = boxes[index][3] > middle and boxes[index][0] > left
    lines.insert(index + (not is_before), new.moved(0, 0, lines[index].block))


def is_print(words: list[Word]) -> bool:
    """Whether a reading of something that stands alone is good enough to keep."""
    text = " ".join(word.text for word in words)
    if is_number(text):  # any upright stroke reads as a one
        return confidence_of(words) >= (STROKE_CONFIDENCE if text in "1iI" else NUMBER_CONFIDENCE)
    characters = sum(map(str.isalnum, text))
    least = LONG_TEXT_CONFIDENCE if characters >= LONG_TEXT_CHARACTERS else TEXT_CONFIDENCE
    return characters > 1 and confidence_of(words) >= least
