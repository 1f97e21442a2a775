"""A cleaned page image, and the words that were read on it. All positions are in its pixels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tocstream.schemas.layout import Affine, Bookmark, Quality

Pixels = NDArray[np.uint8]
PixelBox = tuple[int, int, int, int]
"""Left, top, right, bottom; the last two are exclusive."""


@dataclass(frozen=True)
class Scan:
    """A page that needs OCR: upright, deskewed, evenly lit and without its black borders."""

    gray: Pixels
    """Dark print on white paper."""
    ink: Pixels
    """255 where there is print, and 0 elsewhere."""
    dpi: float
    letter_height: float
    """That of the commonest letters, which in running text is the x-height. 0 on a blank page."""
    marks: NDArray[np.int32]
    """The box of each connected piece of `ink`."""
    master_size: tuple[float, float]
    to_master: Affine
    """From points on this image to the master, as in `Layout`."""
    gutter: int | None
    quality: Quality
    fingerprint: bytes
    bookmarks: tuple[Bookmark, ...] = ()
    declared_label: str | None = None
    """What the PDF around the scan says of the page, like `bookmarks`."""


@dataclass(frozen=True)
class Word:
    text: str
    box: PixelBox
    confidence: float
    """From 0 to 1."""

    def moved(self, across: int, down: int) -> "Word":
        left, top, right, bottom = self.box
        box = left + across, top + down, right + across, bottom + down
        return Word(self.text, box, self.confidence)


@dataclass(frozen=True)
class TextLine:
    """Words from left to right. Lines of one `block` belong to one column or paragraph."""

    words: list[Word]
    baseline: tuple[float, float]
    """Its height at the left end of the line, and at the right end."""
    block: int = 0

    @property
    def box(self) -> PixelBox:
        return enclose([word.box for word in self.words])

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    def moved(self, across: int, down: int, blocks: int = 0) -> "TextLine":
        words = [word.moved(across, down) for word in self.words]
        baseline = self.baseline[0] + down, self.baseline[1] + down
        return TextLine(words, baseline, self.block + blocks)

    def baseline_at(self, x: float) -> float:
        ends = self.words[0].box[0], self.words[-1].box[2]
        share = (x - ends[0]) / ((ends[1] - ends[0]) or 1)
        return self.baseline[0] + share * (self.baseline[1] - self.baseline[0])


def enclose(boxes: list[PixelBox]) -> PixelBox:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def confidence_of(words: list[Word]) -> float:
    """The mean over characters, or 0 for none."""
    characters = sum(len(word.text) for word in words)
    return sum(len(word.text) * word.confidence for word in words) / max(characters, 1)
