"""`reader.npz`: the reader as it adapted to a book, from which the next volume can start."""

from pathlib import Path

from tocstream.exports.formats import ExportOptions
from tocstream.pipeline.finished import Book


def write(book: Book, path: Path, options: ExportOptions) -> None:
    assert book.reader_weights is not None
    path.write_bytes(book.reader_weights)
