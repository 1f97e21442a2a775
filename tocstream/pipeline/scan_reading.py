"""Read a scan."""

from tocstream.pages.ocr import read_lines
from tocstream.pages.scan import Scan
from tocstream.pages.tesseract import load_engine
from tocstream.pages.typeset import make_layout
from tocstream.pipeline.store import Store
from tocstream.schemas.events import Message, PageSent
from tocstream.schemas.layout import Layout
from tocstream.schemas.settings import Settings


def read_scan(
    scan: Scan, sent: PageSent, store: Store, settings: Settings
) -> tuple[Layout, list[Message]]:
    """The layout of a scan, and the events that reading it gave rise to."""
    return make_layout(scan, read_lines(scan, load_engine(sent.lang, settings.tessdata))), []
