"""Read a few characters that stand alone, such as a page number.

Tesseract finds no line in one or two characters, and has no context to read them in. So it is
also given rows of copies, and the readings vote.
"""

import re
from collections import defaultdict

import cv2
import numpy as np

from tocstream.pages import marks as mk
from tocstream.pages.light import find_ink
from tocstream.pages.scan import PixelBox, Pixels, Word, confidence_of
from tocstream.pages.tesseract import Engine

_ROMAN = "(?=[ivxl])(xl|l?x{0,3})(ix|iv|v?i{0,3})"
_NUMBER = re.compile(rf"[-–—(\[]?(\d+([-–—.]\d+)*|{_ROMAN}|{_ROMAN.upper()})[-–—)\].]?")
_NO_WORD = re.compile(r".*\d.*|[lI|]+")
_LOOK_ALIKES = str.maketrans("OoIilrt|!Ss§Bzg", "001111111555829")
"""What Tesseract makes of digits, above all of old-style ones."""
SURE = 0.9
COPIES = 3
COPY_PIXELS = (30, 20)
"""The heights at which copies are read."""
LONGEST_NUMBER = 4.5
"""In heights of the box."""
DIGIT_WIDTH, WIDEST_DIGIT = 0.66, 1.12
"""Of its height."""
NUMBER_BONUS = 0.35
"""Added to the confidence of a reading that is a number, which is what such print mostly is."""
COUNT_BONUS = 0.6
"""Added where a reading has a character for each digit that seems to be there."""


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def read_lone(gray: Pixels, box: PixelBox, engine: Engine, *, digits: bool = False) -> list[Word]:
    """The words in a box that fits them closely. With `digits` even `so` is taken for 50."""
    left, top, right, bottom = box
    x, y = max(0, left - 2), max(0, top - 2)
    crop = gray[y : bottom + 2, x : right + 2]
    words = [word.moved(x, y) for word in engine.read_crop(crop)]
    if right - left > LONGEST_NUMBER * (bottom - top):
        return words
    count = _count_digits(crop)
    readings = [Word(" ".join(word.text for word in words), box, confidence_of(words))] * bool(
        words
    )
    for height in COPY_PIXELS:
        if any(
            w.confidence >= SURE and w.text.isdecimal() and len(w.text) == count for w in readings
        ):
            break
        readings += _read_copies(crop, height, engine)
    votes: defaultdict[str, list[float]] = defaultdict(list)
    for word in readings:
        votes[
            _as_digits(word.text) if digits or _NO_WORD.fullmatch(word.text) else word.text
        ].append(word.confidence)

    def support(text: str) -> float:
        fits = sum(map(str.isalnum, text)) == count
        return sum(c**2 + NUMBER_BONUS * is_number(text) + COUNT_BONUS * fits for c in votes[text])

    best = max(votes, key=support, default=None)
    return [Word(best, box, max(votes[best]))] if best else []


def _count_digits(crop: Pixels) -> int:
    """How many digits the marks would be. Those that touch count by their width."""
    marks = mk.find_marks(find_ink(crop))
    marks = marks[2.5 * mk.heights(marks) > len(crop)]
    shapes = mk.widths(marks) / mk.heights(marks)
    return int(np.where(shapes < WIDEST_DIGIT, 1, np.maximum(2, shapes // DIGIT_WIDTH)).sum())


def _as_digits(text: str) -> str:
    bare = text.strip("-–—_.,:;'‘’ ")
    digits = bare.translate(_LOOK_ALIKES)
    return digits if digits.isdecimal() and not is_number(bare) else text


def _read_copies(crop: Pixels, height: int, engine: Engine) -> list[Word]:
    zoom = height / len(crop)
    size = max(1, round(crop.shape[1] * zoom)), height
    copy = cv2.resize(crop, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    spaced = np.pad(copy, ((0, 0), (height // 2, height // 2)), constant_values=255)
    words = engine.read_crop(np.tile(spaced, COPIES).astype(np.uint8))
    if len(words) == 1:  # the copies may have been read as one word
        unit = words[0].text[: len(words[0].text) // COPIES]
        return [Word(unit, words[0].box, words[0].confidence)] * (unit * COPIES == words[0].text)
    return words if len(words) == COPIES else []
