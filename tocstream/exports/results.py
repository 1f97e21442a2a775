"""Reading back a folder of results, so that a book need not be extracted again."""

from functools import lru_cache
from pathlib import Path

import msgspec

from tocstream.exports.formats import FORMATS
from tocstream.pages.files import PageFile
from tocstream.pages.inputs import count_pages, is_page_file
from tocstream.pages.read import read_page
from tocstream.pipeline.finished import Book
from tocstream.schemas.errors import InputError
from tocstream.schemas.layout import Layout
from tocstream.schemas.record import SCHEMA_VERSION, Record
from tocstream.schemas.settings import Settings


def read_record(path: Path) -> Record | None:
    """The record in a `toc.json`, or in a folder that has one. None for any other path."""
    file = path if path.suffix.lower() == ".json" else path / FORMATS["json"].file_name
    try:
        if file != path and not file.is_file():
            return None
        record = msgspec.json.decode(file.read_text("utf-8-sig"), type=Record)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{file}: not a table of contents: {error}") from error
    if record.schema_version > SCHEMA_VERSION:
        raise InputError(f"{file}: written by a newer version of tocstream")
    return record


def read_book(path: Path) -> Book | None:
    """The book in a folder with `toc.json` and `book.pdf`. None for any other path."""
    pdf = path / FORMATS["pdf"].file_name
    if (record := read_record(path)) is None:
        return None
    if not pdf.is_file():
        if any(is_page_file(file.name) for file in path.glob("*")):
            return None
        raise InputError(f"{path} has no {pdf.name}: name the book itself, or add --format pdf")
    if count_pages(PageFile(pdf)) != record.page_count:
        raise InputError(f"{pdf} does not have the {record.page_count} pages of its toc.json")

    def master(page: int) -> PageFile:
        return PageFile(pdf, page - 1)

    @lru_cache(maxsize=64)
    def layout(page: int) -> Layout:
        return read_page(master(page), "eng", Settings(ocr=False))

    return Book(record, layout, master)
