"""Have Tesseract read phrases from all over a page, pasted into lines, as each call is dear."""

import cv2
import numpy as np

from tocstream.pages.scan import PixelBox, Pixels, Scan, Word
from tocstream.pages.strips import Trace
from tocstream.pages.tesseract import Engine

# Pixels on the pasted line.
CORE, BASELINE, HEIGHT = 20, 46, 72
GAP = 30
LINE_WIDTH = 1500
SMOOTHING = 0.7


def read_phrases(
    scan: Scan, phrases: list[tuple[Trace, PixelBox]], engine: Engine
) -> list[list[Word]]:
    """The words in each box, which lies on the line that is given with it."""
    images = [_upright(scan, trace, box) for trace, box in phrases]
    edges = np.cumsum([0, *(image.shape[1] for image in images)])
    answers: list[list[Word]] = [[] for _ in phrases]
    lines = edges[:-1] // LINE_WIDTH
    for line in np.unique(lines):
        first, stop = np.searchsorted(lines, (line, line + 1)).tolist()
        pasted = cv2.GaussianBlur(np.hstack(images[first:stop]), (0, 0), SMOOTHING)
        for word in engine.read_crop(np.asarray(pasted, np.uint8)):
            ends = edges[first] + np.array(word.box[::2])
            index = int(np.clip(np.searchsorted(edges, ends.mean()) - 1, first, stop - 1))
            left, top, right, bottom = phrases[index][1]
            inside = edges[index] + GAP / 2, edges[index + 1] - GAP / 2
            start, end = np.interp(ends, inside, (left, right)).round().astype(int).tolist()
            answers[index].append(Word(word.text, (start, top, end, bottom), word.confidence))
    return answers


def _upright(scan: Scan, trace: Trace, box: PixelBox) -> Pixels:
    """The box's print at the common size and on the common baseline, with half a gap each side."""
    left, top, right, bottom = box
    crop, zoom = (
        scan.gray[top : max(bottom, top + 1), left : max(right, left + 1)],
        CORE / trace.core,
    )
    size = round(crop.shape[1] * zoom) + GAP, HEIGHT
    if not crop.size:
        return np.full(size[::-1], 255, np.uint8)
    rise = trace.baseline_at((left + right) / 2) - top
    matrix = np.array([[zoom, 0, GAP / 2], [0, zoom, BASELINE - rise * zoom]])
    return np.asarray(cv2.warpAffine(crop, matrix, size, borderValue=255), np.uint8)
