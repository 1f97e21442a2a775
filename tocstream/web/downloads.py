"""An export of a book as the one file that a browser can save."""

import shutil
from pathlib import Path

from tocstream.exports.formats import FORMATS, ExportOptions
from tocstream.pipeline.library import Library
from tocstream.pipeline.store import Store
from tocstream.web.errors import NotFoundError


def make_download(
    store: Store, book_id: str, format_name: str, options: ExportOptions, scratch: Path
) -> Path:
    """Write one format, or "all", under `scratch`. Several files become a ZIP. For a child."""
    from tocstream.exports.write import export_book

    written = export_book(Library(store).open_book(book_id), scratch, [format_name], options)
    if not written:
        raise NotFoundError(f"this book has no {FORMATS[format_name].file_name}")
    first, folder = written[0], written[0].parent
    if written == [first] and first.is_file():
        return first
    archive = folder.with_name(f".{format_name}") / format_name  # no book's folder has a dot first
    return Path(shutil.make_archive(str(archive), "zip", folder))
