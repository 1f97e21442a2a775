"""Creating and reading our topics on Kafka, outside any consumer group."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import KafkaError, TopicAlreadyExistsError, for_code

from tocstream.schemas.errors import UnavailableError
from tocstream.schemas.topics import MAX_EVENT_BYTES, TOPICS, Topic
from tocstream.streams.broker import Broker
from tocstream.streams.bus import RETENTION_DAYS

REQUEST_TIMEOUT_MS = 15_000
MAX_REQUEST_BYTES = MAX_EVENT_BYTES + 2**20
MAX_REPLICAS = 3
POLL_MS = 500

Row = tuple[str, bytes]


@contextmanager
def reporting_outages(broker: Broker) -> Iterator[None]:
    try:
        yield
    except (KafkaError, OSError) as error:
        cause = str(error) or type(error).__name__
        raise UnavailableError(f"the broker at {broker.address} failed: {cause}") from error


async def create_topics(broker: Broker) -> None:
    """Create those that are missing. A topic that exists is left as its owner set it up."""
    async with _admin(broker) as admin:
        present = set(await admin.list_topics())
        missing = [topic for topic in TOPICS.values() if broker.prefix + topic.name not in present]
        if not missing:
            return
        replicas = min(MAX_REPLICAS, len((await admin.describe_cluster())["brokers"]))
        response = await admin.create_topics([_new_topic(t, broker, replicas) for t in missing])
        for name, code, *_ in response.topic_errors:
            if code and for_code(code) is not TopicAlreadyExistsError:
                raise for_code(code)(f"the topic {name} cannot be created")
        async with asyncio.timeout(REQUEST_TIMEOUT_MS / 1000):
            while not {broker.prefix + name for name in TOPICS} <= set(await admin.list_topics()):
                await asyncio.sleep(0.05)


async def read_topics(
    broker: Broker, topics: Sequence[str], *, from_start: bool, follow: bool
) -> AsyncGenerator[list[Row], None]:
    """Batches of events. When following, an empty batch says that all so far have been given."""
    async with _consumer(broker, topics) as consumer:
        ends = await consumer.end_offsets(list(consumer.assignment()))
        starts = await consumer.beginning_offsets(list(ends)) if from_start else ends
        for partition, offset in starts.items():
            consumer.seek(partition, offset)
        while ends := {p: end for p, end in ends.items() if await consumer.position(p) < end}:
            if rows := await _poll(consumer, broker):
                yield rows
        if follow:
            yield []
        while follow:
            yield await _poll(consumer, broker)


async def group_lag(broker: Broker, topics: Sequence[str]) -> dict[str, int]:
    async with _admin(broker) as admin, _consumer(broker, topics) as consumer:
        committed = await admin.list_consumer_group_offsets(broker.group)
        ends = await consumer.end_offsets(list(consumer.assignment()))
        starts = await consumer.beginning_offsets(list(ends))
    lag = dict.fromkeys(topics, 0)
    for partition, end in ends.items():
        done = max(committed[partition].offset if partition in committed else 0, starts[partition])
        lag[partition.topic.removeprefix(broker.prefix)] += end - done
    return lag


async def partition_counts(broker: Broker, topics: Sequence[str]) -> dict[str, int]:
    async with _admin(broker) as admin:
        described = await admin.describe_topics([broker.prefix + topic for topic in topics])
    return {t["topic"].removeprefix(broker.prefix): len(t["partitions"]) for t in described}


async def _poll(consumer: AIOKafkaConsumer, broker: Broker) -> list[Row]:
    batches = await consumer.getmany(timeout_ms=POLL_MS, max_records=500)
    messages = (message for batch in batches.values() for message in batch if message.value)
    return [(message.topic.removeprefix(broker.prefix), message.value) for message in messages]


def _new_topic(topic: Topic, broker: Broker, replicas: int) -> NewTopic:
    settings = {
        "max.message.bytes": str(MAX_REQUEST_BYTES),
        "cleanup.policy": "compact" if topic.compacted else "delete",
        "retention.ms": str(RETENTION_DAYS * 86_400_000),
    }
    partitions = topic.partitions or broker.partitions
    return NewTopic(broker.prefix + topic.name, partitions, replicas, topic_configs=settings)


@asynccontextmanager
async def _admin(broker: Broker) -> AsyncIterator[AIOKafkaAdminClient]:
    admin = AIOKafkaAdminClient(**broker.client_options(), request_timeout_ms=REQUEST_TIMEOUT_MS)
    with reporting_outages(broker):
        try:
            await admin.start()
            yield admin
        finally:
            await admin.close()


@asynccontextmanager
async def _consumer(broker: Broker, topics: Sequence[str]) -> AsyncIterator[AIOKafkaConsumer]:
    counts = await partition_counts(broker, topics)
    consumer = AIOKafkaConsumer(
        **broker.client_options(),
        request_timeout_ms=REQUEST_TIMEOUT_MS,
        auto_offset_reset="earliest",
    )
    with reporting_outages(broker):
        try:
            await consumer.start()
            consumer.assign(
                [TopicPartition(broker.prefix + t, n) for t in topics for n in range(counts[t])]
            )
            yield consumer
        finally:
            await consumer.stop()
