"""`book.pdf`: the book with bookmarks, page labels and, on scans, invisible text."""

from pathlib import Path

from tocstream.exports.formats import ExportOptions
from tocstream.exports.pdf.assemble import Part, amend, assemble, find_original
from tocstream.exports.tree import nest
from tocstream.pipeline.finished import Book


def write(book: Book, path: Path, options: ExportOptions) -> None:
    whole = Part(book, range(1, book.record.page_count + 1), nest(book.record.entries))
    if original := find_original(book):
        amend(original, whole, path)
    else:
        assemble([whole], path)
