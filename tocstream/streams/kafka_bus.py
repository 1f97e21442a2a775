"""The bus on Kafka: aiokafka on a thread of its own, behind blocking calls."""

import asyncio
import threading
from collections.abc import Awaitable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import TypeVar

from aiokafka import AIOKafkaProducer

from tocstream.schemas.errors import UnavailableError
from tocstream.schemas.topics import TOPICS, Event
from tocstream.streams import kafka_topics
from tocstream.streams.broker import Broker
from tocstream.streams.bus import on_the_wire

T = TypeVar("T")

CONFIRM_SECONDS = 30
CLOSE_SECONDS = 3


class KafkaBus:
    """Connects, and creates the topics, when it is first used."""

    def __init__(self, broker: Broker) -> None:
        self.broker = broker
        self._producer: AIOKafkaProducer | None = None
        self._connecting = asyncio.Lock()
        self._closed = False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def connect(self) -> None:
        self._run(self._connect())

    def publish(self, events: Sequence[Event]) -> None:
        self._run(self._publish([on_the_wire(event) for event in events]))

    def read(
        self, topics: Sequence[str], *, from_start: bool, follow: bool
    ) -> Iterator[tuple[str, bytes]]:
        self._run(kafka_topics.create_topics(self.broker))
        batches = kafka_topics.read_topics(
            self.broker, topics, from_start=from_start, follow=follow
        )
        try:
            while (rows := self._run(anext(batches, None))) is not None:
                yield from rows
        except UnavailableError:
            if not self._closed:
                raise
        finally:
            with suppress(UnavailableError, RuntimeError):  # closed, or interrupted in a poll
                self._run(batches.aclose())

    def lag(self) -> dict[str, int]:
        consumed = [topic.name for topic in TOPICS.values() if topic.consumed]
        return self._run(kafka_topics.group_lag(self.broker, consumed))

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            with suppress(TimeoutError):
                asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result(CLOSE_SECONDS)
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()

    def _run(self, work: Awaitable[T]) -> T:
        async def run() -> T:
            with kafka_topics.reporting_outages(self.broker):
                return await work

        try:
            if self._closed:
                raise CancelledError
            return asyncio.run_coroutine_threadsafe(run(), self._loop).result()
        except CancelledError:
            raise UnavailableError("the connection to the broker is closed") from None

    async def _connect(self) -> AIOKafkaProducer:
        async with self._connecting:
            if self._producer is None:
                await kafka_topics.create_topics(self.broker)
                producer = AIOKafkaProducer(
                    **self.broker.client_options(),
                    acks="all",
                    compression_type="gzip",
                    max_request_size=kafka_topics.MAX_REQUEST_BYTES,
                    request_timeout_ms=kafka_topics.REQUEST_TIMEOUT_MS,
                )
                try:
                    await producer.start()
                except BaseException:
                    await producer.stop()
                    raise
                self._producer = producer
            return self._producer

    async def _publish(self, rows: Sequence[tuple[str, str, bytes]]) -> None:
        producer = await self._connect()
        # One topic is confirmed before the next is begun, so that effects never precede causes.
        for topic in dict.fromkeys(topic for topic, _, _ in rows):
            name = self.broker.prefix + topic
            sends = [
                await producer.send(name, value, key.encode())
                for its_topic, key, value in rows
                if its_topic == topic
            ]
            await asyncio.wait_for(asyncio.gather(*sends), CONFIRM_SECONDS)

    async def _stop(self) -> None:
        if self._producer is not None:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._producer.stop(), CLOSE_SECONDS / 2)
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        await self._loop.shutdown_asyncgens()
