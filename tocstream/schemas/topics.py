"""The topics, and the JSON form of what travels on them."""

import operator
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import msgspec
import orjson

from tocstream.schemas import events
from tocstream.schemas.errors import InputError
from tocstream.schemas.record import SCHEMA_VERSION, Record

Event = events.Message | Record

MAX_EVENT_BYTES = 32 * 2**20


@dataclass(frozen=True)
class Topic:
    """A `compacted` topic keeps the newest event of each key for ever, others all for a time.

    Workers read the `consumed` ones. `partitions` is set where the number is not free.
    """

    name: str
    keyed_by: str
    compacted: bool = False
    consumed: bool = False
    partitions: int | None = None

    @cached_property
    def types(self) -> list[type[Event]]:
        known = [Record, *(kind for kind in vars(events).values() if _is_event_type(kind))]
        return [kind for kind in known if kind.topic == self.name]

    @cached_property
    def union(self) -> Any:
        return reduce(operator.or_, self.types)


TOPICS = {
    topic.name: topic
    for topic in [
        Topic("pages", "book id and page id", consumed=True),
        Topic("book-events", "book id", consumed=True),
        Topic("ocr-samples", "book id", consumed=True),
        Topic("model-updates", "book id"),
        Topic("page-classes", "station", consumed=True),
        Topic("labels", "book id and page id", compacted=True, consumed=True, partitions=1),
        Topic("toc", "book id", compacted=True),
        Topic("alerts", "alert id", compacted=True),
        Topic("dead-letters", "dead letter id", compacted=True),
    ]
}


def encode(value: object) -> bytes:
    """An event, or anything else made of our schemas, as JSON."""
    return orjson.dumps(msgspec.to_builtins(value))


def decode(topic: str, data: bytes) -> Event:
    """The event that these bytes on this topic are. Raises `InputError` if they are none."""
    if len(data) > MAX_EVENT_BYTES:
        raise InputError(f"the event is larger than the limit of {MAX_EVENT_BYTES:,} bytes")
    try:
        event: Event = msgspec.convert(orjson.loads(data), TOPICS[topic].union)
    except (orjson.JSONDecodeError, msgspec.ValidationError) as error:
        raise InputError(f"not an event of the topic {topic}: {error}") from error
    if event.schema_version > SCHEMA_VERSION:
        raise InputError(f"the event has schema version {event.schema_version}: upgrade tocstream")
    return event


def _is_event_type(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, events.Message) and not kind.__subclasses__()
