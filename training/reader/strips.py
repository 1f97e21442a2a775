"""Training samples: typeset lines as the line finder would cut them from a worn page."""

import itertools
import random
from pathlib import Path

import cv2
import numpy as np

from tocstream.models.reader import wear
from tocstream.models.reader.network import FRAME_WIDTH, STRIP_BASELINE, STRIP_HEIGHT, Floats
from training.reader.texts import SYMBOLS
from training.reader.typeset import BASELINE, CORE, Compositor

CORE_HEIGHTS = {"latin": 14, "malayalam": 14, "devanagari": 17}
STRIP_WIDTH = 320
MAX_SYMBOLS = 48
JUNK_SHARE = 0.12
PALE_SHARE = 0.04
"""Of the prints. A bilevel scanner leaves only speckles of coloured type."""
PRINTS_A_LINE = 3
"""Setting a line costs more than wearing it, so each is worn several times."""


def alphabet(script: str) -> tuple[str, ...]:
    return ("", " ", *SYMBOLS[script])


def make_strips(sources: Path, script: str, lines: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Strips, and the codes of their symbols, padded with blanks."""
    cv2.setNumThreads(0)
    chance, rng = random.Random(seed), np.random.default_rng(seed)
    codes = {symbol: code for code, symbol in enumerate(alphabet(script))}
    strips, labels, neighbour = [], [], None
    while len(strips) < lines * PRINTS_A_LINE:
        squeeze = chance.uniform(0.75, 1.2) * CORE_HEIGHTS[script] / CORE
        canvas, symbols = Compositor(sources, script, chance).set_line(round(STRIP_WIDTH / squeeze))
        if chance.random() < JUNK_SHARE:
            _add_junk(canvas, rng)
        repeats = sum(a == b for a, b in itertools.pairwise(symbols))
        if len(symbols) + repeats > min(MAX_SYMBOLS, STRIP_WIDTH // FRAME_WIDTH):
            continue
        label = np.zeros(MAX_SYMBOLS, np.int16)
        label[: len(symbols)] = [codes[symbol] for symbol in symbols]
        for _ in range(PRINTS_A_LINE):
            strips.append(_print(canvas, neighbour, CORE_HEIGHTS[script], rng))
            labels.append(label)
        neighbour = canvas
    return np.stack(strips), np.stack(labels)


def _print(
    canvas: np.ndarray, neighbour: np.ndarray | None, core: int, rng: np.random.Generator
) -> np.ndarray:
    zoom = rng.choice([1.0, 1.25, 1.5, 2.0], p=[0.1, 0.25, 0.35, 0.3])
    size = round(STRIP_WIDTH * zoom), round(STRIP_HEIGHT * zoom)
    height = core * zoom * np.exp(rng.normal(0, 0.085))
    baseline = (STRIP_BASELINE + rng.normal(0, 0.9)) * zoom
    slant = rng.normal(0, 0.03) if rng.random() < 0.93 else rng.uniform(-0.1, 0.25)

    def placed(line: np.ndarray, y: float) -> np.ndarray:
        across, down, tilt = size[0] / line.shape[1], height / CORE, rng.normal(0, 0.003)
        shift = y - BASELINE * down - tilt * line.shape[1] / 2
        matrix = np.array([[across, -slant * down, slant * down * BASELINE], [tilt, down, shift]])
        return cv2.warpAffine(cv2.blur(line, (2, 2)) if down < 0.6 else line, matrix, size)

    page = placed(canvas, baseline)
    for side in (-1, 1):
        if neighbour is not None and rng.random() < 0.6:
            pitch = height * rng.uniform(1.95, 2.9)
            shifted = np.roll(neighbour, rng.integers(neighbour.shape[1]), axis=1)
            page = np.maximum(page, placed(shifted, baseline + side * pitch))
    image = page.astype(np.float32) / 255
    if rng.random() < 0.75:
        image = wear.warp(image, height * rng.uniform(0.01, 0.045), rng)
    _soil(image, height, rng)
    severity = rng.random() ** 0.8
    blur = height * (0.02 + 0.095 * severity * rng.uniform(0.6, 1))
    image = wear.ink(image, blur, 0.2 * severity * rng.random(), rng)
    if rng.random() < PALE_SHARE:
        image *= wear.noise(image.shape, height * 0.08, rng) > rng.uniform(-0.7, 0.3)
    if rng.random() < 0.25:
        image *= np.clip(
            rng.uniform(0.55, 1) + 0.12 * wear.noise(image.shape, 2 * height, rng), 0.3, 1
        )
        image += rng.uniform(0, 0.2) * cv2.blur(image[::-1, ::-1], (5, 5))  # the other side shows
    small = cv2.resize(image, (STRIP_WIDTH, STRIP_HEIGHT), interpolation=cv2.INTER_AREA)
    return np.clip(small * 255, 0, 255).astype(np.uint8)


def _add_junk(canvas: np.ndarray, rng: np.random.Generator) -> None:
    """Put blots, scratches or an ornament after the last word. They read as nothing."""
    start = sum(cv2.boundingRect(canvas)[::2]) + CORE
    room = canvas[:, start : start + rng.integers(CORE, 8 * CORE)]
    if room.shape[1] < CORE:
        return
    junk = np.zeros_like(room)
    for _ in range(rng.integers(1, 2 + room.shape[1] // 20)):
        middle = rng.uniform(0, room.shape[1]), BASELINE - rng.normal(0.5, 0.3) * CORE
        points = rng.normal(
            middle, CORE * rng.uniform(0.2, 0.6, 2), (rng.integers(3, 12), 2)
        ).astype(np.int32)
        if rng.random() < 0.5:
            cv2.fillPoly(junk, [cv2.convexHull(points) if rng.random() < 0.5 else points], 255)
        else:
            cv2.polylines(junk, [points], False, 255, rng.integers(1, 5))
    room[:] = junk


def _soil(image: Floats, core: float, rng: np.random.Generator) -> None:
    """Add specks, chips in the type, and now and then a rule."""
    height, width = image.shape
    for shade, count in ((1, rng.choice([0, 0, 2, 8])), (0, rng.choice([0, 0, 15, 50]))):
        for x, y, radius in rng.random((count, 3)) * (
            width,
            height,
            core * (0.09 if shade else 0.13),
        ):
            cv2.circle(image, (int(x * 8), int(y * 8)), int(radius * 8), shade, -1, shift=3)
    if rng.random() < 0.03:
        top = round(height * rng.choice([rng.uniform(0, 0.1), rng.uniform(0.78, 0.98)]))
        image[top : top + 2, rng.integers(width // 2) : rng.integers(width // 2, width)] = 1
    if rng.random() < 0.02:
        image[:, : rng.integers(1, 4)] = 1
