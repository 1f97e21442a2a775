"""Notes in the store of work that outlives the event which caused it."""

import uuid
from contextlib import suppress

from tocstream.pipeline.stage import Owns
from tocstream.pipeline.store import Store


class Pending:
    """The books on which a stage owes something, so that a new owner can finish it.

    Each note has a name of its own: an owner that is late removes only those that it knows.
    """

    def __init__(self, store: Store, stage: str) -> None:
        self._store, self._prefix = store, f"pending/{stage}"
        self._notes: dict[str, list[str]] = {}

    def add(self, book_id: str) -> None:
        if book_id not in self._notes:
            key = f"{self._prefix}/{uuid.uuid4().hex}"
            self._store.write(key, book_id.encode())
            self._notes[book_id] = [key]

    def discard(self, book_id: str) -> None:
        for key in self._notes.get(book_id, []):
            self._store.remove(key)
        self._notes.pop(book_id, None)

    def adopt(self, owns: Owns) -> list[str]:
        """Forget our own notes, and take over all on the books that we own."""
        self._notes = {}
        for name in self._store.list(self._prefix):
            key = f"{self._prefix}/{name}"
            with suppress(KeyError):  # its owner has just finished
                if owns(book_id := self._store.read(key).decode()):
                    self._notes.setdefault(book_id, []).append(key)
        return list(self._notes)
