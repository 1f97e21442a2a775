"""Points and boxes under affine maps."""

import math
from typing import Any

from tocstream.schemas.layout import Affine, Box, Layout


def as_affine(matrix: Any) -> Affine:
    """A PyMuPDF matrix as plain numbers, which are many times quicker to calculate with."""
    a, b, c, d, e, f = matrix
    return a, b, c, d, e, f


def move(x: float, y: float, matrix: Affine) -> tuple[float, float]:
    a, b, c, d, e, f = matrix
    return a * x + c * y + e, b * x + d * y + f


def move_box(box: Box, matrix: Affine) -> Box:
    """The upright box around the four corners of `box`."""
    a, b, c, d, e, f = matrix
    left, top, right, bottom = box
    x, y, across, down = (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
    x, y = a * x + c * y + e, b * x + d * y + f
    reach_x, reach_y = (abs(a * across) + abs(c * down)) / 2, (abs(b * across) + abs(d * down)) / 2
    return x - reach_x, y - reach_y, x + reach_x, y + reach_y


def in_points(fractions: Box, layout: Layout) -> Box:
    """A box of the record, in the coordinates of its page's layout."""
    return move_box(fractions, (layout.width, 0, 0, layout.height, 0, 0))


def holds(box: Box, other: Box) -> bool:
    """Whether the middle of `other` is inside `box`."""
    x, y = (other[0] + other[2]) / 2, (other[1] + other[3]) / 2
    return box[0] <= x <= box[2] and box[1] <= y <= box[3]


def text_angle(layout: Layout) -> float:
    """The degrees, clockwise, by which the lines are turned on the master."""
    return math.degrees(math.atan2(layout.to_master[1], layout.to_master[0]))
