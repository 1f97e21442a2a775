"""A PDF file to which pages and hidden text are being added."""

import math
from pathlib import Path
from typing import Self

import pymupdf

from tocstream.exports.pdf.album import StoredPicture
from tocstream.exports.pdf.font import InvisibleFont
from tocstream.exports.pdf.hidden_text import missing_lines, set_text
from tocstream.exports.pdf.objects import add_stream, append_page, draw_over, numbers, page_view
from tocstream.pages.geometry import text_angle
from tocstream.pages.images import POINTS_PER_INCH, USUAL_DPI
from tocstream.schemas.layout import Layout, Line

A4_POINTS = 595.0, 842.0


class Draft:
    """Goes on from the file at `path`. Pages count from 0."""

    def __init__(self, path: Path) -> None:
        pymupdf.TOOLS.mupdf_display_errors(False)
        self._path = path
        self._font: InvisibleFont | None = None
        self._from_image: dict[int, pymupdf.Matrix] = {}
        self._blank_size = A4_POINTS
        self.document = pymupdf.open(path, filetype="pdf")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.document.close()

    @property
    def has_new_text(self) -> bool:
        return self._font is not None

    def add_blank(self) -> None:
        """A page that stands for one that is lost, as large as the one before."""
        append_page(self.document, self._blank_size, "/Resources<<>>")

    def add_pages(self, source: pymupdf.Document, first: int, last: int) -> None:
        self.document.insert_pdf(source, from_page=first, to_page=last)
        self._blank_size = tuple(page_view(source, last)[0][2:])

    def add_picture(self, picture: StoredPicture, layout: Layout | None) -> None:
        """A page of one image, turned upright by the way that it is drawn, and its text."""
        width, height = picture.shown_size
        if layout:
            a, b, c, d, _, _ = layout.to_master
            upright = pymupdf.Matrix(1 / math.hypot(a, c), 1 / math.hypot(b, d))
            upright *= pymupdf.Matrix(-round(text_angle(layout) / 90) * 90)
        else:
            upright = pymupdf.Matrix(POINTS_PER_INCH / USUAL_DPI, POINTS_PER_INCH / USUAL_DPI)
        sheet = pymupdf.Rect(0, 0, width, height) * upright
        from_image = upright * pymupdf.Matrix(1, 0, 0, -1, -sheet.x0, sheet.y1)
        square = pymupdf.Matrix(picture.orientation) * (width, 0, 0, -height, 0, height)

        self._blank_size = sheet.width, sheet.height
        content, fonts = f"q {numbers(*square * from_image)} cm /Scan Do Q\n", ""
        if layout and layout.lines:
            to_page = pymupdf.Matrix(layout.to_master) * from_image
            text, faces = self._set_text(layout.lines, to_page)
            content += text
            fonts = "".join(f"/{name} {number} 0 R" for name, number in faces.items())
        index = append_page(
            self.document,
            self._blank_size,
            f"/Resources<</XObject<</Scan {picture.number} 0 R>>/Font<<{fonts}>>>>"
            f"/Contents {add_stream(self.document, content.encode())} 0 R",
        )
        self._from_image[index] = from_image

    def make_searchable(self, index: int, layout: Layout) -> None:
        """Give a scanned page that came from a PDF the text that it lacks."""
        if layout.origin == "ocr" and index not in self._from_image:
            page = self.document[index]
            if lines := missing_lines(page, layout):
                draw_over(page, *self._set_text(lines, self.to_page(index, layout)))

    def to_page(self, index: int, layout: Layout) -> pymupdf.Matrix:
        """The map from a layout to its page's own coordinates."""
        from_master = self._from_image.get(index) or page_view(self.document, index)[1]
        return pymupdf.Matrix(pymupdf.Matrix(layout.to_master) * from_master)

    def save(self) -> None:
        """Append what is new to the file, and open that afresh."""
        if self._font:
            self._font.finish(self.document)
        keep = pymupdf.mupdf.PDF_ENCRYPT_KEEP
        self.document.save(self._path, incremental=True, encryption=keep, no_new_id=True)
        self.document.close()
        self.document = pymupdf.open(self._path, filetype="pdf")

    def _set_text(self, lines: list[Line], to_page: pymupdf.Matrix) -> tuple[str, dict[str, int]]:
        self._font = self._font or InvisibleFont(self.document)
        return set_text(self.document, lines, to_page, self._font)
