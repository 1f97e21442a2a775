"""The runtime of `serve`: it feeds a line from the local bus."""

import logging
import sqlite3
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from pathlib import Path
from time import monotonic

from tocstream.pipeline.line import Line
from tocstream.schemas.errors import TocstreamError, UnavailableError, UsageError
from tocstream.streams.local_bus import LocalBus
from tocstream.streams.positions import Positions

log = logging.getLogger(__name__)

COMMIT_SECONDS = 0.5
EXPIRE_SECONDS = 3600


@contextmanager
def sole_owner(folder: Path) -> Iterator[None]:
    """Hold the folder against a second line. The system lets go if the process is killed."""
    with closing(sqlite3.connect(folder / "lock", timeout=1)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise UsageError(f"another tocstream is serving {folder}") from None
        yield


def run_local(line: Line, bus: LocalBus, stop: threading.Event) -> None:
    """Run until `stop` is set. What is unfinished then is done again at the next start."""
    starts = bus.resume(list(line.lanes))
    unfinished: dict[str, list[Future[None]]] = {topic: [] for topic in starts}
    positions: Positions[str] = Positions()
    commit_at = expire_at = monotonic()
    line.assign_all()
    while not stop.is_set():
        try:
            for topic in starts:
                unfinished[topic] = [future for future in unfinished[topic] if not future.done()]
                room = line.window - len(unfinished[topic])
                for offset, value in bus.fetch(topic, starts[topic], room):
                    unfinished[topic].append(future := line.submit(topic, value))
                    positions.track(topic, offset, future)
                    starts[topic] = offset + 1
                    if len(unfinished[topic]) == line.window // 2:
                        future.add_done_callback(lambda _: bus.wake())
            if monotonic() >= commit_at:
                bus.commit(positions.advance())
                commit_at = monotonic() + COMMIT_SECONDS
            if monotonic() >= expire_at:
                bus.expire()
                expire_at = monotonic() + EXPIRE_SECONDS
        except UnavailableError as error:
            log.warning("%s; trying again", error)
            stop.wait(1)
        if stuck := line.stuck_stages():
            raise TocstreamError(f"the {stuck[0]} stage is stuck")
        bus.wait()
    bus.commit(positions.advance())
