"""What every stage is: events in, events out, with all lasting state in the store."""

from collections.abc import Callable, Sequence
from typing import Any

from tocstream.pipeline.store import digest
from tocstream.schemas.events import DeadLetter
from tocstream.schemas.topics import MAX_EVENT_BYTES, Event, encode

Publish = Callable[[Sequence[Event]], None]
"""Returns once the events are safe on their topics."""

Owns = Callable[[str], bool]
"""Whether this worker is the one that gets the events with a key."""

MAX_PAYLOAD_BYTES = MAX_EVENT_BYTES // 8  # JSON may spell a byte with six


class Stage:
    """Each method runs on the stage's one thread, and again if it raises `UnavailableError`."""

    name: str
    topic: str
    batch_size = 256

    def handle(self, events: Sequence[Any]) -> Sequence[Event]:
        """Store the events' effects and return what to publish. An event may come again."""
        raise NotImplementedError

    def tick(self, publish: Publish) -> None:
        """Do what is due. Called after each batch, and several times a second."""

    def assign(self, owns: Owns) -> None:
        """Drop all caches, and take up the unfinished work on the keys that are now ours."""

    def close(self) -> None:
        """Stop any child process. This one is called from another thread."""


def dead_letter(topic: str, event: Event | bytes, cause: str) -> DeadLetter:
    data = event if isinstance(event, bytes) else encode(event)
    return DeadLetter(
        id=digest(topic, data),
        book_id="" if isinstance(event, bytes) else event.book_id,
        source_topic=topic,
        page_id=getattr(event, "page_id", None),
        payload=data[:MAX_PAYLOAD_BYTES].decode(errors="replace"),
        cause=cause,
    )
