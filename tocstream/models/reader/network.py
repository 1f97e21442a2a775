"""The reader's network: a strip of print in, scores for each symbol at each frame out.

It is written once for NumPy, which reads, and for JAX, which trains: reading compiles nothing.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Parameters = dict[str, Any]
"""Arrays by name, of NumPy or of JAX."""
Convolution = Callable[[Any, Any, int, int], Any]

STRIP_HEIGHT = 40
STRIP_BASELINE = 27
"""Pixels from the top of a strip."""
FRAME_WIDTH = 4
"""Pixels."""

IMAGE_LAYERS = ((4, 2, 16), (3, 2, 32), (3, 1, 64))
"""Kernel size, stride along the line, and channels. Each layer halves the height."""
CHANNELS = 128
DILATIONS = (1, 2, 4, 1)
"""In frames, for each residual block. Together they see three letters to either side."""


def initial_parameters(symbols: int, rng: np.random.Generator) -> Parameters:
    """Random weights for an alphabet of this size."""
    shapes, depth = {}, 1
    for index, (kernel, _, channels) in enumerate(IMAGE_LAYERS):
        shapes[f"image{index}"], depth = (kernel * kernel * depth, channels), channels
    shapes["column"] = (STRIP_HEIGHT >> len(IMAGE_LAYERS)) * depth, CHANNELS
    for index in range(len(DILATIONS)):
        shapes[f"context{index}"] = 3 * CHANNELS, CHANNELS
        shapes[f"mix{index}"] = CHANNELS, CHANNELS
    shapes["head"] = CHANNELS, symbols
    parameters = {}
    for name, shape in shapes.items():
        parameters[name] = rng.normal(0, shape[0] ** -0.5, shape).astype(np.float32)
        parameters[f"{name}_bias"] = np.zeros(shape[1], np.float32)
    return parameters


def convolve(image: Any, matrix: Any, kernel: int, stride: int) -> Any:
    """Of an image (strip, column, row, channel) with a margin of one, as a product of matrices."""
    padded = np.zeros(np.add(image.shape, (0, 2, 2, 0)), np.float32)
    padded[:, 1:-1, 1:-1] = image
    patches = sliding_window_view(padded, (kernel, kernel, image.shape[3]), axis=(1, 2, 3))
    patches = patches[:, ::stride, ::2]
    return (patches.reshape(-1, len(matrix)) @ matrix).reshape(*patches.shape[:3], -1)


def score_frames(parameters: Parameters, strips: Any, convolve: Convolution = convolve) -> Any:
    """Logits (strip, frame, symbol) for bytes (strip, row, column) in which 255 is ink."""
    xp = strips.__array_namespace__()
    image = xp.swapaxes(strips, 1, 2)[..., None].astype(xp.float32) / 255
    for index, (kernel, stride, _) in enumerate(IMAGE_LAYERS):
        image = convolve(image, parameters[f"image{index}"], kernel, stride)
        columns = image.reshape(*image.shape[:2], -1)  # NumPy is slow on a short last axis
        columns += xp.tile(parameters[f"image{index}_bias"], image.shape[2])
        image = xp.maximum(columns, 0).reshape(image.shape)
    frames = _dense(parameters, "column", image.reshape(*image.shape[:2], -1))
    for index, dilation in enumerate(DILATIONS):
        context = _with_neighbours(_normalised(frames), dilation)
        hidden = xp.maximum(_dense(parameters, f"context{index}", context), 0)
        frames = frames + _dense(parameters, f"mix{index}", hidden)
    return _dense(parameters, "head", _normalised(frames))


def _dense(parameters: Parameters, name: str, values: Any) -> Any:
    flat = values.reshape(-1, values.shape[-1]) @ parameters[name]
    flat += parameters[f"{name}_bias"]
    return flat.reshape(*values.shape[:-1], -1)


def _with_neighbours(frames: Any, distance: int) -> Any:
    """Each frame's features between those of the frames so far before and after it."""
    xp, count = frames.__array_namespace__(), frames.shape[1]
    margin = xp.zeros((len(frames), distance, CHANNELS), frames.dtype)
    padded = xp.concatenate([margin, frames, margin], axis=1)
    return xp.concatenate([padded[:, :count], frames, padded[:, 2 * distance :]], axis=2)


def _normalised(values: Any) -> Any:
    squares = values.__array_namespace__().vecdot(values, values)[..., None]
    return values * (squares / CHANNELS + 1e-5) ** -0.5
