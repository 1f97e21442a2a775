"""Trace a line's baseline and the height of its small letters, and cut it out straight."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tocstream.pages.marks import (
    BOTTOM,
    LEFT,
    RIGHT,
    TOP,
    Marks,
    centres,
    enclosing,
    heights,
    widths,
)
from tocstream.pages.scan import PixelBox, Pixels, Scan, enclose

# Lengths are in heights of the line's letters.
STRETCH = 7
"""The length over which a line counts as straight."""
MAX_DRIFT = 0.5
PUNCTUATION_REACH = 2.2
MARGIN = 0.6
BAND = 1.3
"""To either side of the line's middle."""
MIN_UNDERLINE = 5
MIN_CORE = 0.4
MIN_DOT_AREA = 0.025
MARK_RISES = (-0.4, 1.7)
"""Above the baseline, of the marks that belong to a line."""
ASCENT, DESCENT = 2.2, 1.1
"""A word's box ends here even where its letters touch another line."""

MAX_CURVE_DEGREE = 3
INK_AND_PAPER = (0.02, 0.85)
"""Quantiles of the shades between baseline and x-height."""
MIN_CONTRAST = 100
"""Shades."""
CORE_INK_SHARE = 0.52
"""Rows between baseline and x-height hold at least this share of the median ink of such rows."""

Numbers = NDArray[np.number[Any]]


@dataclass(frozen=True)
class Trace:
    """Where a line runs on a scan."""

    marks: Marks
    left: int
    right: int
    baseline: NDArray[np.float64]
    """Its height at each pixel from `left` to `right`."""
    core: float
    """The height of the small letters, or of the capitals if there are no others."""

    def baseline_at(self, x: float) -> float:
        return float(self.baseline[min(max(round(x) - self.left, 0), len(self.baseline) - 1)])

    def box(self, start: float, stop: float) -> PixelBox:
        """The box of the ink between two shares of the line's length."""
        left, right = (round(self.left + share * len(self.baseline)) for share in (start, stop))
        baseline = self.baseline_at(left)
        inside = [
            mark
            for mark in self._boxes
            if mark[LEFT] < right and mark[RIGHT] > left
            if 2 * (min(mark[RIGHT], right) - max(mark[LEFT], left))
            > min(mark[RIGHT] - mark[LEFT], self.core)
        ]
        if not inside:
            return left, max(0, round(baseline - self.core)), max(right, left + 1), round(baseline)
        ink = enclose(inside)
        return (
            max(ink[LEFT], left),
            max(ink[TOP], round(baseline - ASCENT * self.core)),
            min(ink[RIGHT], right),
            min(ink[BOTTOM], round(baseline + DESCENT * self.core)),
        )

    @cached_property
    def _boxes(self) -> list[PixelBox]:
        """The marks as lists, which are quicker than an array for so few."""
        return list(self.marks.tolist())


