"""Running a stage: its queue, its thread, and what happens when it fails.

An event's future resolves only after its effects are stored and its results are published. A
runtime acknowledges nothing before that.
"""

import logging
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from time import monotonic, sleep
from typing import TypeVar

from tocstream.pipeline.stage import Owns, Publish, Stage, dead_letter
from tocstream.schemas.errors import InputError, TocstreamError, UnavailableError
from tocstream.schemas.topics import Event, decode

T = TypeVar("T")
log = logging.getLogger(__name__)

TICK_SECONDS = 0.1
RETRY_SECONDS = 1.0
STOP_SECONDS = 5.0

Observe = Callable[[str, Sequence[Event], float], None]
"""Told a stage's name, a batch that it handled and the seconds that it took."""


class StoppedError(TocstreamError):
    """The work is no longer this worker's: it is stopping, or its partitions have gone."""


@dataclass
class _Thread:
    stage: Stage
    thread: threading.Thread
    generation: int = 0
    outage: str | None = None
    progressed: float = field(default_factory=monotonic)


class Lane:
    """One queue that feeds one or more instances of a stage, each on its own thread.

    With `give_up`, an outage is reported to it. Without, the lane tries again until it ends.
    """

    def __init__(
        self,
        stages: Sequence[Stage],
        publish: Publish,
        observe: Observe | None = None,
        give_up: Callable[[Exception], None] | None = None,
    ) -> None:
        self.name, self.topic = stages[0].name, stages[0].topic
        self._publish, self._observe, self._give_up = publish, observe, give_up
        self._queue: deque[tuple[Event | bytes, Future[None]]] = deque()
        self._changed = threading.Condition()
        self._generation = 0
        self._owns: Owns | None = None
        self._closed = False
        self._threads = [
            _Thread(stage, threading.Thread(target=self._run, args=[index], daemon=True))
            for index, stage in enumerate(stages)
        ]
        for each in self._threads:
            each.thread.start()

    def submit(self, event: Event | bytes) -> Future[None]:
        future: Future[None] = Future()
        with self._changed:
            self._queue.append((event, future))
            self._changed.notify()
        return future

    def assign(self, owns: Owns | None) -> None:
        """Start afresh on the keys that we own, or pause. Events in the queue are cancelled."""
        with self._changed:
            self._generation += 1
            self._owns = owns
            dropped, self._queue = self._queue, deque()
            self._changed.notify_all()
        for _, future in dropped:
            future.cancel()

    def outages(self) -> list[str]:
        return [each.outage for each in self._threads if each.outage]

    def silent_seconds(self) -> float:
        """How long ago the slowest thread last showed life."""
        return monotonic() - min(each.progressed for each in self._threads)

    def close(self) -> None:
        self._closed = True
        self.assign(None)
        for each in self._threads:
            each.stage.close()
        for each in self._threads:
            each.thread.join(STOP_SECONDS)

    def _run(self, index: int) -> None:
        own = self._threads[index]
        while not self._closed:
            own.progressed = monotonic()
            try:
                self._step(own)
            except StoppedError:
                continue
            except Exception as error:
                if self._give_up is None:
                    log.exception("the %s stage failed", self.name)
                    own.progressed = float("-inf")  # the worker is stuck, and will exit
                else:
                    self._give_up(error)
                return

    def _step(self, own: _Thread) -> None:
        with self._changed:
            if self._owns is None or (own.generation == self._generation and not self._queue):
                self._changed.wait(TICK_SECONDS)
            owns, is_new = self._owns, own.generation != self._generation
            if owns is None:
                return
            own.generation = self._generation
            size = min(own.stage.batch_size, len(self._queue))
            batch = [self._queue.popleft() for _ in range(size)]
        try:
            if is_new:
                self._persist(own, lambda: own.stage.assign(owns))
            if batch:
                self._handle(own, [event for event, _ in batch])
            for _, future in batch:
                future.set_result(None)
        finally:
            for _, future in batch:
                future.cancel()  # no effect on those that are done
        self._persist(own, lambda: own.stage.tick(lambda events: self._send(own, events)))

    def _handle(self, own: _Thread, batch: Sequence[Event | bytes]) -> None:
        started = monotonic()
        try:
            events = [decode(self.topic, e) if isinstance(e, bytes) else e for e in batch]
            results = self._persist(own, lambda: own.stage.handle(events))
        except (StoppedError, UnavailableError):
            raise
        except Exception as error:
            if len(batch) > 1:  # find the event that is to blame
                for event in batch:
                    self._handle(own, [event])
                return
            is_ours = not isinstance(error, InputError)
            log.warning("%s: dead letter: %r", self.name, error, exc_info=is_ours)
            cause = f"{type(error).__name__}: {error}" if is_ours else str(error)
            events, results = [], [dead_letter(self.topic, batch[0], cause)]
        self._send(own, results)
        if self._observe:
            self._observe(self.name, events, monotonic() - started)

    def _send(self, own: _Thread, events: Sequence[Event]) -> None:
        if events:
            self._persist(own, lambda: self._publish(events))

    def _persist(self, own: _Thread, action: Callable[[], T]) -> T:
        """Act, through any outage of the broker or the store, for as long as the work is ours."""
        try:
            while own.generation == self._generation:
                own.progressed = monotonic()
                try:
                    return action()
                except UnavailableError as error:
                    if self._give_up:
                        raise
                    if not own.outage:
                        log.warning("%s: %s; trying again", self.name, error)
                    own.outage = str(error)
                sleep(RETRY_SECONDS)
            raise StoppedError
        finally:
            own.outage = None
