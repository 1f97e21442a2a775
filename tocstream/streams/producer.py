"""For programs upstream: sending whole books, or pages one by one, to a line."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from io import BytesIO
from pathlib import Path

from tocstream.pages.files import PageFile
from tocstream.pages.inputs import BookInput
from tocstream.pages.languages import check_spelling
from tocstream.pipeline.store import Store
from tocstream.schemas.errors import InputError
from tocstream.streams.book_options import book_language
from tocstream.streams.broker import Broker
from tocstream.streams.bus import Bus
from tocstream.streams.sender import BookSender


class BookProducer:
    """One book of a scanning station. Each call returns once the line has the change safe."""

    def __init__(self, sender: BookSender, lang: str) -> None:
        self._sender, self._lang = sender, check_spelling(lang)

    def add_page(self, page_id: str, image: bytes | str | os.PathLike[str]) -> None:
        """Add a page from an image file or its bytes, or replace the one with this id.

        Pages stand in the natural order of their ids. The call does not wait for the reading.
        """
        if isinstance(image, bytes):
            sources = {page_id: self._sender.upload(BytesIO(image))}
        else:
            sources = self._sender.sources({page_id: PageFile(Path(image))}, upload=True)
        self._sender.send(sources, self._lang)

    def remove_page(self, page_id: str) -> None:
        self._sender.send({}, self._lang, removed=[page_id])

    def close(self) -> None:
        """Say that the book is complete. A later page opens it again."""
        self._sender.close()


@contextmanager
def producer(
    book_id: str, broker: Broker | str, store: str, *, station: str = "", lang: str = "eng"
) -> Iterator[BookProducer]:
    """Start a book, or go on with it. Leaving the block does not close the book."""
    from tocstream.streams.kafka_bus import KafkaBus

    with closing(KafkaBus(Broker(broker) if isinstance(broker, str) else broker)) as bus:
        sender = BookSender(book_id, bus.publish, Store(store), station)
        if not sender.claim(f"producer {station}"):
            raise InputError(f"the id {book_id!r} is in use for another book")
        sender.flush()
        yield BookProducer(sender, lang)


def send_book(
    book: BookInput, bus: Bus, store: Store, *, station: str, lang: str, replace: bool = False
) -> None:
    """Send a whole book and close it. An id in use for other content needs `replace`."""
    sender = BookSender(book.book_id, bus.publish, store, station=station)
    if (not sender.claim("send") or sender.pages) and not replace:
        known = {page_id: page.source for page_id, page in sender.pages.items()}
        if known != sender.sources(book.pages, upload=False):
            raise InputError(
                f"{book.path}: the id {book.book_id!r} is in use for other content: "
                "choose another with --book-id, or pass --replace"
            )
    sender.send(
        sender.sources(book.pages, upload=True),
        book_language(book.path, lang),
        removed=sender.pages.keys() - book.pages.keys(),
        expected_pages=len(book.pages),
    )
    sender.close()
