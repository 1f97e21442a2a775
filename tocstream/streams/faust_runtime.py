"""The runtime of `worker`: Faust agents that feed a line from Kafka.

Faust acknowledges an event when an agent raises, and skips some during a rebalance. So its own
acknowledgements are off, and offsets are committed here, only for events that the line finished.
"""

import asyncio
import logging
import threading
from collections.abc import AsyncIterable, Callable, Mapping
from time import monotonic
from typing import Any

import faust
from aiokafka.partitioner import DefaultPartitioner
from faust.transport.drivers.aiokafka import Consumer
from faust.types import TP

from tocstream.pipeline.line import Line
from tocstream.pipeline.stage import Owns
from tocstream.schemas.errors import TocstreamError, UnavailableError
from tocstream.schemas.topics import MAX_EVENT_BYTES
from tocstream.streams.broker import Broker
from tocstream.streams.kafka_topics import create_topics, partition_counts
from tocstream.streams.positions import Positions

log = logging.getLogger(__name__)

COMMIT_SECONDS = 0.5
PROBE_SECONDS = 5
SESSION_SECONDS = 10
STUCK_REBALANCE_SECONDS = 180
POLL_RECORDS = 16
BUFFER_EVENTS = 1024  # its top fifth must hold a poll of each partition, or all topics wait


class _App(faust.App):
    logger = logging.getLogger("faust.app")  # or its chatter would count as ours

    def _create_directories(self) -> None:
        """We have no tables, and the working directory may not be ours to write in."""


class _Consumer(Consumer):
    logger = logging.getLogger("faust.consumer")

    async def seek_to_committed(self) -> Mapping[TP, int]:
        """Faust drops what it fetched during a rebalance, and rewinds only if there is a commit."""
        committed = await super().seek_to_committed()
        if unread := [partition for partition, offset in committed.items() if not offset]:
            for partition, offset in (await self.earliest_offsets(*unread)).items():
                await self.seek(partition, offset)
        return committed

    async def commit_positions(self, positions: Mapping[TP, int]) -> None:
        if positions:
            await self._commit(positions)


