"""Making one book of the files that were dropped on the dashboard, and sending it."""

import os
from dataclasses import replace
from itertools import count
from pathlib import Path

from tocstream.pages.inputs import BookInput, find_books
from tocstream.pipeline.store import Store, book_key
from tocstream.schemas.errors import InputError
from tocstream.streams.bus import Bus
from tocstream.streams.producer import send_book
from tocstream.streams.sender import BookSender

STATION = "uploads"


def inspect(paths: list[Path]) -> BookInput:
    """The one book that the files make. For a child process: a bad file can crash its decoder."""
    books = list(find_books(paths))
    for book in books:
        if isinstance(book, InputError):
            raise InputError(str(book).replace(f"{paths[0].parent}{os.sep}", ""))
    if len(books) != 1 or isinstance(books[0], InputError):
        raise InputError("these files are several books: send them one at a time")
    return replace(books[0], book_id=min(paths).stem)


def send_upload(book: BookInput, bus: Bus, store: Store, lang: str) -> str:
    """Send the book under an id that no other content has, and return that. One call at a time."""
    content = None
    for copy in count(1):
        book_id = book.book_id if copy == 1 else f"{book.book_id}-{copy}"
        if not store.list(book_key(book_id)):
            break
        sender = BookSender(book_id, bus.publish, store)
        if not sender.origin and sender.pages.keys() == book.pages.keys():
            content = content or sender.sources(book.pages, upload=False)
            if all(page.source.sha256 == content[n].sha256 for n, page in sender.pages.items()):
                break
    send_book(replace(book, book_id=book_id), bus, store, station=STATION, lang=lang)
    return book_id
