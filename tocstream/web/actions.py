"""What an operator may do to a book, and the event that each action becomes."""

import threading
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from tocstream.pipeline.corrections import MAX_LEVEL
from tocstream.pipeline.ledger import Ledger
from tocstream.schemas.errors import InputError
from tocstream.schemas.events import (
    BookApproved,
    BookClosed,
    BookMessage,
    EntryCorrected,
    PageCorrected,
    PageMoved,
)
from tocstream.streams.bus import Bus
from tocstream.streams.sender import new_stamp
from tocstream.toc.text import tidy
from tocstream.web.books import Books, last_operator_stamp
from tocstream.web.errors import NotFoundError

MAX_TITLE_CHARACTERS = 1000
ADDED = "added-"
"""Begins the id of an entry that an operator added. The browser makes up the rest."""

EntryId = Annotated[str, Meta(min_length=1, max_length=64)]
Title = Annotated[str, Meta(max_length=MAX_TITLE_CHARACTERS)]
Level = Annotated[int, Meta(ge=1, le=MAX_LEVEL)]


class _Action(Struct, tag_field="action", tag=str.lower, forbid_unknown_fields=True):
    pass


class Add(_Action):
    entry_id: Annotated[str, Meta(pattern=rf"\A{ADDED}\w{{1,32}}\Z")]
    title: Title
    level: Level
    page_id: str


class Change(_Action):
    entry_id: EntryId
    title: Title | None = None
    level: Level | None = None
    page_id: str | None = None


class Remove(_Action):
    entry_id: EntryId


class Undo(_Action):
    entry_id: EntryId


class Mark(_Action):
    page_id: str
    is_contents: bool


class Move(_Action):
    page_id: str
    after: str | None


class Approve(_Action):
    pass


class Close(_Action):
    pass


Action = Add | Change | Remove | Undo | Mark | Move | Approve | Close
_decode = msgspec.json.Decoder(Action).decode


class Operator:
    def __init__(self, bus: Bus, books: Books) -> None:
        self._bus, self._books = bus, books
        self._in_turn = threading.Lock()
        self._stamp = 0

    def act(self, book_id: str, request: bytes) -> int:
        """Publish the action that this JSON asks for, and return its stamp."""
        try:
            action: Action = _decode(request)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise InputError(f"not a correction: {error}") from error
        with self._in_turn:
            with self._books.ledger(book_id) as ledger:
                self._stamp = new_stamp(max(self._stamp, last_operator_stamp(ledger)))
                event = self._event(action, ledger, self._stamp)
            self._bus.publish([event])
            return self._stamp

    def _event(self, action: Action, ledger: Ledger, stamp: int) -> BookMessage:
        book_id = ledger.book_id
        for page_id in getattr(action, "page_id", None), getattr(action, "after", None):
            if page_id is not None and page_id not in ledger.stamps:
                raise NotFoundError(f"the book has no page {page_id!r}")
        match action:
            case Mark(page_id, is_contents):
                return PageCorrected(
                    book_id=book_id, page_id=page_id, is_contents=is_contents, stamp=stamp
                )
            case Move(page_id, after):
                return PageMoved(book_id=book_id, page_id=page_id, after=after, stamp=stamp)
            case Approve():
                return BookApproved(book_id=book_id, stamp=stamp)
            case Close():
                return BookClosed(book_id=book_id, manifest=dict(ledger.stamps), stamp=stamp)
        fields = msgspec.to_builtins(action) | self._as_it_was(action.entry_id, ledger)
        if fields.get("title") is not None:
            fields["title"] = tidy(fields["title"])
            if not fields["title"]:
                raise InputError("an entry needs a title")
        return EntryCorrected(book_id=book_id, stamp=stamp, **fields)

    def _as_it_was(self, entry_id: str, ledger: Ledger) -> dict[str, object]:
        """What will find the entry again once a rescan has changed its id."""
        record = self._books.library.record(ledger.book_id)
        for entry in record.entries if record else []:
            if record and entry.id == entry_id:
                page_id = record.pages[entry.page - 1].id if entry.page else None
                return {"was_title": entry.title, "was_level": entry.level, "was_page_id": page_id}
        is_known = any(earlier.entry_id == entry_id for earlier in ledger.entry_corrections)
        if not is_known and not entry_id.startswith(ADDED):
            raise NotFoundError("that entry is no longer in the book")
        return {}
