"""Large marks: black borders and the rules of tables are erased, and dark panels inverted."""

import cv2
import numpy as np

from tocstream.pages import marks as mk
from tocstream.pages.scan import Pixels

MIN_BORDER_LETTERS = 8
"""A border is at least this many letter heights long."""
MIN_BORDER_SHARE = 0.2
"""Of the side along which it runs."""
EDGE_SHARE = 0.01
"""How near to the edge a border comes, of the shorter side."""
PANEL_FILL = 0.6
"""The least share of a panel's box that is dark."""
MIN_PANEL_HEIGHT, MIN_PANEL_LETTERS = 1.5, 3
MIN_RULE_LETTERS = 4
PICTURE_INK = 0.18
"""The share of a large mark's box. What has less is a frame, a table's rules or a diagram."""
FRINGE = np.ones((5, 5), np.uint8)
"""Covers the soft edge of a dark area."""


def clear_large_marks(
    gray: Pixels, ink: Pixels, marks: mk.Marks, letter: float, reach: float
) -> bool:
    """Change `gray` in place, and say whether anything changed.

    `reach` is how far inside the image the master's edge may lie, now that it is deskewed.
    """
    height, width = gray.shape
    wide, tall = mk.widths(marks), mk.heights(marks)
    is_large = np.maximum(wide, tall) > MIN_BORDER_LETTERS * letter
    reach += EDGE_SHARE * min(height, width)
    at_edge = (marks[:, :2] <= reach).any(axis=1)
    at_edge |= (marks[:, 2:] >= (width - reach, height - reach)).any(axis=1)
    is_border = at_edge & ((wide > MIN_BORDER_SHARE * width) | (tall > MIN_BORDER_SHARE * height))
    changed = False
    for index in np.flatnonzero(is_large):
        left, top, right, bottom = marks[index].tolist()
        area = np.s_[top:bottom, left:right]
        is_panel = (
            tall[index] > MIN_PANEL_HEIGHT * letter and cv2.mean(ink[area])[0] > 255 * PANEL_FILL
        )
        if is_panel and _reverse_panel(gray[area], ink[area]):
            changed = True
        elif is_border[index]:
            changed |= _erase(gray[area], ink[area])
        elif tall[index] > MIN_RULE_LETTERS * letter and not is_picture(ink[area]):
            changed |= _erase_rules(gray[area], ink[area], round(MIN_RULE_LETTERS * letter) | 1)
    return changed


def is_picture(ink: Pixels) -> bool:
    """Of the box of a large mark."""
    return cv2.mean(ink)[0] > 255 * PICTURE_INK


def _erase_rules(gray: Pixels, ink: Pixels, length: int) -> bool:
    """Whiten upright rules, which would be read as letters. Those across stand between lines."""
    wider = cv2.dilate(ink, np.ones((1, 3), np.uint8))
    rules = cv2.morphologyEx(wider, cv2.MORPH_OPEN, np.ones((length, 1), np.uint8), borderValue=0)
    np.copyto(gray, cv2.bitwise_or(gray, cv2.dilate(rules, FRINGE)))
    return bool(rules.any())


def _reverse_panel(gray: Pixels, ink: Pixels) -> bool:
    """Invert a dark panel if light letters stand on it."""
    outline = max(
        cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea
    )
    panel = np.zeros_like(ink)
    cv2.drawContours(panel, [outline], 0, 255, cv2.FILLED)
    holes = mk.find_marks(panel & ~ink)
    letters = mk.letters(
        holes, mk.letter_height(holes, (round(min(ink.shape) / mk.MAX_LETTER_SHARE),))
    )
    if len(letters) < max(MIN_PANEL_LETTERS, len(holes) / 3):  # a picture has holes of all sizes
        return False
    np.copyto(gray, cv2.bitwise_not(cv2.bitwise_and(gray, cv2.erode(panel, FRINGE, borderValue=0))))
    return True


def _erase(gray: Pixels, ink: Pixels) -> bool:
    """Whiten the mark that spans this area, and leave those that it surrounds."""
    for column in np.flatnonzero(np.diff(ink[0], prepend=0) == 255):
        mask = np.zeros((ink.shape[0] + 2, ink.shape[1] + 2), np.uint8)
        flags = 8 | cv2.FLOODFILL_MASK_ONLY | 255 << 8
        box = cv2.floodFill(ink, mask, (int(column), 0), 0, flags=flags)[3]
        if box[2:] == ink.shape[::-1]:
            np.copyto(gray, cv2.bitwise_or(gray, cv2.dilate(mask[1:-1, 1:-1], FRINGE)))
            return True
    return False
