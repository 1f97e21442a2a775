"""`toc.json`: the record, indented so that it can be read and edited."""

from pathlib import Path

import msgspec

from tocstream.exports.formats import ExportOptions
from tocstream.pipeline.finished import Book


def write(book: Book, path: Path, options: ExportOptions) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(book.record)) + b"\n")
