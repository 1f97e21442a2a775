"""Turn a master into a `Scan`: survey a small copy, then resample the page once."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from tocstream.pages import marks as mk
from tocstream.pages.borders import clear_large_marks
from tocstream.pages.images import POINTS_PER_INCH, Master
from tocstream.pages.light import find_ink, measure_lighting
from tocstream.pages.pose import Pose, find_pose
from tocstream.pages.quality import SAMPLED_ROW, fingerprint, sharpness, stroke_width
from tocstream.pages.scan import Pixels, Scan
from tocstream.pages.speckles import fill_pale_print
from tocstream.pages.spread import find_gutter
from tocstream.pages.tesseract import Engine
from tocstream.schemas.layout import Quality

cv2.setNumThreads(1)  # pages are what runs in parallel

SURVEY_PIXELS = 2_400_000
LETTER_PIXELS = (15, 28)
"""A page whose letters are smaller or larger than this is resampled."""
BEST_LETTER_PIXELS = 20
MIN_SIDE_PIXELS = 1700
"""The longer side is not reduced below this, lest small print beside large be lost."""
MAX_ENLARGED_PIXELS, MAX_SCAN_PIXELS = 10_000_000, 40_000_000
MAX_SIDE_PIXELS = 30_000
"""Tesseract's coordinates have 16 bits."""
MIN_SKEW_DEGREES = 0.15
DESCREEN_PIXELS = 1.5
FRAIL_STROKE = 0.115
"""Of the letter height. Thinner strokes break up in a bilevel image, and are thickened."""

Matrix = NDArray[np.float64]


def clean(master: Master, engine: Engine) -> Scan:
    untouched, dpi = _square_pixels(master)
    gray = untouched
    is_bilevel = _is_bilevel(gray)
    stroke = stroke_width(gray) if is_bilevel else None
    if stroke == 1 and max(gray.shape) > MIN_SIDE_PIXELS:  # dithered: each dot would be a mark
        gray, stroke = np.asarray(cv2.GaussianBlur(gray, (0, 0), DESCREEN_PIXELS), np.uint8), None
    shrink = math.ceil(math.sqrt(gray.size / SURVEY_PIXELS))
    small = _reduce(gray, shrink)
    lighting = measure_lighting(small) if stroke is None else None
    small = lighting.even(small) if lighting else small
    small_marks = mk.find_marks(find_ink(small))
    pose = find_pose(small, small_marks, engine)
    letters = mk.letters(small_marks, pose.letter_height) * shrink

    zoom = _zoom(pose, shrink, gray.shape)
    matrix, size = _frame(pose, zoom, gray.shape, letters)
    # Warping skips pixels, so a reduction by half or more is done by averaging first.
    step = max(1, round(1 / zoom))
    is_frail = stroke is not None and stroke < FRAIL_STROKE * pose.letter_height * shrink
    source = _reduce(_thicken(gray) if is_frail else gray, step)
    source = lighting.even(source) if lighting else source
    page = _warp(source, matrix @ np.diag([step, step, 1]), size)

    ink = find_ink(page)
    marks = mk.find_marks(ink)
    reach = max(size) * abs(math.sin(math.radians(pose.skew or 0)))
    if clear_large_marks(page, ink, marks, pose.letter_height * shrink * zoom, reach):
        ink = find_ink(page)
        marks = mk.find_marks(ink)
    letter = mk.letter_height(marks, page.shape)
    if stroke is not None and fill_pale_print(page, marks, letter):
        ink = find_ink(page)
        marks = mk.find_marks(ink)

    dpi *= zoom
    master_units = np.diag([*np.divide(master.size, gray.shape[::-1]), 1])
    pixels = np.diag([dpi / POINTS_PER_INCH, dpi / POINTS_PER_INCH, 1])
    a, b, c, d, e, f = (master_units @ np.linalg.inv(matrix) @ pixels)[:2].T.ravel().tolist()
    contrast = lighting.contrast if lighting and not is_bilevel else 1.0
    has_print = pose.skew is not None
    return Scan(
        gray=page,
        ink=ink,
        dpi=dpi,
        letter_height=letter,
        marks=marks,
        master_size=master.size,
        to_master=(a, b, c, d, e, f),
        gutter=find_gutter(mk.letters(marks, letter), letter, size),
        quality=Quality(sharpness(untouched, letters), contrast, pose.skew, pose.confidence)
        if has_print
        else Quality(),
        fingerprint=fingerprint(ink, marks, letter),
    )


