"""The files that a book's pages came from."""

import mimetypes
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from urllib.parse import quote

from tocstream.pages.decode import open_pdf
from tocstream.pages.files import PageFile
from tocstream.pages.inputs import is_page_file
from tocstream.pipeline.finished import Book
from tocstream.schemas.errors import InputError


@dataclass(frozen=True)
class MasterName:
    """What the owner of a page calls its file, and which page of it this is if it has several."""

    file: str
    frame: int | None = None

    @property
    def href(self) -> str:
        return quote(self.file) + (f"#page={self.frame}" if self.frame else "")

    @property
    def media_type(self) -> str:
        return mimetypes.guess_type(quote(self.file))[0] or "application/octet-stream"


def find_master(book: Book, page: int) -> PageFile | None:
    """None for a page that never arrived, or whose file has left the store."""
    try:
        return book.master(page)
    except KeyError:
        return None


def master_paths(book: Book) -> Iterator[Path]:
    masters = (find_master(book, page) for page in range(1, book.record.page_count + 1))
    return (master.path for master in masters if master)


def name_masters(book: Book) -> list[MasterName]:
    """A name for each page. Page ids are "file", "file#3", or "3" in a book that is one file."""
    names, whole = [], ""
    for page in book.record.pages:
        file, _, frame = page.id.rpartition("#")
        if frame.isdecimal():
            file = file or (whole := whole or _name_whole(book, page.page))
            names.append(MasterName(file, int(frame)))
        else:
            names.append(MasterName(page.id))
    return names


def _name_whole(book: Book, page: int) -> str:
    """The store keeps no file names, so there the book's id stands in."""
    master = find_master(book, page)
    if master and is_page_file(master.path.name):
        return master.path.name
    try:
        suffix = ".tif" if master and open_pdf(master) is None else ".pdf"
    except InputError:
        suffix = ".pdf"
    return PurePath(book.record.book_id).name + suffix
