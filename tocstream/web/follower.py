"""Keeping the overview up to date from the bus, through any outage."""

import logging
import threading
from collections.abc import Sequence
from contextlib import suppress

import msgspec

from tocstream.schemas.errors import InputError, UnavailableError
from tocstream.schemas.topics import decode
from tocstream.streams.bus import Bus
from tocstream.web.overview import Gist, Overview

log = logging.getLogger(__name__)

LASTING_TOPICS = ["toc", "alerts", "dead-letters", "model-updates"]
PASSING_TOPICS = ["book-events"]  # one event a page: too many to read from the start
RETRY_SECONDS = 1.0
PROBE_SECONDS = 3.0
NO_EVENT = InputError, msgspec.DecodeError, UnicodeDecodeError, RecursionError
"""What decoding raises on bytes that others wrote to a topic."""

_gist = msgspec.json.Decoder(Gist).decode


class Follower:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self.overview = Overview()
        self.backlog = 0
        """How many events the workers have not finished."""
        self._outage: str | None = None

    def problems(self) -> list[str]:
        return list(filter(None, [self._outage]))

    def run(self, stop: threading.Event) -> None:
        """Run until `stop` is set. The threads that it leaves end when the bus is closed."""
        threads = [
            threading.Thread(target=self._follow, args=[LASTING_TOPICS, True, stop], daemon=True),
            threading.Thread(target=self._follow, args=[PASSING_TOPICS, False, stop], daemon=True),
            threading.Thread(target=self._probe, args=[stop], daemon=True),
        ]
        for thread in threads:
            thread.start()
        while not stop.wait(RETRY_SECONDS):
            if not all(thread.is_alive() for thread in threads) and not stop.is_set():
                raise UnavailableError("the dashboard has stopped following the line")

    def _follow(self, topics: Sequence[str], from_start: bool, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                for topic, data in self._bus.read(topics, from_start=from_start, follow=True):
                    with suppress(*NO_EVENT):
                        self.overview.add(_gist(data) if topic == "toc" else decode(topic, data))
            except UnavailableError as error:
                self._note(error, stop)
            stop.wait(RETRY_SECONDS)

    def _probe(self, stop: threading.Event) -> None:
        """A consumer waits out an outage in silence, so ask the broker something."""
        while not stop.is_set():
            try:
                self.backlog, self._outage = sum(self._bus.lag().values()), None
            except UnavailableError as error:
                self._note(error, stop)
            stop.wait(PROBE_SECONDS)

    def _note(self, error: UnavailableError, stop: threading.Event) -> None:
        if not self._outage and not stop.is_set():
            log.warning("dashboard: %s; trying again", error)
        self._outage = str(error)