class FaustRuntime:
    def __init__(self, line: Line, broker: Broker) -> None:
        self._line, self._broker = line, broker
        self._positions: Positions[TP] = Positions()
        self._partitions: dict[str, int] = {}
        self._joining_since: float | None = monotonic()
        self._outage: str | None = None

    def problems(self) -> list[str]:
        joining = "the worker is joining its group" if self._joining_since else None
        return [*filter(None, [self._outage, joining]), *self._line.problems()]

    def run(self, stop: threading.Event) -> None:
        """Run until `stop` is set. Raises if the worker is stuck, to have it restarted."""
        asyncio.run(self._run(stop))

    async def _run(self, stop: threading.Event) -> None:
        while not self._partitions:
            try:
                await create_topics(self._broker)
                self._partitions = await partition_counts(self._broker, list(self._line.lanes))
            except UnavailableError as error:
                if not self._outage:
                    log.warning("%s; trying again", error)
                self._outage = str(error)
                if stop.wait(1):
                    return
        self._outage, self._joining_since = None, monotonic()
        app = self._make_app()
        duties = [app.start(), self._keep_committing(app), self._watch(app)]
        tasks = [asyncio.create_task(duty) for duty in duties]
        stopping = asyncio.create_task(_wait_for(stop))
        try:
            waiting = {*tasks, stopping}
            while stopping in waiting:
                done, waiting = await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    task.result()
        finally:
            for task in (*tasks, stopping):
                task.cancel()
            await asyncio.wait([asyncio.create_task(self._leave(app))], timeout=SESSION_SECONDS)

    def _make_app(self) -> faust.App:
        broker = self._broker
        app = _App(
            broker.group,
            broker=[f"kafka://{server}" for server in broker.servers],
            broker_credentials=_credentials(broker),
            broker_max_poll_records=POLL_RECORDS,
            broker_session_timeout=SESSION_SECONDS,
            broker_heartbeat_interval=1,
            consumer_max_fetch_size=MAX_EVENT_BYTES // 256,
            key_serializer="raw",
            value_serializer="raw",
            stream_buffer_maxsize=BUFFER_EVENTS,
            table_standby_replicas=0,
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_enabled=False,
            loop=asyncio.get_running_loop(),
        )
        app.transport.Consumer = _Consumer  # type: ignore[misc]
        for topic, lane in self._line.lanes.items():
            channel = app.topic(broker.prefix + topic, acks=False)
            app.agent(channel, name=lane.name)(self._agent(topic))
        app.on_partitions_revoked.connect(self._on_revoked)
        app.on_rebalance_complete.connect(self._on_assigned)
        return app

    def _agent(self, topic: str) -> Callable[[faust.StreamT[bytes]], Any]:
        async def agent(stream: faust.StreamT[bytes]) -> None:
            loop, room = asyncio.get_running_loop(), asyncio.Semaphore(self._line.window)
            events: AsyncIterable[faust.EventT[bytes]] = stream.events()
            async for event in events:
                message = event.message
                finished = self._line.submit(topic, message.value or b"")
                finished.add_done_callback(lambda _: _call_soon(loop, room.release))
                self._positions.track(message.tp, message.offset, finished)
                await room.acquire()

        return agent

    async def _on_revoked(self, app: faust.App, /, *_: object, **__: object) -> None:
        self._joining_since = self._joining_since or monotonic()
        self._line.assign(None)
        await self._commit(app)

    async def _on_assigned(self, app: faust.App, /, *_: object, **__: object) -> None:
        """Faust calls this before it rewinds to the commits and lets events flow again."""
        assigned = {(tp.topic, tp.partition) for tp in app.consumer.assignment()}

        def owns(topic: str) -> Owns:
            name, every = self._broker.prefix + topic, list(range(self._partitions[topic]))
            return lambda key: (name, DefaultPartitioner()(key.encode(), every, every)) in assigned

        self._positions = Positions()
        self._line.assign(owns)
        self._joining_since = None
        log.info("working on %d partitions", len(assigned))

    async def _commit(self, app: faust.App) -> None:
        assert isinstance(app.consumer, _Consumer)
        await app.consumer.commit_positions(self._positions.advance())

    async def _keep_committing(self, app: faust.App) -> None:
        while True:
            await asyncio.sleep(COMMIT_SECONDS)
            if not self._joining_since:
                await self._commit(app)

    async def _watch(self, app: faust.App) -> None:
        while True:
            await asyncio.sleep(PROBE_SECONDS)
            try:
                await partition_counts(self._broker, ["pages"])
                self._outage = None
            except UnavailableError as error:
                self._outage = str(error)
                self._joining_since = self._joining_since and monotonic()
            if app.crashed:
                raise TocstreamError(f"Faust stopped: {app.crash_reason!r}")
            if monotonic() - (self._joining_since or monotonic()) > STUCK_REBALANCE_SECONDS:
                raise TocstreamError("the worker is stuck in a rebalance")
            if stuck := self._line.stuck_stages():
                raise TocstreamError(f"the {stuck[0]} stage is stuck")

    async def _leave(self, app: faust.App) -> None:
        if not self._joining_since:
            await self._on_revoked(app)
        await app.stop()


async def _wait_for(stop: threading.Event) -> None:
    while not stop.is_set():
        await asyncio.sleep(0.1)


def _call_soon(loop: asyncio.AbstractEventLoop, callback: Callable[[], None]) -> None:
    if not loop.is_closed():
        loop.call_soon_threadsafe(callback)


def _credentials(broker: Broker) -> faust.SASLCredentials | faust.SSLCredentials | None:
    context = broker.ssl_context()
    if broker.sasl_username:
        return faust.SASLCredentials(
            username=broker.sasl_username,
            password=broker.sasl_password,
            mechanism=broker.sasl_mechanism,
            ssl_context=context,
        )
    return faust.SSLCredentials(context) if context else None
