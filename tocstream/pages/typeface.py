"""The size, weight and slant of scanned type, measured on the ink."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from tocstream.pages import marks as mk
from tocstream.pages.scan import Scan, TextLine

TALL_LETTER_EMS, SMALL_LETTER_EMS = 0.70, 0.48
"""Capitals and ascenders vary less between faces than the x-height, so they count first."""
_TALL_LETTER = re.compile(r"[^acegijmnopqrstuvwxyzà-ÿ\W]")

ON_BASELINE, LETTER_RISES = 0.15, (0.3, 1.3)
"""As shares of how far the line rises above its baseline."""

BAND_EMS = (0.40, 0.06)
"""Above the baseline: where stems are measured, clear of their serifs."""
WIDEST_STEM_EMS = 0.28
PLAIN_QUANTILE = 0.4
BOLD_STEM = 1.26
"""Times the stem that the page's plain text would have at the same size."""
THINNEST_BOLD_EMS = 0.102
"""Beside a light face, a regular one is not bold yet."""
STEM_GROWTH = 0.75
"""Stems grow with this power of the size, since ink spreads as much in small type as in large."""
PLAIN_STEM_EMS, PLAIN_PRIOR_STEMS = 0.095, 40
"""What is assumed of plain text, and how many measured stems that assumption is worth."""
UNDERLINE_EMS, UNDERLINED_SHARE = (0.06, 0.25), 0.8
ITALIC_LEAN = 0.11
LEAD_COST = 2.0
"""The evidence needed to set only the opening words of a line apart, in stems."""


class Face(NamedTuple):
    size: float
    """The em, in pixels."""
    bold: bool
    italic: bool


@dataclass(frozen=True)
class _Strokes:
    """A line's size, and for each word its number of stems, their width and their lean."""

    size: float
    stems: NDArray[np.float64]
    width: NDArray[np.float64]
    lean: NDArray[np.float64]

    @property
    def weight(self) -> NDArray[np.float64]:
        """Stem width on a log scale, the same for one face at any size."""
        return np.log(np.maximum(self.width, 0.5)) - STEM_GROWTH * math.log(self.size)


def measure_faces(scan: Scan, lines: list[TextLine]) -> list[list[Face]]:
    """The face of each word. Weight is judged against the plain text of the same page."""
    if not lines:
        return []
    measured = [_strokes(scan, line, _size(scan.marks, line)) for line in lines]
    size = float(np.median([strokes.size for strokes in measured]))
    assumed = math.log(PLAIN_STEM_EMS * size ** (1 - STEM_GROWTH))
    weights = np.concatenate([[assumed], *(strokes.weight for strokes in measured)])
    stems = np.concatenate([[PLAIN_PRIOR_STEMS], *(strokes.stems for strokes in measured)])
    plain = np.quantile(weights, PLAIN_QUANTILE, weights=stems, method="inverted_cdf")
    faces = []
    for strokes in measured:
        thinnest = math.log(THINNEST_BOLD_EMS * strokes.size ** (1 - STEM_GROWTH))
        least = max(plain + math.log(BOLD_STEM), thinnest)
        bold = _opening((strokes.weight - least) / math.log(BOLD_STEM), strokes.stems)
        italic = _opening(strokes.lean / ITALIC_LEAN - 1, strokes.stems)
        count = len(strokes.stems)
        faces.append([Face(strokes.size, word < bold, word < italic) for word in range(count)])
    return faces


def is_underlined(scan: Scan, line: TextLine, size: float) -> bool:
    """Whether a rule runs close under the line, and ends where the line does."""
    left, _, right, _ = line.box
    baseline, reach = sum(line.baseline) / 2, round(2 * size)
    top, bottom = (round(baseline + ems * size) for ems in UNDERLINE_EMS)
    inked = np.asarray(scan.ink[top:bottom].any(axis=0))
    runs_on = inked[right + reach : right + 2 * reach].any()
    is_long = right - left > reach
    return bool(is_long and inked[left:right].mean() > UNDERLINED_SHARE and not runs_on)


def _opening(evidence: NDArray[np.float64], stems: NDArray[np.float64]) -> int:
    """How many words from the start have a trait: none, all, or with more evidence a few."""
    gains = np.concatenate([[0], np.cumsum(np.clip(evidence, -1, 1) * stems)])
    gains[1:-1] -= LEAD_COST
    return int(gains.argmax())


def _size(marks: mk.Marks, line: TextLine) -> float:
    left, top, right, bottom = line.box
    marks = marks[mk.within(marks, line.box)]
    baseline = np.interp(mk.centres(marks)[0], (left, right), line.baseline)
    rise = max(sum(line.baseline) / 2 - top, (bottom - top) / 2, 1)
    stands = np.abs(marks[:, mk.BOTTOM] - baseline) <= ON_BASELINE * rise + 1
    heights = np.sort(mk.heights(marks[stands]))
    heights = heights[(heights > LETTER_RISES[0] * rise) & (heights < LETTER_RISES[1] * rise)]
    share = len(_TALL_LETTER.findall(line.text)) / max(1, sum(map(str.isalnum, line.text)))
    ems = TALL_LETTER_EMS if share else SMALL_LETTER_EMS
    if not heights.size:
        return rise / ems
    count = max(1, round((share or 1 / 2) * heights.size))
    heights = heights[-count:] if share else heights[:count]
    middle = heights[count // 2]
    return float(heights[np.abs(heights - middle) <= mk.SIZE_SPREAD / 2 * middle].mean()) / ems


def _strokes(scan: Scan, line: TextLine, size: float) -> _Strokes:
    left, _, right, _ = line.box
    baseline = sum(line.baseline) / 2
    top = max(0, round(baseline - BAND_EMS[0] * size))
    band = (
        scan.ink[top : max(top + 2, round(baseline - BAND_EMS[1] * size)), max(0, left) : right]
        // 255
    )
    count = len(line.words)
    if min(band.shape) < 2:
        return _Strokes(size, np.zeros(count), np.ones(count), np.zeros(count))
    band = np.pad(band, ((0, 0), (2, 2)))
    bars = cv2.morphologyEx(
        band, cv2.MORPH_OPEN, np.ones((1, int(WIDEST_STEM_EMS / 2 * size) * 2 + 3), np.uint8)
    )
    stems = band - bars
    shift = max(1, round(size / 24))
    drop = min(4 * shift, len(band) - 1)
    upper, lower = stems[:-drop], stems[drop:]
    columns = [
        stems,
        stems > np.roll(stems, 1, axis=1),
        upper & np.roll(lower, shift, axis=1),
        upper & np.roll(lower, -shift, axis=1),
    ]
    totals = np.cumsum([image.sum(axis=0) for image in columns], axis=1, dtype=np.float64)
    edges = np.array([(word.box[0], word.box[2] + 2) for word in line.words]) - max(0, left)
    edges = edges.clip(0, band.shape[1] - 1)
    area, runs, forward, backward = np.abs(totals[:, edges[:, 1]] - totals[:, edges[:, 0]])
    lean = (forward - backward) / np.maximum(forward + backward, 1)
    return _Strokes(size, runs / len(band), area / np.maximum(runs, 1), lean)
