"""Pages in, table of contents out. The names here are the public interface; each loads on use."""

import logging
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tocstream.api import export, extract, open_book, open_books, stored_book
    from tocstream.exports.formats import ExportOptions
    from tocstream.pipeline.finished import Book
    from tocstream.schemas.errors import (
        InputError,
        OutputError,
        SetupError,
        TocstreamError,
        UnavailableError,
        UsageError,
    )
    from tocstream.schemas.events import Alert
    from tocstream.schemas.record import Entry, Record
    from tocstream.schemas.settings import Settings
    from tocstream.streams.broker import Broker
    from tocstream.streams.consumer import records
    from tocstream.streams.feed import Feed
    from tocstream.streams.producer import producer

__all__ = [
    "Alert",
    "Book",
    "Broker",
    "Entry",
    "ExportOptions",
    "Feed",
    "InputError",
    "OutputError",
    "Record",
    "Settings",
    "SetupError",
    "TocstreamError",
    "UnavailableError",
    "UsageError",
    "export",
    "extract",
    "open_book",
    "open_books",
    "producer",
    "records",
    "stored_book",
]

_MODULES = {
    "api": ("export", "extract", "open_book", "open_books", "stored_book"),
    "exports.formats": ("ExportOptions",),
    "pipeline.finished": ("Book",),
    "schemas.errors": (
        "InputError",
        "OutputError",
        "SetupError",
        "TocstreamError",
        "UnavailableError",
        "UsageError",
    ),
    "schemas.events": ("Alert",),
    "schemas.record": ("Entry", "Record"),
    "schemas.settings": ("Settings",),
    "streams.broker": ("Broker",),
    "streams.consumer": ("records",),
    "streams.feed": ("Feed",),
    "streams.producer": ("producer",),
}

logging.getLogger(__name__).addHandler(logging.NullHandler())


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
