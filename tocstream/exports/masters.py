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
    names, whole = [], _name_whole(book)
    for page in book.record.pages:
        file, _, frame = page.id.rpartition("#")
        file = file or whole
        names.append(
            MasterName(file, int(frame)) if file and frame.isdecimal() else MasterName(page.id)
        )
    return names


def _name_whole(book: Book) -> str:
    """The one file that holds the book, if any. In the store, the book's id stands for its name."""
    numbered = [page for page in book.record.pages if page.id.isdecimal()]
    master = find_master(book, numbered[-1].page) if numbered else None
    if master is None or master.index + 1 != int(numbered[-1].id):
        return ""
    if is_page_file(master.path.name):
        return master.path.name
    try:
        suffix = ".tif" if open_pdf(master) is None else ".pdf"
    except InputError:
        suffix = ".pdf"
    return PurePath(book.record.book_id).name + suffix
