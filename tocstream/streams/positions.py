"""How far a runtime may acknowledge, when events finish out of order."""

from collections import defaultdict, deque
from collections.abc import Hashable
from concurrent.futures import Future
from typing import Generic, TypeVar

P = TypeVar("P", bound=Hashable)


class Positions(Generic[P]):
    """For each partition, the offset before which every event is finished."""

    def __init__(self) -> None:
        self._events: defaultdict[P, deque[tuple[int, Future[None]]]] = defaultdict(deque)

    def track(self, partition: P, offset: int, finished: Future[None]) -> None:
        self._events[partition].append((offset, finished))

    def advance(self) -> dict[P, int]:
        """The positions that have moved since the last call."""
        moved = {}
        for partition, events in self._events.items():
            while events and events[0][1].done() and not events[0][1].cancelled():
                moved[partition] = events.popleft()[0] + 1
        return moved
