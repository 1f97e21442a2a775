"""A record together with the pages behind it: what every export is made from."""

from collections.abc import Callable
from dataclasses import dataclass

from tocstream.pages.files import PageFile
from tocstream.schemas.layout import Layout
from tocstream.schemas.record import Record


@dataclass(frozen=True)
class Book:
    """Pages count from 1, as in the record, and are loaded when asked for."""

    record: Record
    layout: Callable[[int], Layout | None]
    """None for a page that failed or has not been read yet."""
    master: Callable[[int], PageFile]
    """Use the file at once: a download from S3 is dropped after a few more."""
    lang: str = "eng"
    reader_weights: bytes | None = None
    """The reader as it adapted to this book, which can start the next volume."""
