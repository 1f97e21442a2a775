"""The formats by name. Cheap to import: a format's module loads when it is first written."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, cast
from urllib.parse import urlsplit

from tocstream.schemas.errors import UsageError

if TYPE_CHECKING:
    from tocstream.pipeline.finished import Book

DEFAULT_BASE_URL = "http://localhost:8000"


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    base_url: str = DEFAULT_BASE_URL
    """Where the output folder will be served. IIIF needs absolute addresses."""
    image_service: str | None = None
    """The address of a page on an IIIF image server, with {book}, {file} and {frame} in it."""

    def __post_init__(self) -> None:
        for url in (self.base_url, self.image_service):
            if url is not None and not _is_web_address(url):
                raise UsageError(f"{url!r} is not an address such as https://example.org/books")


Writer = Callable[["Book", Path, ExportOptions], None]


@dataclass(frozen=True)
class Format:
    """`file_name` is in the book's folder. A format with a file a page names their folder."""

    file_name: str
    media_type: str
    module: str

    @property
    def write(self) -> Writer:
        return cast(Writer, import_module(f"tocstream.exports.{self.module}").write)


FORMATS = {
    "json": Format("toc.json", "application/json", "toc_json"),
    "outline": Format("outline.txt", "text/plain", "outline"),
    "text": Format("text.txt", "text/plain", "text"),
    "pdf": Format("book.pdf", "application/pdf", "pdf"),
    "alto": Format("alto", "application/alto+xml", "alto"),
    "mets": Format("mets.xml", "application/mets+xml", "mets"),
    "iiif": Format("manifest.json", "application/ld+json", "iiif"),
    "markdown": Format("book.md", "text/markdown", "markdown"),
    "sections": Format("sections.jsonl", "application/jsonl", "sections"),
    "reader": Format("reader.npz", "application/zip", "reader"),
}
"""In the order of writing: METS and IIIF refer to those before them that are in the folder."""


def parse_formats(text: str) -> list[str]:
    """The formats in a list such as "json, pdf"."""
    return order_formats(text.lower().replace(",", " ").split() or [text])


def order_formats(formats: Iterable[str]) -> list[str]:
    """In the order of writing. "all" is every one."""
    names = list(formats)
    for name in names:
        if name not in FORMATS and name != "all":
            raise UsageError(f"{name!r} is not a format: choose from {', '.join(FORMATS)} or all")
    return [name for name in FORMATS if name in names or "all" in names]


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and " " not in url
