"""Trace a line's baseline and the height of its small letters, and cut it out straight."""

import itertools
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from tocstream.pages.marks import BOTTOM, LEFT, RIGHT, TOP, Marks, centres, heights, widths
from tocstream.pages.scan import PixelBox, Pixels, Scan

# Lengths are in heights of the line's letters.
STRETCH = 7
"""The length over which a line counts as straight."""
MAX_DRIFT = 0.5
PUNCTUATION_REACH = 2.2
MARGIN = 0.6
CORE_INK_SHARE = 0.52
"""Rows between baseline and x-height hold at least this share of the median ink of such rows."""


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

    def with_core(self, core: float) -> "Trace":
        return replace(self, core=core)

    def baseline_at(self, x: float) -> float:
        return float(self.baseline[min(max(round(x) - self.left, 0), len(self.baseline) - 1)])

    def box(self, start: float, stop: float) -> PixelBox:
        """The box of the ink between two shares of the line's length."""
        left, right = (round(self.left + share * len(self.baseline)) for share in (start, stop))
        lefts, tops = self.marks[:, LEFT], self.marks[:, TOP]
        rights, bottoms = self.marks[:, RIGHT], self.marks[:, BOTTOM]
        inside = np.minimum(rights, right) - np.maximum(lefts, left) > np.minimum(
            widths(self.marks) / 2, self.core / 2
        )
        baseline = self.baseline_at(left)
        if not inside.any():
            return left, max(0, round(baseline - self.core)), max(right, left + 1), round(baseline)
        return (
            max(left, int(lefts[inside].min())),
            max(int(tops[inside].min()), round(baseline - 2.2 * self.core)),
            min(right, int(rights[inside].max())),
            min(int(bottoms[inside].max()), round(baseline + 1.1 * self.core)),
        )


def trace_line(scan: Scan, letters: Marks) -> Trace:
    """Follow the band of ink that runs through these letters."""
    size = float(np.median(heights(letters)))
    left, right = int(letters[:, LEFT].min()), int(letters[:, RIGHT].max())
    across, down = centres(letters)
    stretches = max(1, round((right - left) / (STRETCH * size)))
    guide = _curve(across, down, widths(letters), min(1, stretches // 3))
    reach = round(1.3 * size)
    rows = guide(np.arange(left, right)) - reach
    band = _straightened(scan.ink, left, rows, 2 * reach)
    profiles = cv2.resize(band, (stretches, 2 * reach), interpolation=cv2.INTER_AREA).T.astype(
        float
    )
    drifts, profile = _aligned(profiles, round(MAX_DRIFT * size))
    places = left + (np.arange(stretches) + 0.5) * (right - left) / stretches
    drift = _curve(places, drifts, profiles.sum(axis=1) + 1, min(3, (stretches - 1) // 2))
    top, bottom = _core_rows(profile, size)
    core = max(bottom - top, 0.4 * size)

    def baseline_at(x: NDArray[np.number]) -> NDArray[np.float64]:
        return np.asarray(
            guide(x)
            + drift(np.clip(x, places[0] - 3 * size, places[-1] + 3 * size))
            - reach
            + bottom
        )

    marks = np.concatenate(
        [letters, _small_marks(scan, letters, baseline_at(centres(scan.marks)[0]), core)]
    )
    left = max(0, round(marks[:, LEFT].min() - MARGIN * core))
    right = min(scan.ink.shape[1], round(marks[:, RIGHT].max() + MARGIN * core))
    return Trace(marks, left, right, baseline_at(np.arange(left, right)), core)


def cut_strip(scan: Scan, trace: Trace, core: int, baseline: int, shape: tuple[int, int]) -> Pixels:
    """The line with 255 for ink and its small letters `core` high, standing on row `baseline`.

    `shape` is the strip's height, and what its width must be a multiple of.
    """
    height, step = shape
    scale = trace.core / core
    band = _straightened(
        scan.gray, trace.left, trace.baseline - baseline * scale, round(height * scale), 255
    )
    width = max(1, round(band.shape[1] / scale / step)) * step
    method = cv2.INTER_AREA if scale > 1 else cv2.INTER_LINEAR
    strip = cv2.resize(band, (width, height), interpolation=method)
    darkest, paper = np.quantile(strip[baseline - core : baseline, ::2], (0.02, 0.85))
    gain = 255 / max(paper - darkest, 100)
    return np.asarray(
        cv2.addWeighted(strip, -gain, strip, 0, gain * max(paper, darkest + 100)), np.uint8
    )


def _curve(
    x: NDArray[np.float64], y: NDArray[np.number], weights: NDArray[np.number], degree: int
) -> np.poly1d:
    degree = min(degree, len(np.unique(x)) - 1)
    return np.poly1d(np.polyfit(x, y.astype(float), degree, w=np.sqrt(weights.astype(float))))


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
    return middle - 1 - int(gains[middle - 1 :: -1].cumsum().argmax()), middle + 1 + int(
        gains[middle:].cumsum().argmax()
    )


def _small_marks(scan: Scan, letters: Marks, baselines: NDArray[np.float64], core: float) -> Marks:
    """The dots, accents and dashes in a line, and those that follow on at its ends."""
    marks = scan.marks
    rise = (baselines - centres(marks)[1]) / core
    small = (heights(marks) < heights(letters).min()) & (
        heights(marks) * widths(marks) > 0.025 * core**2
    )
    marks = marks[small & (rise > -0.4) & (rise < 1.7)]
    found = letters
    for _ in range(3):
        left = found[:, LEFT].min() - PUNCTUATION_REACH * core
        right = found[:, RIGHT].max() + PUNCTUATION_REACH * core
        near = marks[(marks[:, RIGHT] > left) & (marks[:, LEFT] < right)]
        found = np.concatenate([letters, near])
    return near
