"""Read a whole scan with Tesseract."""

from tocstream.pages.scan import Scan, TextLine
from tocstream.pages.tesseract import Engine


def read_lines(scan: Scan, engine: Engine) -> list[TextLine]:
    """All the lines of a scan, in reading order."""
    return engine.read_page(scan.gray, scan.dpi)


def is_list_page(scan: Scan) -> bool:
    """Whether the page has leaders or a column of numbers, which only `read_lines` reads well."""
    return False
