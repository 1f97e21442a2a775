"""The files that a book's pages came from."""

from tocstream.pages.files import PageFile
from tocstream.pipeline.finished import Book


def find_master(book: Book, page: int) -> PageFile | None:
    """None for a page that never arrived, or whose file has left the store."""
    try:
        return book.master(page)
    except KeyError:
        return None
