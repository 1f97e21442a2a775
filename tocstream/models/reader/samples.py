"""What is kept of a page for learning: its lines as strips, and what Tesseract said of them."""

import zlib
from collections.abc import Sequence

import msgspec
import numpy as np
from msgspec import Struct

from tocstream.models.reader.network import STRIP_HEIGHT, Floats
from tocstream.models.reader.reading import Hint, Reader, Reading
from tocstream.pages.scan import Pixels

SAMPLES_VERSION = 1
GRAY_STEP = 17
"""Sixteen shades read as well as 256, in half the room."""
ERRORS_A_WRONG_WORD = 1.5
"""Characters."""


class Tally(Struct, frozen=True):
    """Counts over some readings."""

    words: int = 0
    verified: int = 0
    doubtful: int = 0
    characters: int = 0
    expected_errors: float = 0.0

    def __add__(self, other: "Tally") -> "Tally":
        pairs = zip(msgspec.structs.astuple(self), msgspec.structs.astuple(other), strict=True)
        return Tally(*(mine + theirs for mine, theirs in pairs))

    @property
    def estimated_error(self) -> float:
        """The share of wrong characters, going by the reader's own confidence."""
        return self.expected_errors / max(self.characters, 1)

    @property
    def sure_share(self) -> float:
        return 1 - self.doubtful / self.words if self.words else 0.0


def tally_of(readings: Sequence[Reading]) -> Tally:
    return Tally(
        words=len(readings),
        verified=sum(word.verified for word in readings),
        doubtful=sum(word.doubtful for word in readings),
        characters=sum(len(word.text) for word in readings),
        expected_errors=ERRORS_A_WRONG_WORD * sum(1 - word.confidence for word in readings),
    )


class LineSample(Struct, array_like=True, frozen=True):
    pixels: bytes
    hints: list[Hint]
    hinted: bool
    """Whether the hints say where the words are."""

    @classmethod
    def of(cls, strip: Pixels, hints: list[Hint], hinted: bool) -> "LineSample":
        return cls(zlib.compress((strip >> 4).tobytes(), 1), hints, hinted)

    def read(self, reader: Reader) -> tuple[Floats, list[Reading]]:
        """The frames and the words, as this reader has them."""
        frames = reader.look(self.strip())
        return frames, (reader.read_hinted if self.hinted else reader.read_line)(frames, self.hints)

    def strip(self) -> Pixels:
        shades = np.frombuffer(zlib.decompress(self.pixels), np.uint8)
        return shades.reshape(STRIP_HEIGHT, -1) * np.uint8(GRAY_STEP)


class PageSamples(Struct, frozen=True, kw_only=True):
    format_version: int = SAMPLES_VERSION
    version: int
    """Of the weights that read the page."""
    tally: Tally
    reader_words: int
    doubts: int
    """As in `PageReading`."""
    lines: list[LineSample]
