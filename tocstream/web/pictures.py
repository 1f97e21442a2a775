"""A page as the browser shows it: its picture, and its lines to take a title from."""

from io import BytesIO

from msgspec import Struct

from tocstream.pages.files import PageFile
from tocstream.pipeline.library import Library
from tocstream.pipeline.store import Store
from tocstream.schemas.events import PageRead
from tocstream.schemas.layout import Box, Layout
from tocstream.toc.text import tidy
from tocstream.web.errors import NotFoundError

LONGER_SIDE_PIXELS = 1800
JPEG_QUALITY = 85
MAX_LINES = 1000


class PageLine(Struct):
    text: str
    box: Box
    """In fractions of the page."""


def draw_page(store: Store, reading: PageRead) -> bytes:
    """The upright page as a JPEG. For a child process: a bad master can crash its decoder."""
    from tocstream.pages.images import render_page

    layout, source = Library(store).layout(reading.layout), reading.sent.source
    try:
        master = PageFile(store.local_path(source.key), source.index)
    except KeyError:
        raise NotFoundError("the image of this page has been pruned from the store") from None
    width = LONGER_SIDE_PIXELS * layout.width / max(layout.width, layout.height)
    jpeg = BytesIO()
    render_page(master, layout, max(1, round(width))).save(jpeg, "JPEG", quality=JPEG_QUALITY)
    return jpeg.getvalue()


def page_lines(layout: Layout) -> list[PageLine]:
    across, down = layout.width, layout.height
    return [
        PageLine(text, (left / across, top / down, right / across, bottom / down))
        for line in layout.lines[:MAX_LINES]
        for left, top, right, bottom in [line.box]
        if (text := tidy(line.text))
    ]
