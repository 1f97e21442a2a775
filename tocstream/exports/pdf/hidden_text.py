"""The invisible text that makes a scanned page searchable."""

import math
import re
import statistics
import unicodedata
from collections.abc import Iterator

import pymupdf
from rapidfuzz import fuzz

from tocstream.exports.characters import one_line
from tocstream.exports.pdf.font import InvisibleFont
from tocstream.exports.pdf.objects import numbers
from tocstream.pages.geometry import as_affine, holds, move, move_box
from tocstream.schemas.layout import Affine, Layout, Line, Span

INVISIBLE = 3
"""PDF's text rendering mode."""
MAX_DRIFT_EM = 0.24
"""How far words follow a skewed line up or down. Poppler splits a line that drifts by 0.5."""
MIN_POINTS = 0.1
MIN_SPACE_EM, MAX_SPACE_EM = 0.2, 1.0
HIDDEN_SHARE = 0.2
"""A page that hides this share of our characters has a layer already."""
PRESENT_SHARE = 0.5
"""So has one that holds this share of our words, perhaps beneath its image."""
SAME_WORD_RATIO = 60
LEFT_TO_RIGHT_RUN = re.compile(r"l+(?:nl+)*|.")
DIRECTIONS = {"R": "r", "AL": "r", "L": "l", "EN": "l", "AN": "l"}


def missing_lines(page: pymupdf.Page, layout: Layout) -> list[Line]:
    """What OCR read that the page's own text lacks; nothing if it has a text layer already."""
    present = page.get_text("words")
    if not present:
        return layout.lines
    spans = [span for line in layout.lines for span in line.spans]
    hidden = sum(
        len(run["chars"])
        for run in page.get_texttrace()
        if run["type"] == INVISIBLE or not run["opacity"]
    )
    if hidden > HIDDEN_SHARE * sum(len(span.text) for span in spans):
        return []
    to_page = as_affine(pymupdf.Matrix(layout.to_master) * page.derotation_matrix)

    def is_missing(span: Span) -> bool:
        box = move_box(span.box, to_page)
        here = (word[4] for word in present if holds(word[:4], box))
        return all(fuzz.ratio(text, span.text.strip()) < SAME_WORD_RATIO for text in here)

    lines = [Line(list(filter(is_missing, ln.spans)), ln.box, ln.baseline) for ln in layout.lines]
    missing = sum(len(line.spans) for line in lines)
    return lines if missing > (1 - PRESENT_SHARE) * len(spans) else []


def set_text(
    document: pymupdf.Document, lines: list[Line], to_page: pymupdf.Matrix, font: InvisibleFont
) -> tuple[str, dict[str, int]]:
    """The operators that draw `lines`, and their fonts. `to_page` maps them onto the page.

    The words are level even on a skewed scan, since extractors break slanted words apart.
    """
    turn = round(math.degrees(math.atan2(to_page.b, to_page.a)) / 90) * 90
    level = pymupdf.Matrix(1, -1) * pymupdf.Matrix(turn)
    to_level = as_affine(to_page * ~level)
    weights = sorted({span.bold for line in lines for span in line.spans})
    faces = {bold: font.face(document, bold=bold) for bold in weights}
    words = "\n".join(word for line in lines for word in _draw(line, to_level, font, faces))
    content = f"q {numbers(*level)} cm BT {INVISIBLE} Tr\n{words}\nET Q\n"
    return content, {f"Hidden{face}": face for face in faces.values()}


def _draw(line: Line, matrix: Affine, font: InvisibleFont, faces: dict[bool, int]) -> Iterator[str]:
    spans = sorted((span for span in line.spans if span.text.strip()), key=lambda span: span.box[0])
    if not spans:
        return
    size = statistics.median(span.size for span in spans) * math.hypot(matrix[2], matrix[3])
    size = max(size, MIN_POINTS)
    middle = move((line.box[0] + line.box[2]) / 2, line.baseline, matrix)[1]
    drift = MAX_DRIFT_EM * size
    starts = [move(span.box[0], line.baseline, matrix) for span in spans]
    for span, (left, y), following in zip(spans, starts, [*starts[1:], None], strict=True):
        right = move(span.box[2], line.baseline, matrix)[0]
        if following:
            right = min(right, following[0] - MIN_SPACE_EM * size)
        y = min(max(y, middle - drift), middle + drift)
        word = visual_order(one_line(span.text).strip())
        codes = font.encode(word, (right - left) / size) if word else ""
        if following:
            codes += font.encode(" ", min((following[0] - right) / size, MAX_SPACE_EM))
        yield f"/Hidden{faces[span.bold]} {size:.2f} Tf 1 0 0 -1 {left:.2f} {y:.2f} Tm<{codes}>Tj"


def visual_order(word: str) -> str:
    """A word's characters from left to right, which is how extractors expect to find them."""
    if word.isascii():
        return word
    directions = "".join([DIRECTIONS.get(unicodedata.bidirectional(c), "n") for c in word])
    if "r" not in directions:
        return word
    runs = [word[slice(*run.span())] for run in LEFT_TO_RIGHT_RUN.finditer(directions)]
    return "".join(reversed(runs))
