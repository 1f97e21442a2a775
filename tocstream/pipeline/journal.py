"""State in the store that each event changes exactly once, however often it is delivered."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from tocstream.pipeline.store import Store, book_key, digest
from tocstream.schemas.errors import SetupError

FORMAT_VERSION = 1
CACHED_BOOKS = 16

Mark = tuple[int, ...]
"""What a stage remembers of one event. Of two marks under one name, the greater stands."""
Marks = dict[str, Mark]

S = TypeVar("S")


class _Saved(Struct):
    format_version: int
    state: msgspec.Raw
    marks: dict[str, Marks]


class Journal(Generic[S]):
    """A stage's state, which stays small, and its marks, which are filed with their books.

    One write commits a change: the state, together with the change's marks. The marks are filed
    after it, and once more by whoever loads the state next, so a kill cannot part the two.
    """

    def __init__(self, store: Store, key: str, kind: type[S]) -> None:
        self._store, self._key, self._kind = store, key, kind
        self._state: S | None = None
        self._books: OrderedDict[str, Marks] = OrderedDict()
        self._unsaved: dict[str, Marks] = {}

    @property
    def state(self) -> S:
        if self._state is None:
            state, marks = self._load()
            self._file(marks)
            self._state = state
        return self._state

    def peek(self) -> S:
        """The state as it is in the store, for those who only read."""
        return self._load()[0]

    @contextmanager
    def change(self) -> Iterator[S]:
        """All that the block does to the state and the marks is stored, or nothing of it."""
        try:
            yield self.state
            state = msgspec.Raw(msgspec.msgpack.encode(self.state))
            saved = _Saved(FORMAT_VERSION, state, self._unsaved)
            self._store.write(self._key, msgspec.msgpack.encode(saved))
            self._file(self._unsaved)
        except BaseException:
            self.forget()
            raise
        self._unsaved = {}
        while len(self._books) > CACHED_BOOKS:
            self._books.popitem(last=False)

    def recall(self, book_id: str, name: str) -> Mark | None:
        """Within a change: the mark under this name, if there is one."""
        return self._marks(book_id).get(name)

    def mark(self, book_id: str, name: str, mark: Mark = ()) -> None:
        """Within a change: set a mark."""
        self._marks(book_id)[name] = self._unsaved.setdefault(book_id, {})[name] = mark

    def forget(self) -> None:
        self._state, self._books, self._unsaved = None, OrderedDict(), {}

    def _load(self) -> tuple[S, dict[str, Marks]]:
        try:
            saved = msgspec.msgpack.decode(self._store.read(self._key), type=_Saved)
        except KeyError:
            return self._kind(), {}
        if saved.format_version > FORMAT_VERSION:
            raise SetupError(f"{self._key} has format {saved.format_version}: upgrade tocstream")
        return msgspec.msgpack.decode(saved.state, type=self._kind), saved.marks

    def _marks(self, book_id: str) -> Marks:
        if book_id not in self._books:
            marks: Marks = {}
            for file in self._store.list(folder := self._folder(book_id)):
                data = self._store.read(f"{folder}/{file}")
                for name, mark in msgspec.msgpack.decode(data, type=Marks).items():
                    marks[name] = max(mark, marks.get(name, mark))
            self._books[book_id] = marks
        self._books.move_to_end(book_id)
        return self._books[book_id]

    def _file(self, books: dict[str, Marks]) -> None:
        for book_id, marks in books.items():
            data = msgspec.msgpack.encode(marks)
            self._store.write(f"{self._folder(book_id)}/{digest(data)}", data)

    def _folder(self, book_id: str) -> str:
        return book_key(book_id, "marks", digest(self._key))
