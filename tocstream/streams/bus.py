"""Where a running line's events are kept: Kafka, or one file for a line in one process."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Protocol

from tocstream.pipeline.stage import dead_letter
from tocstream.schemas.errors import InputError
from tocstream.schemas.topics import MAX_EVENT_BYTES, Event, decode, encode

RETENTION_DAYS = 30


class Bus(Protocol):
    """Safe to share between threads. Methods raise `UnavailableError` during an outage."""

    def publish(self, events: Sequence[Event]) -> None:
        """Return once the events are safe."""

    def read(
        self, topics: Sequence[str], *, from_start: bool, follow: bool
    ) -> Iterator[tuple[str, bytes]]:
        """Each event's topic and bytes: up to the present end, or with `follow` until closed."""

    def lag(self) -> dict[str, int]:
        """How many events of each topic the workers have not finished."""

    def close(self) -> None: ...


def read_events(
    bus: Bus, topics: Sequence[str], *, from_start: bool = True, follow: bool = False
) -> Iterator[Event]:
    """Like `Bus.read`, decoded, and without what others wrote there that is no event."""
    for topic, data in bus.read(topics, from_start=from_start, follow=follow):
        with suppress(InputError):
            yield decode(topic, data)


def on_the_wire(event: Event) -> tuple[str, str, bytes]:
    """Topic, key and value. An event too large to travel becomes a dead letter."""
    data = encode(event)
    if len(data) > MAX_EVENT_BYTES:
        cause = f"the event is larger than the limit of {MAX_EVENT_BYTES:,} bytes"
        return on_the_wire(dead_letter(event.topic, event, cause))
    return event.topic, event.key, data
