"""A page of a file becomes a layout: from its text layer where that serves, or else by OCR."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from tocstream.pages.decode import decoding, open_pdf
from tocstream.pages.files import PageFile
from tocstream.schemas.errors import SetupError
from tocstream.schemas.layout import LAYOUT_VERSION, Layout
from tocstream.schemas.settings import Settings

if TYPE_CHECKING:
    from tocstream.pages.scan import Scan


def load_page(file: PageFile, lang: str, settings: Settings) -> Layout | Scan:
    """The page's layout if it needs no OCR, or else its cleaned image."""
    document = open_pdf(file)
    if document is None:
        return _load_scan(file, lang, settings) if settings.ocr else _unread(file)
    from tocstream.pages.legibility import is_scanned, suspect_fonts
    from tocstream.pages.text_layer import read_text_layer

    with decoding("page"):
        page = document[file.index]
        layout = read_text_layer(page)
        if not settings.ocr:
            return layout
        scanned = is_scanned(page, layout)
    if scanned:
        scan = _load_scan(file, lang, settings)
        return replace(
            scan, bookmarks=tuple(layout.bookmarks), declared_label=layout.declared_label
        )
    fonts = suspect_fonts(layout)
    return _repair(file, layout, fonts, lang, settings) if fonts else layout


def read_page(file: PageFile, lang: str, settings: Settings) -> Layout:
    """The page's layout, by Tesseract alone if it needs OCR."""
    page = load_page(file, lang, settings)
    if isinstance(page, Layout):
        return page
    from tocstream.pages.ocr import read_lines
    from tocstream.pages.tesseract import load_engine
    from tocstream.pages.typeset import make_layout

    return make_layout(page, read_lines(page, load_engine(lang, settings.tessdata)))


def _load_scan(file: PageFile, lang: str, settings: Settings) -> Scan:
    from tocstream.pages.clean import clean
    from tocstream.pages.images import load_master
    from tocstream.pages.tesseract import load_engine

    return clean(load_master(file, color=False), load_engine(lang, settings.tessdata))


def _repair(
    file: PageFile, layout: Layout, fonts: list[str], lang: str, settings: Settings
) -> Layout:
    from tocstream.pages.repair import repair_fonts
    from tocstream.pages.tesseract import load_engine

    try:
        engine = load_engine(lang, settings.tessdata)
    except SetupError:
        # A little suspect text is mostly code or mathematics, and no reason to lose the page.
        spans = [span for line in layout.lines for span in line.spans]
        if sum(len(span.text) * (1 if span.font in fonts else -1) for span in spans) > 0:
            raise
        return layout
    return repair_fonts(file, layout, fonts, engine)


def _unread(file: PageFile) -> Layout:
    """An image's empty layout, for when OCR is off."""
    from tocstream.pages.images import POINTS_PER_INCH, load_master

    master = load_master(file, color=False)
    across, down = (dpi / POINTS_PER_INCH for dpi in master.dpi)
    return Layout(
        format_version=LAYOUT_VERSION,
        width=master.size[0] / across,
        height=master.size[1] / down,
        origin="text",
        lines=[],
        master_size=master.size,
        to_master=(across, 0, 0, down, 0, 0),
    )
