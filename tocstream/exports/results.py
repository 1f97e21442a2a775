"""Reading back a folder of results, so that a book need not be extracted again."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from tocstream.exports.formats import FORMATS
from tocstream.pages.files import PageFile
from tocstream.pages.inputs import count_pages, is_page_file
from tocstream.pages.read import read_page
from tocstream.pipeline.finished import Book
from tocstream.pipeline.links import link_entries
from tocstream.schemas.errors import InputError
from tocstream.schemas.layout import Layout
from tocstream.schemas.record import SCHEMA_VERSION, Record
from tocstream.schemas.settings import Settings


def read_record(path: Path) -> Record | None:
    """The record in a `toc.json`, or in a folder that has one. None for any other path.

    The file may have been edited, so what follows from the entries is worked out again.
    """
    file = _record_file(path)
    try:
        if file != path and not file.is_file():
            return None
        fields = msgspec.json.decode(file.read_text("utf-8-sig"), type=dict[str, Any])
        entries = msgspec.convert(fields.get("entries"), list[dict[str, Any]])
        fields["entries"] = [{"id": f"added-{n}"} | entry for n, entry in enumerate(entries)]
        record = msgspec.convert(fields, Record, strict=False)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{file}: not a table of contents: {error}") from error
    if record.schema_version > SCHEMA_VERSION:
        raise InputError(f"{file}: written by a newer version of tocstream")
    return link_entries(record)


def read_book(path: Path) -> Book | None:
    """The book in a folder with `toc.json` and `book.pdf`. None for any other path."""
    folder = _record_file(path).parent
    pdf = folder / FORMATS["pdf"].file_name
    if (record := read_record(path)) is None:
        return None
    if not pdf.is_file():
        if any(is_page_file(file.name) for file in path.glob("*")):
            return None
        raise InputError(f"{folder} has no {pdf.name}: name the book itself, or add --format pdf")
    if count_pages(PageFile(pdf)) != record.page_count:
        raise InputError(f"{pdf} does not have the {record.page_count} pages of its toc.json")

    def master(page: int) -> PageFile:
        return PageFile(pdf, page - 1)

    @lru_cache(maxsize=64)
    def layout(page: int) -> Layout:
        return read_page(master(page), "eng", Settings(ocr=False))

    return Book(record, layout, master)


def _record_file(path: Path) -> Path:
    return path if path.suffix.lower() == ".json" else path / FORMATS["json"].file_name
