"""Which way up a page lies, and how far it is skewed.

The letters' positions give the skew and suggest whether lines run across or down. Tesseract then
reads a few words, which settles it in any script at a hundredth of the cost of reading the page.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from tocstream.pages import marks as mk
from tocstream.pages.scan import Pixels
from tocstream.pages.tesseract import Engine

MAX_SKEW_DEGREES = 12
SKEW_STEPS_DEGREES = (0.4, 0.05)
MIN_PEAK, PLATEAU = 1.2, 0.99
"""The best angle's score over the usual one; and the share of it that is as good."""
MIN_SKEW_LETTERS = 12
MAX_SKEW_LETTERS = 1500

STRIP_LETTERS = 13
"""The length of a strip that is read, in letter heights."""
SAME_LINE = 0.55
"""In letter heights."""
FULL_STRIP = 0.8
"""The share of a line that letters fill."""
CLEARLY_ACROSS = 1.25
"""When strips are this much fuller across than down, sideways is not tried."""
STRIP_SEEDS = 48
STRIP_LETTER_PIXELS, MAX_STRIP_ZOOM = 20, 3
MAX_STRIPS = 6
SURE_CONFIDENCE, SURE_CHARACTERS = 0.85, 8
"""One strip that reads this well is the right way up."""
DECISIVE_LEAD = 9.0
"""In characters read with certainty: enough to stop trying."""
TURNING_LEAD, TURNING_CONFIDENCE = 4.0, 0.55
"""The least for which a page is turned, since most pages are upright."""


@dataclass(frozen=True)
class Pose:
    quarter_turns: int = 0
    """Anticlockwise, to set the page upright."""
    skew: float | None = None
    """In degrees, anticlockwise, to level it after that. None without enough print."""
    letter_height: float = 0
    confidence: float | None = None
    """Tesseract's, on the strips that it read."""

    @property
    def degrees(self) -> float:
        return 90 * self.quarter_turns + (self.skew or 0)


@dataclass
class _Trial:
    """One way up, and how well the strips have read that way."""

    pose: Pose
    strips: NDArray[np.float64]
    """The centre, length and height of each, best first."""
    characters: int = 0
    confident: float = 0
    certain: float = 0

    @property
    def confidence(self) -> float:
        return self.confident / max(self.characters, 1)

    def read(self, index: int, gray: Pixels, engine: Engine) -> None:
        if index >= len(self.strips):
            return
        x, y, length, height = self.strips[index]
        zoom = min(STRIP_LETTER_PIXELS / self.pose.letter_height, MAX_STRIP_ZOOM)
        size = math.ceil(length * zoom), math.ceil(height * zoom)
        matrix = cv2.getRotationMatrix2D((x, y), self.pose.degrees, zoom)
        matrix[:, 2] += size[0] / 2 - x, size[1] / 2 - y
        for word in engine.read_crop(
            np.asarray(cv2.warpAffine(gray, matrix, size, borderValue=255))
        ):
            count = sum(map(str.isalnum, word.text))
            self.characters += count
            self.confident += count * word.confidence
            self.certain += count * word.confidence**3


def find_pose(gray: Pixels, marks: mk.Marks, engine: Engine) -> Pose:
    """The pose of an evenly lit page, from its marks."""
    across, across_fill = _trials(marks, gray.shape, sideways=False)
    down, down_fill = _trials(marks, gray.shape, sideways=True)
    upright = across[0]
    trials = across if across_fill > CLEARLY_ACROSS * down_fill else across + down
    for index in range(MAX_STRIPS):
        upright.read(index, gray, engine)
        is_sure = upright.confidence >= SURE_CONFIDENCE and upright.characters >= SURE_CHARACTERS
        if is_sure and across_fill >= down_fill:
            break
        for trial in trials[1:]:
            trial.read(index, gray, engine)
        *_, second, first = sorted(trial.certain for trial in trials)
        if first - second >= DECISIVE_LEAD:
            break
    best = max(trials, key=lambda trial: trial.certain)
    if best.certain - upright.certain < TURNING_LEAD or best.confidence < TURNING_CONFIDENCE:
        best = upright
    pose = best.pose
    confidence = best.confidence if best.characters >= SURE_CHARACTERS else None
    return Pose(pose.quarter_turns, pose.skew, pose.letter_height, confidence)


