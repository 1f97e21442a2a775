"""A book's reader and all that it learns from, as they lie in the store.

Each key has one writer: the read stage writes samples, `adapt.accept` writes the notes and the
inbox, and `adapt.step` writes weights and progress.
"""

from typing import TypeVar

from msgspec import Struct, msgpack

from tocstream.pipeline.store import Store, book_key
from tocstream.schemas.events import FinishAdapting
from tocstream.schemas.record import Round

FORMAT_VERSION = 1

State = TypeVar("State", bound=Struct)


class Inbox(Struct, kw_only=True):
    """What has arrived for a book."""

    format_version: int = FORMAT_VERSION
    pages: int = 0
    words: int = 0
    doubts: int = 0
    finish: FinishAdapting | None = None


class Progress(Struct, kw_only=True):
    """How far a book's training has come."""

    format_version: int = FORMAT_VERSION
    rounds: list[Round] = []
    version: int = 0
    weights: str | None = None
    """The key of that version. Version 0 is what the book started with."""
    station: str = ""
    words: int = 0
    """How many had arrived at the last round."""
    steps: int = 0
    gaining: bool = True
    """Whether the last round gained enough to try another on the same words."""


def reader_key(book_id: str, *parts: str) -> str:
    return book_key(book_id, "reader", *parts)


def load(store: Store, book_id: str, kind: type[State]) -> State:
    """The book's `Inbox` or `Progress`."""
    try:
        return msgpack.decode(store.read(reader_key(book_id, kind.__name__.lower())), type=kind)
    except KeyError:
        return kind()


def save(store: Store, book_id: str, state: Inbox | Progress) -> None:
    store.write(reader_key(book_id, type(state).__name__.lower()), msgpack.encode(state))
