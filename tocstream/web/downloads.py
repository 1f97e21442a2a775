"""An export of a book as the one file that a browser can save."""

import shutil
from pathlib import Path

from tocstream.exports.formats import FORMATS, ExportOptions
from tocstream.pipeline.library import Library
from tocstream.pipeline.store import Store
from tocstream.web.errors import NotFoundError

DOWNLOADS = {
    name: file_name if "." in file_name else f"{file_name}.zip"
    for name, file_name in [*((n, each.file_name) for n, each in FORMATS.items()), ("all", "all")]
}
"""The name of each format's file. A folder becomes a ZIP."""


def make_download(
    store: Store, book_id: str, format_name: str, options: ExportOptions, scratch: Path
) -> Path:
    """Write one format, or "all", under `scratch`. For a child process."""
    from tocstream.exports.write import export_book

    book = Library(store).open_book(book_id)
    written = export_book(book, scratch / "books", [format_name], options)
    if not written:
        raise NotFoundError(f"this book has no {DOWNLOADS[format_name]}")
    if not DOWNLOADS[format_name].endswith(".zip"):
        return written[0]
    return Path(shutil.make_archive(str(scratch / format_name), "zip", written[0].parent))