def _trials(
    marks: mk.Marks, shape: tuple[int, ...], *, sideways: bool
) -> tuple[list[_Trial], float]:
    """The two ways up in which lines run along one axis, and how well letters fill such lines."""
    if sideways:
        marks = marks[:, [mk.TOP, mk.LEFT, mk.BOTTOM, mk.RIGHT]]
    height = mk.letter_height(marks, shape)
    letters = mk.letters(marks, height)
    skew = _skew(letters, height)
    strips, fill = _strips(letters, height, skew or 0)
    if sideways:  # transposing is a mirror, which reverses angles
        strips, skew = strips[:, [1, 0, 2, 3]], skew and -skew
    return [_Trial(Pose(turns + sideways, skew, height), strips) for turns in (0, 2)], fill


def _skew(letters: mk.Marks, height: float) -> float | None:
    """The angle at which the letters' feet, or in hanging scripts their heads, line up best."""
    if len(letters) < MIN_SKEW_LETTERS:
        return None
    letters = letters[:: 1 + len(letters) // MAX_SKEW_LETTERS]
    x = mk.centres(letters)[0]

    def alignments(angles: NDArray[np.float64], bin_height: float) -> NDArray[np.float64]:
        total = np.zeros(len(angles))
        for edge in (mk.TOP, mk.BOTTOM):
            y = (letters[:, edge] - np.tan(np.radians(angles))[:, None] * x) / bin_height
            y -= y.min(axis=1, keepdims=True)
            span = int(y.max()) + 1
            bins = y.astype(np.intp) + span * np.arange(len(angles))[:, None]
            counts = np.bincount(bins.ravel(), minlength=span * len(angles)).reshape(-1, span)
            total += (cv2.blur(counts.astype(np.float32), (3, 1)) ** 2).sum(axis=1)
        return total

    coarse, fine = SKEW_STEPS_DEGREES
    angles = np.arange(-MAX_SKEW_DEGREES, MAX_SKEW_DEGREES + fine, coarse, dtype=np.float64)
    scores = alignments(angles, height / 6)
    if scores.max() < MIN_PEAK * np.median(scores):
        return None
    angles = angles[scores.argmax()] + np.arange(-coarse, coarse + fine / 2, fine)
    scores = alignments(angles, height / 12)
    return float(angles[scores >= PLATEAU * scores.max()].mean())


def _strips(letters: mk.Marks, height: float, skew: float) -> tuple[NDArray[np.float64], float]:
    """Short stretches of line that are full of letters, and the share that they usually fill."""
    if not len(letters):
        return np.empty((0, 4)), 0
    slope = math.tan(math.radians(skew))
    x, y = mk.centres(letters)
    level = y - slope * x
    seeds = np.unique(np.linspace(0, len(letters) - 1, STRIP_SEEDS).astype(int))
    near = np.abs(x - x[seeds, None]) < STRIP_LETTERS / 2 * height
    near &= np.abs(level - level[seeds, None]) < SAME_LINE * height
    fills = near @ mk.widths(letters) / (STRIP_LETTERS * height)
    strips: list[tuple[float, float, float, float]] = []
    for index in np.argsort(-np.minimum(fills, FULL_STRIP), kind="stable")[:MAX_STRIPS]:
        members = letters[near[index]]
        left, right = members[:, mk.LEFT].min(), members[:, mk.RIGHT].max()
        drop = slope * (x[near[index]] - (left + right) / 2)
        top, bottom = (members[:, mk.TOP] - drop).min(), (members[:, mk.BOTTOM] - drop).max()
        strips.append(((left + right) / 2, (top + bottom) / 2, right - left + 2, bottom - top + 2))
    return np.array(strips), float(np.median(fills))