def _square_pixels(master: Master) -> tuple[Pixels, float]:
    """The master in grey, stretched if it has two resolutions, as a fax does."""
    image, (across, down) = master.image.convert("L"), master.dpi
    dpi = max(across, down)
    size = round(image.width * dpi / across), round(image.height * dpi / down)
    return np.asarray(image if size == image.size else image.resize(size)), dpi


def _is_bilevel(gray: Pixels) -> bool:
    sample = gray[::SAMPLED_ROW]
    return not np.any((sample > 0) & (sample < 255))


def _thicken(gray: Pixels) -> Pixels:
    return np.asarray(cv2.erode(gray, np.ones((2, 2), np.uint8)), np.uint8)


def _reduce(gray: Pixels, factor: int) -> Pixels:
    if factor == 1:
        return gray
    height, width = (max(1, side // factor) for side in gray.shape)
    whole = gray[: height * factor, : width * factor]  # OpenCV is far quicker at whole ratios
    return np.asarray(cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA), np.uint8)


def _zoom(pose: Pose, shrink: int, shape: tuple[int, ...]) -> float:
    """The scale at which the page reads best."""
    letter = pose.letter_height * shrink
    zoom = 1.0
    if letter > LETTER_PIXELS[1] or not letter:
        zoom = min(
            1, max(BEST_LETTER_PIXELS / letter if letter else 0, MIN_SIDE_PIXELS / max(shape))
        )
    elif letter < LETTER_PIXELS[0] and pose.skew is not None:  # lines of small type, and not dust
        room = math.sqrt(MAX_ENLARGED_PIXELS / math.prod(shape))
        zoom = max(1, min(BEST_LETTER_PIXELS / letter, room))
    return min(zoom, math.sqrt(MAX_SCAN_PIXELS / math.prod(shape)), MAX_SIDE_PIXELS / max(shape))


def _frame(
    pose: Pose, zoom: float, shape: tuple[int, ...], letters: mk.Marks
) -> tuple[Matrix, tuple[int, int]]:
    """The map from the master's pixels to the scan's, and the scan's size.

    That is the master's size, unless deskewing would cut letters off.
    """
    height, width = shape
    is_level = abs(pose.skew or 0) < MIN_SKEW_DEGREES
    degrees = 90 * pose.quarter_turns if is_level else pose.degrees
    matrix = np.vstack([cv2.getRotationMatrix2D((0, 0), degrees, zoom), [0, 0, 1]])
    matrix[:2, 2] = -matrix[:2, :2] @ (width / 2, height / 2)
    half = zoom / 2 * np.array((height, width) if pose.quarter_turns % 2 else (width, height))
    if not is_level:
        corners = letters.reshape(-1, 2) @ matrix[:2, :2].T + matrix[:2, 2]
        half = np.maximum(half, np.abs(corners).max(axis=0, initial=0))
    matrix[:2, 2] += half
    return matrix, (max(1, round(2 * half[0])), max(1, round(2 * half[1])))


def _warp(gray: Pixels, matrix: Matrix, size: tuple[int, int]) -> Pixels:
    if np.allclose(matrix, np.eye(3)):
        return gray.copy()
    centred = matrix[:2].copy()
    centred[:, 2] += (matrix[:2, :2].sum(axis=1) - 1) / 2  # OpenCV counts from pixels' centres
    flags = cv2.INTER_CUBIC if np.linalg.det(matrix).round(1) > 1 else cv2.INTER_LINEAR
    return np.asarray(cv2.warpAffine(gray, centred, size, flags=flags, borderValue=255), np.uint8)
