"""The versions of the page tree in a store, and which of them serves."""

import time
import uuid
from functools import lru_cache
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from tocstream.models.page_kind import PageTree, shipped_tree
from tocstream.pipeline.lessons import Candidate, Lessons, Scores, shipped_syllabus
from tocstream.pipeline.store import Store, book_key
from tocstream.schemas.errors import UsageError

PREFIX = "learning"
LISTED_VERSIONS = 100
CACHED_VERSIONS = 256

T = TypeVar("T")


class TreeVersion(Scores, frozen=True, kw_only=True):
    """Version 0 is the shipped tree. One that is not `accepted` failed on the fixed samples."""

    format_version: int = 1
    version: int
    time: float
    labels: int
    """How many labelled pages the line had seen."""
    accepted: bool


class Choice(Struct, frozen=True):
    """A version to serve. `rollback` names the newest rollback that the choice takes account of."""

    version: int = 0
    rollback: str = ""
    format_version: int = 1


class Trees:
    """A version never changes. The learner and the operator each write a choice of their own."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.tree = lru_cache(CACHED_VERSIONS)(self._tree)
        self._version = lru_cache(CACHED_VERSIONS)(self._read_version)

    def serving(self) -> int:
        """The version that a book gets if it opens now."""
        learned, ordered = self._choice("serving"), self.last_rollback()
        return learned.version if learned.rollback == ordered.rollback else ordered.version

    def pin(self, book_id: str) -> int:
        """The version that served when the book opened."""
        key = book_key(book_id, "tree-version")
        try:
            return int(self._store.read(key))
        except KeyError:
            self._store.write(key, b"%d" % (version := self.serving()))
            return version

    def versions(self) -> list[TreeVersion]:
        """The shipped tree, the one that serves and the newest, oldest first."""
        numbers = {0, self.serving(), *self._numbers()[-LISTED_VERSIONS:]}
        return [self._version(number) for number in sorted(numbers)]

    def add(self, candidate: Candidate, lessons: Lessons, labels: int) -> int:
        """Store the next version, with the lessons that grew it. Returns its number."""
        number = max(self._numbers(), default=0) + 1
        version = TreeVersion(
            **asdict(candidate.scores),
            version=number,
            time=time.time(),
            labels=labels,
            accepted=candidate.accepted,
        )
        self._write(f"trees/{number}", candidate.tree)
        if candidate.accepted:
            self._write(f"lessons/{number}", lessons)
        self._write(f"versions/{number}", version)  # last, since it makes the version known
        return number

    def serve(self, choice: Choice) -> None:
        self._write("serving", choice)

    def roll_back(self, version: int) -> None:
        """Serve an earlier version at once. The learner goes on from that version's lessons."""
        if version and version not in self._numbers():
            raise UsageError(f"there is no version {version} of the page tree")
        if not self._version(version).accepted:
            raise UsageError(f"version {version} failed on the fixed samples and cannot serve")
        self._write("rollback", Choice(version, uuid.uuid4().hex))

    def last_rollback(self) -> Choice:
        return self._choice("rollback")

    def lessons(self, version: int) -> Lessons:
        return self._read(f"lessons/{version}", Lessons) if version else Lessons()

    def _tree(self, version: int) -> PageTree:
        return self._read(f"trees/{version}", PageTree) if version else shipped_tree()

    def _read_version(self, version: int) -> TreeVersion:
        if version:
            return self._read(f"versions/{version}", TreeVersion)
        scores = asdict(shipped_syllabus().score(shipped_tree()))
        return TreeVersion(**scores, version=0, time=0, labels=0, accepted=True)

    def _numbers(self) -> list[int]:
        names = self._store.list(f"{PREFIX}/versions")
        return sorted(int(name.removesuffix(".json")) for name in names)

    def _choice(self, name: str) -> Choice:
        try:
            return self._read(name, Choice)
        except KeyError:
            return Choice()

    def _read(self, name: str, kind: type[T]) -> T:
        return msgspec.json.decode(self._store.read(f"{PREFIX}/{name}.json"), type=kind)

    def _write(self, name: str, value: Struct) -> None:
        self._store.write(f"{PREFIX}/{name}.json", msgspec.json.encode(value))
