"""What is printed on a page and where, whether it came from a text layer or from OCR.

Coordinates are in points on the upright, deskewed page, from its top left corner. Layouts are
stored as MessagePack, spans and lines as arrays: add fields only at the end, with a default.
"""

from typing import Literal

import msgspec
from msgspec import Struct

Box = tuple[float, float, float, float]
"""Left, top, right, bottom."""

Affine = tuple[float, float, float, float, float, float]
"""(a, b, c, d, e, f) maps (x, y) to (a*x + c*y + e, b*x + d*y + f), as in PDF."""

IDENTITY: Affine = (1, 0, 0, 1, 0, 0)


class Span(Struct, array_like=True, gc=False):
    """A word on a scan, or a run of one style in a text layer. It holds its own trailing space."""

    text: str
    box: Box
    size: float
    font: str = ""
    bold: bool = False
    italic: bool = False
    color: int = 0
    confidence: float = 1.0


class Line(Struct, array_like=True, gc=False):
    """Spans on one baseline, as the text layer or the OCR grouped them."""

    spans: list[Span]
    box: Box
    baseline: float
    block: int = 0
    horizontal: bool = True

    @property
    def text(self) -> str:
        return "".join([span.text for span in self.spans]).strip()


class Quality(Struct, frozen=True):
    """Measures of a scan that learning cannot flatter. None where the page has too little print."""

    sharpness: float | None = None
    contrast: float | None = None
    skew: float | None = None
    engine_confidence: float | None = None


class Bookmark(Struct, array_like=True, frozen=True):
    """An entry of a PDF's own outline that points to this page."""

    title: str
    level: int


class Link(Struct, array_like=True, frozen=True):
    """A PDF link, and how many pages further on its target is."""

    box: Box
    pages_ahead: int


class Layout(Struct, omit_defaults=True, kw_only=True):
    """One physical page. `lines` are in the reading order of the text layer or the OCR."""

    format_version: int
    width: float
    height: float
    origin: Literal["text", "ocr"]
    lines: list[Line]
    master_size: tuple[float, float]
    """The master as a viewer shows it: pixels of an image, or points of a PDF page."""
    to_master: Affine = IDENTITY
    gutter: float | None = None
    """Where the two pages meet, if the image shows a spread."""
    quality: Quality | None = None
    fingerprint: bytes = b""
    """A small signature of the image, to notice a page that was shot twice."""
    reader_words: int = 0
    """How many of the words were read without Tesseract."""
    declared_label: str | None = None
    bookmarks: list[Bookmark] = []
    links: list[Link] = []


LAYOUT_VERSION = 1

pack_layout = msgspec.msgpack.Encoder().encode
unpack_layout = msgspec.msgpack.Decoder(Layout).decode
