"""Even out the light on a page, and tell ink from paper."""

from dataclasses import dataclass

import cv2
import numpy as np

from tocstream.pages.scan import Pixels

MAP_CELLS = 200
"""Along the longer side of the map of the paper's brightness."""
MAP_WINDOW_CELLS = 9
"""Anything dark and narrower than this is print, not shadow."""
DEEPEST_SHADOW = 0.35
"""Of the brightest paper. What is darker is a border or a picture, and stays dark."""
DARKEST_PAPER = 40
"""Of 255. Brightening anything darker would make print of the sensor's noise."""
FAINTEST_INK = 0.82
"""Of the paper's brightness. What is lighter is grain, or shows through from the other side."""
INK_THRESHOLD = 140
"""On an evenly lit page."""


@dataclass(frozen=True)
class Lighting:
    """The paper's brightness across a page, and the tone curve for what is left without it."""

    paper: Pixels
    curve: Pixels
    contrast: float | None

    def even(self, gray: Pixels) -> Pixels:
        """The page, at any scale, as black print on white paper."""
        return np.asarray(cv2.LUT(_divide(gray, self.paper), self.curve), np.uint8)


def measure_lighting(gray: Pixels) -> Lighting:
    paper = _paper_map(gray)
    flat = _divide(gray, paper)
    white = max(float(np.median(flat[::4, ::4])), 200)
    # Borders are left out, or they would pass for the ink and the ink for paper.
    height, width = flat.shape
    middle = flat[height // 10 : height - height // 10, width // 10 : width - width // 10]
    threshold = min(cv2.threshold(middle, 0, 255, cv2.THRESH_OTSU)[0], FAINTEST_INK * white)
    dark = middle[middle <= threshold]
    black = float(np.quantile(dark[:: 1 + dark.size // 20_000], 0.1)) if dark.size else 0
    threshold = max(threshold, (black + white) / 2)
    tones = [black, threshold, white - (white - threshold) / 6]
    curve = np.interp(np.arange(256), tones, [0, INK_THRESHOLD, 255]).astype(np.uint8)
    contrast = (white - black) / 255 * float(np.median(paper)) / 255 if dark.size else None
    return Lighting(paper, curve, contrast)


def find_ink(even: Pixels) -> Pixels:
    return np.asarray(cv2.threshold(even, INK_THRESHOLD, 255, cv2.THRESH_BINARY_INV)[1], np.uint8)


def _paper_map(gray: Pixels) -> Pixels:
    cell = max(1, max(gray.shape) // MAP_CELLS)
    brightest = cv2.dilate(cv2.blur(gray, (3, 3)), np.ones((cell, cell), np.uint8))[::cell, ::cell]
    window = np.ones((MAP_WINDOW_CELLS, MAP_WINDOW_CELLS), np.uint8)
    paper = cv2.blur(cv2.morphologyEx(brightest, cv2.MORPH_CLOSE, window), (3, 3))
    return np.maximum(paper, max(DARKEST_PAPER, int(DEEPEST_SHADOW * int(paper.max())))).astype(
        np.uint8
    )


def _divide(gray: Pixels, paper: Pixels) -> Pixels:
    if paper.min() == 255:
        return gray
    return np.asarray(cv2.divide(gray, cv2.resize(paper, gray.shape[::-1]), scale=255), np.uint8)
