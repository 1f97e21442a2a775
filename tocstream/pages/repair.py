"""Read by OCR the lines of a text layer whose font has a wrong character map."""

import numpy as np
from msgspec.structs import replace
from rapidfuzz import fuzz

from tocstream.pages.files import PageFile
from tocstream.pages.images import render_page
from tocstream.pages.scan import Pixels, confidence_of
from tocstream.pages.tesseract import Engine
from tocstream.schemas.layout import Layout, Line

PIXELS_PER_POINT = 3.5
MAX_SIDE_PIXELS = 5000
TRIAL_LINES = 3
MIN_CONFIDENCE = 0.7
SAME_TEXT_PERCENT = 50


def repair_fonts(file: PageFile, layout: Layout, fonts: list[str], engine: Engine) -> Layout:
    """Replace a font's lines if Tesseract, tried on a few, is sure that they say something else.

    The lines keep their exact size, style and place, which OCR of the page could only estimate.
    """
    zoom = min(PIXELS_PER_POINT, MAX_SIDE_PIXELS / max(layout.width, layout.height))
    gray = np.asarray(render_page(file, layout, round(layout.width * zoom)).convert("L"))
    lines = list(layout.lines)
    for font in fonts:
        shares = {index: _characters(line, font) for index, line in enumerate(lines)}
        ranked = sorted(filter(shares.__getitem__, shares), key=lambda index: -shares[index])
        # Only lines that are mostly in the font can show whether it is wrong.
        tried = [index for index in ranked if 2 * shares[index] > len(lines[index].text)]
        trials = {index: _reread(lines[index], gray, zoom, engine) for index in tried[:TRIAL_LINES]}
        refuted = sum(_refutes(line, lines[index]) for index, line in trials.items())
        if 2 * refuted >= max(len(trials), 1):
            for index in ranked:
                lines[index] = trials.get(index) or _reread(lines[index], gray, zoom, engine)
    return replace(layout, lines=[line for line in lines if line.text])


def _characters(line: Line, font: str) -> int:
    return line.horizontal * sum(len(span.text.strip()) for span in line.spans if span.font == font)


def _refutes(reading: Line, line: Line) -> bool:
    is_sure = reading.spans[0].confidence >= MIN_CONFIDENCE
    return is_sure and fuzz.ratio(line.text, reading.text) < SAME_TEXT_PERCENT


def _reread(line: Line, gray: Pixels, zoom: float, engine: Engine) -> Line:
    main = max(line.spans, key=lambda span: len(span.text))
    left, _, right, _ = line.box
    top, bottom = line.baseline - 0.9 * main.size, line.baseline + 0.27 * main.size
    x0, y0, x1, y1 = (max(0, round(edge * zoom)) for edge in (left, top, right + 1, bottom))
    crop = gray[y0:y1, x0:x1]
    words = []
    if crop.size:
        paper = int(np.median(crop))
        words = engine.read_crop(~np.abs(crop.astype(np.int16) - paper).astype(np.uint8))
    text = " ".join(word.text for word in words)
    span = replace(main, text=text, box=line.box, confidence=confidence_of(words))
    return replace(line, spans=[span])
