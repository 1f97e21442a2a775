"""Making one book of the files that were dropped on the dashboard, under an id of its own."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

from tocstream.pages.inputs import BookInput, find_books
from tocstream.pipeline.stage import Publish
from tocstream.pipeline.store import Store, book_key, digest
from tocstream.schemas.errors import InputError
from tocstream.schemas.events import Source
from tocstream.streams.sender import BookSender

STATION = "uploads"


def inspect(paths: list[Path]) -> BookInput:
    """The one book that the files make. For a child process: a bad file can crash its decoder."""
    books = []
    with _without_folder(paths[0].parent):
        for book in find_books(paths):
            if isinstance(book, InputError):
                raise book
            books.append(book)
    if len(books) != 1:
        raise InputError("these files are several books: send them one at a time")
    return replace(books[0], book_id=min(paths).stem)


def masters(book: BookInput, book_id: str, store: Store, upload: bool) -> dict[str, Source]:
    """Each page's master, hashed and perhaps stored. For a child process, as it unpacks ZIPs."""
    with _without_folder(next(iter(book.pages.values())).path.parent):
        return BookSender(book_id, lambda _: None, store).sources(book.pages, upload=upload)


def claim_id(name: str, pages: Mapping[str, Source], publish: Publish, store: Store) -> BookSender:
    """The first of name, name-2, ... that is free, or has just these pages. One call at a time."""
    content = _content(pages)
    for copy in count(1):
        book_id = name if copy == 1 else f"{name}-{copy}"
        sender = BookSender(book_id, publish, store, STATION)
        if sender.pages:
            could_be_ours = content == _content({n: p.source for n, p in sender.pages.items()})
        else:
            could_be_ours = not store.list(book_key(book_id, "log"))
        if could_be_ours and sender.claim(f"upload {content}"):
            break
    return sender


def _content(pages: Mapping[str, Source]) -> str:
    return digest(sorted((page_id, page.sha256, page.index) for page_id, page in pages.items()))


@contextmanager
def _without_folder(folder: Path) -> Iterator[None]:
    """Errors name a file as its sender knows it."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error).replace(f"{folder}{os.sep}", "")) from error