def trace_line(scan: Scan, letters: Marks) -> Trace:
    """Follow the band of ink that runs through these letters."""
    size = float(np.sort(heights(letters))[len(letters) // 2])
    left, top, right, bottom = enclosing(letters)
    stretches = max(1, round((right - left) / (STRETCH * size)))
    columns, reach = np.arange(scan.ink.shape[1]), round(BAND * size)
    guide = _fit(*centres(letters), widths(letters), min(1, stretches // 3), columns) - reach
    band = _straightened(scan.ink, left, guide[left:right], 2 * reach)
    shares = cv2.resize(band, (stretches, 2 * reach), interpolation=cv2.INTER_AREA)
    profiles = shares.T.astype(float)
    if right - left > MIN_UNDERLINE * size:
        profiles[:, reach:] *= ~_underlines(band[reach:], round(MIN_UNDERLINE * size), stretches)
    drifts, profile = _aligned(profiles, round(MAX_DRIFT * size))
    places = left + (np.arange(stretches) + 0.5) * (right - left) / stretches
    degree = min(MAX_CURVE_DEGREE, (stretches - 1) // 2)
    guide += _fit(places, drifts, profiles.sum(axis=1) + 1, degree, columns.clip(left, right))
    x_line, base = _core_rows(profile, size)
    core, baseline = max(base - x_line, MIN_CORE * size), guide + base
    beside = scan.marks[(scan.marks[:, BOTTOM] > top - size) & (scan.marks[:, TOP] < bottom + size)]
    marks = _with_small_marks(letters, beside, baseline, core)
    left = max(0, round(marks[:, LEFT].min() - MARGIN * core))
    right = min(len(columns), round(marks[:, RIGHT].max() + MARGIN * core))
    return Trace(marks, left, right, baseline[left:right], core)


def cut_strip(scan: Scan, trace: Trace, core: int, baseline: int, shape: tuple[int, int]) -> Pixels:
    """The line with 255 for ink and its small letters `core` high, standing on row `baseline`.

    `shape` is the strip's height, and what its width must be a multiple of.
    """
    height, step = shape
    scale = trace.core / core
    tops = trace.baseline - baseline * scale
    band = _straightened(scan.gray, trace.left, tops, round(height * scale), paper=255)
    width = max(1, round(band.shape[1] / scale / step)) * step
    method = cv2.INTER_AREA if scale > 1 else cv2.INTER_LINEAR
    strip = cv2.resize(band, (width, height), interpolation=method)
    shades = np.sort(strip[baseline - core : baseline, ::3], axis=None, kind="stable")
    darkest, paper = (int(shades[int(share * len(shades))]) for share in INK_AND_PAPER)
    contrast = max(paper - darkest, MIN_CONTRAST)
    table = np.interp(np.arange(256), (darkest, darkest + contrast), (255, 0))
    return np.asarray(cv2.LUT(strip, table.round().astype(np.uint8)), np.uint8)


def _fit(x: Numbers, y: Numbers, weights: Numbers, degree: int, at: Numbers) -> NDArray[np.float64]:
    """The polynomial nearest to the points, at other places. Too few points flatten it."""
    middle, spread = float(x.mean()), float(np.ptp(x)) + 1
    powers = np.vander((x - middle) / spread, degree + 1)
    weighted = powers.T * weights
    factors = np.linalg.solve(weighted @ powers + 1e-6 * np.eye(degree + 1), weighted @ y)
    return np.asarray(np.polyval(factors, (at - middle) / spread), float)


def _straightened(
    image: Pixels, left: int, tops: NDArray[np.float64], height: int, paper: int = 0
) -> Pixels:
    """`height` rows of the columns from `left` on, each column starting at its own top."""
    rows = np.rint(tops).astype(int)
    band = np.full((max(height, 1), len(rows)), paper, np.uint8)
    edges = [0, *(np.flatnonzero(np.diff(rows)) + 1).tolist(), len(rows)]
    for start, stop in itertools.pairwise(edges):
        top = int(rows[start])
        piece = image[max(top, 0) : max(top + height, 0), left + start : left + stop]
        band[max(-top, 0) :][: len(piece), start:stop] = piece
    return band


def _underlines(band: Pixels, length: int, stretches: int) -> NDArray[np.bool_]:
    """For each stretch, the rows that a rule runs along. They would pass for the letters' feet."""
    thick = cv2.dilate(band, np.ones((2, 1), np.uint8))
    rules = cv2.erode(thick, np.ones((1, length), np.uint8), borderValue=0)
    return np.asarray(cv2.resize(rules, (stretches, len(band)), interpolation=cv2.INTER_AREA).T > 0)


def _aligned(
    profiles: NDArray[np.float64], reach: int
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """How far down each stretch's profile of ink lies, and the sum of them when moved back."""
    padded = np.pad(profiles, ((0, 0), (reach, reach)))
    moved = np.lib.stride_tricks.sliding_window_view(padded, profiles.shape[1], axis=1)
    window = np.hanning(profiles.shape[1]) ** 0.5
    shifts = np.full(len(profiles), reach)
    for _ in range(2):
        profile = moved[np.arange(len(profiles)), shifts].sum(axis=0)
        shifts = (
            moved @ (profile * window) * (1 - 0.02 * np.linspace(-1, 1, 2 * reach + 1) ** 2)
        ).argmax(axis=1)
    return shifts - reach, moved[np.arange(len(profiles)), shifts].sum(axis=0)


def _core_rows(profile: NDArray[np.float64], size: float) -> tuple[int, int]:
    """The run of rows around the middle that is richest in ink."""
    middle, half = len(profile) // 2, max(1, round(0.35 * size))
    level = np.median(profile[middle - half : middle + half])
    gains = np.minimum(profile, level) - CORE_INK_SHARE * level
    gains[gains < 0] *= 2
    up, down = (int(side.cumsum().argmax()) for side in (gains[middle - 1 :: -1], gains[middle:]))
    return middle - 1 - up, middle + 1 + down


def _with_small_marks(
    letters: Marks, marks: Marks, baseline: NDArray[np.float64], core: float
) -> Marks:
    """Add the dots, accents and dashes in a line, and those that follow on at its ends."""
    rise = (baseline[marks[:, LEFT]] - centres(marks)[1]) / core
    small = (heights(marks) < heights(letters).min()) & (
        heights(marks) * widths(marks) > MIN_DOT_AREA * core**2
    )
    marks, found = marks[small & (rise > MARK_RISES[0]) & (rise < MARK_RISES[1])], letters
    while len(marks):
        near = marks[:, RIGHT] > found[:, LEFT].min() - PUNCTUATION_REACH * core
        near &= marks[:, LEFT] < found[:, RIGHT].max() + PUNCTUATION_REACH * core
        if not near.any():
            break
        found, marks = np.concatenate([found, marks[near]]), marks[~near]
    return found
