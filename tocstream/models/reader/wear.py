"""What type, ink, paper and scanner do to a line of print, at random. Ink is 1 and paper 0."""

from functools import cache

import cv2
import numpy as np

from tocstream.models.reader.network import Floats

NOISE_SHAPE = (512, 4096)


def warp(image: Floats, pixels: float, rng: np.random.Generator) -> Floats:
    """Bend letters out of shape, and move them off the baseline, by about so many pixels."""
    height, width = image.shape
    cell = height * rng.uniform(0.15, 0.5)
    knots = rng.normal(0, pixels, (round(height / cell) + 1, round(width / cell) + 1, 2))
    smooth = cv2.resize(knots.astype(np.float32), (width, height), interpolation=cv2.INTER_CUBIC)
    shift = np.asarray(smooth, np.float32)
    shift[..., 0] += np.arange(width, dtype=np.float32)
    shift[..., 1] += np.arange(height, dtype=np.float32)[:, None]
    return np.asarray(cv2.remap(image, shift, None, cv2.INTER_LINEAR), np.float32)


def noise(shape: tuple[int, ...], grain: float, rng: np.random.Generator) -> Floats:
    """Smooth noise of deviation 1, in blobs about `grain` pixels wide."""
    height, width = (max(2, round(side * 3 / max(grain, 1.5))) for side in shape)
    top, left = rng.integers(NOISE_SHAPE[0] - height), rng.integers(NOISE_SHAPE[1] - width)
    patch = _noise_sheet()[top : top + height, left : left + width]
    return np.asarray(cv2.resize(patch, (shape[1], shape[0])), np.float32)


def ink(image: Floats, blur: float, grain: float, rng: np.random.Generator) -> Floats:
    """Print too fat or too thin, unevenly, on grainy paper; then scan it gray or bilevel.

    `blur` is in pixels, and `grain` a share of the ink's darkness.
    """
    height = image.shape[0]
    soft = np.asarray(cv2.GaussianBlur(image, (0, 0), blur), np.float32)
    soft /= max(float(np.quantile(soft[::2, ::4].max(axis=0), 0.8)), 0.3)
    soft *= 1 + rng.uniform(0, 0.16) * noise(soft.shape, height * rng.uniform(0.1, 0.7), rng)
    soft += grain * noise(soft.shape, height * rng.uniform(0.03, 0.09), rng)
    threshold = rng.uniform(min(0.2 + 1.8 * grain, 0.5), 0.68)
    steepness = 50 if rng.random() < 0.6 else rng.uniform(1.2, 4)
    return np.asarray(np.clip((soft - threshold) * steepness + 0.5, 0, 1), np.float32)


@cache
def _noise_sheet() -> Floats:
    white = np.random.default_rng(0).standard_normal(NOISE_SHAPE, np.float32)
    smooth = np.asarray(cv2.GaussianBlur(white, (0, 0), 1.0), np.float32)
    return smooth / float(smooth.std())
