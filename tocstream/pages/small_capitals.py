"""Read small capitals, which Tesseract takes for lower case: it makes "Tue Farry" of THE FAIRY."""

import cv2
import numpy as np

from tocstream.pages import marks as mk
from tocstream.pages.scan import Pixels, TextLine, confidence_of, enclose
from tocstream.pages.tesseract import Engine

CONFIDENCE_SLACK = 0.1
"""Lower case does not read as capitals by chance, so the second reading may be less sure."""
TALL = 1.18
"""A mark this many times as tall as the line's small ones is a full capital."""
MAX_TALL_SHARE = 0.5
MAX_DESCENDERS = 2
"""Old-style figures and brackets descend too, but more than this is lower case."""
MIN_CAPITALS_SHARE = 0.9
"""Of the letters of the second reading."""


def reread_small_capitals(
    line: TextLine, gray: Pixels, marks: mk.Marks, engine: Engine
) -> TextLine:
    """The line in capitals, if it reads better once its full capitals are shrunk to match."""
    marks = marks[mk.within(marks, line.box)]
    if not len(marks) or line.text == line.text.upper():
        return line
    marks = mk.letters(marks, float(np.median(mk.heights(marks))))
    small = float(np.quantile(mk.heights(marks), 0.3))
    tall = marks[mk.heights(marks) > TALL * small]
    if not 0 < len(tall) <= MAX_TALL_SHARE * len(marks):
        return line
    if np.count_nonzero(tall[:, mk.BOTTOM] > max(line.baseline) + small / 4) > MAX_DESCENDERS:
        return line
    x, y, right, bottom = enclose([line.box, mk.enclosing(marks)])
    crop = gray[y:bottom, x:right].copy()
    for left, top, right, bottom in (tall - (x, y, x, y)).tolist():
        letter = crop[top:bottom, left:right].copy()
        crop[max(0, top - 2) : bottom, left:right] = 255
        size = right - left, round(small)
        crop[bottom - size[1] : bottom, left:right] = cv2.resize(
            letter, size, interpolation=cv2.INTER_AREA
        )
    words = [word.moved(x, y) for word in engine.read_crop(crop)]
    text = "".join(word.text for word in words)
    is_capitals = sum(map(str.isupper, text)) > MIN_CAPITALS_SHARE * sum(map(str.isalpha, text))
    if is_capitals and confidence_of(words) > confidence_of(line.words) - CONFIDENCE_SLACK:
        return TextLine(words, line.baseline, line.block)
    return line
