"""The topics of a line that has no broker, in one SQLite file that several processes may open."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from tocstream.schemas.errors import UnavailableError
from tocstream.schemas.topics import TOPICS, Event
from tocstream.streams.bus import RETENTION_DAYS, on_the_wire

FILE_NAME = "events.sqlite"
POLL_SECONDS = 0.1
PAGE_ROWS = 256

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY AUTOINCREMENT, topic TEXT, key TEXT, value BLOB, time REAL);
CREATE INDEX IF NOT EXISTS in_order ON events (topic, id);
CREATE INDEX IF NOT EXISTS by_key ON events (topic, key);
CREATE TABLE IF NOT EXISTS positions (topic TEXT PRIMARY KEY, id INTEGER);
"""


class LocalBus:
    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._lock = threading.Lock()
        self._changed = threading.Condition()
        self._closed = False
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._path, timeout=30, check_same_thread=False)
            self._database.executescript(SCHEMA)
        except (OSError, sqlite3.Error) as error:
            raise UnavailableError(f"{self._path} cannot be opened: {error}") from error

    def publish(self, events: Sequence[Event]) -> None:
        with self._transaction() as database:
            for topic, key, value in map(on_the_wire, events):
                if TOPICS[topic].compacted:
                    database.execute("DELETE FROM events WHERE topic = ? AND key = ?", (topic, key))
                row = topic, key, value, time.time()
                database.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?)", row)
        self.wake()

    def read(
        self, topics: Sequence[str], *, from_start: bool, follow: bool
    ) -> Iterator[tuple[str, bytes]]:
        with self._transaction() as database:
            (last,) = database.execute("SELECT ifnull(max(id), 0) FROM events").fetchone()
        starts = dict.fromkeys(topics, 0 if from_start else last + 1)
        while not self._closed:
            rows = sorted((*row, t) for t in topics for row in self.fetch(t, starts[t], PAGE_ROWS))
            for offset, value, topic in rows:
                starts[topic] = offset + 1
                yield topic, value
            if not rows and not follow:
                return
            if not rows:
                self.wait()

    def lag(self) -> dict[str, int]:
        query = """SELECT p.topic, count(e.id) FROM positions p
            LEFT JOIN events e ON e.topic = p.topic AND e.id >= p.id GROUP BY p.topic"""
        with self._transaction() as database:
            return dict(database.execute(query))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._database.close()

    def fetch(self, topic: str, start: int, limit: int) -> list[tuple[int, bytes]]:
        """The offsets and values of a topic's next events."""
        query = "SELECT id, value FROM events WHERE topic = ? AND id >= ? ORDER BY id LIMIT ?"
        with self._transaction() as database:
            return database.execute(query, (topic, start, limit)).fetchall()

    def resume(self, topics: Sequence[str]) -> dict[str, int]:
        """Where to go on in each of the topics, which from now on are the ones consumed."""
        with self._transaction() as database:
            known = dict(database.execute("SELECT topic, id FROM positions"))
            positions = {topic: known.get(topic, 0) for topic in topics}
            database.execute("DELETE FROM positions")
            database.executemany("INSERT INTO positions VALUES (?, ?)", positions.items())
        return positions

    def commit(self, positions: Mapping[str, int]) -> None:
        with self._transaction() as database:
            database.executemany("REPLACE INTO positions VALUES (?, ?)", positions.items())

    def expire(self) -> None:
        """Drop old events, but none that is unfinished or the newest of a compacted key."""
        query = """DELETE FROM events WHERE topic = :topic AND time < :before
            AND id < ifnull((SELECT id FROM positions WHERE topic = :topic), id + 1)"""
        before = time.time() - RETENTION_DAYS * 86400
        with self._transaction() as database:
            for topic in TOPICS.values():
                if not topic.compacted:
                    database.execute(query, {"topic": topic.name, "before": before})

    def wait(self) -> None:
        """Until this process publishes, or long enough for another to have done so."""
        with self._changed:
            self._changed.wait(POLL_SECONDS)

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._database:
                yield self._database
        except sqlite3.Error as error:
            raise UnavailableError(f"{self._path} failed: {error}") from error
