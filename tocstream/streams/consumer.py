"""For programs downstream: the newest table of contents of each book, as it changes."""

from collections.abc import AsyncIterator
from contextlib import aclosing

from tocstream.schemas.record import Record
from tocstream.schemas.topics import decode
from tocstream.streams.broker import Broker
from tocstream.streams.kafka_topics import create_topics, read_topics


async def records(
    broker: Broker | str, *, final_only: bool = False, follow: bool = True
) -> AsyncIterator[Record]:
    """The newest record of each book so far, then each newer one as it is published.

    No revision comes twice, or after a higher one. With `follow` false, it ends at the present.
    """
    broker = Broker(broker) if isinstance(broker, str) else broker
    await create_topics(broker)
    revisions: dict[str, int] = {}
    newest: dict[str, bytes] = {}  # held as bytes, which are a fraction of a record's size
    has_caught_up = False
    async with aclosing(read_topics(broker, ["toc"], from_start=True, follow=True)) as batches:
        async for batch in batches:
            for _, data in batch:
                record = _record(data)
                is_wanted = record.status == "final" or not final_only
                if is_wanted and record.revision > revisions.get(record.book_id, -1):
                    revisions[record.book_id], newest[record.book_id] = record.revision, data
            has_caught_up |= not batch
            while has_caught_up and newest:
                yield _record(newest.pop(next(iter(newest))))
            if has_caught_up and not follow:
                return


def _record(data: bytes) -> Record:
    record = decode("toc", data)
    assert isinstance(record, Record)
    return record
