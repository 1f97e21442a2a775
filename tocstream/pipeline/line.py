"""All stages of one worker, wired together. A runtime feeds it events and carries its results."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future

from tocstream.pages.files import PageFile
from tocstream.pipeline.assemble import Assembler
from tocstream.pipeline.lane import Lane, Observe
from tocstream.pipeline.read import MAX_BATCH, PageReader
from tocstream.pipeline.stage import Owns, Publish, Stage
from tocstream.pipeline.store import Store
from tocstream.pipeline.trainer import Trainer
from tocstream.schemas.events import Source
from tocstream.schemas.settings import Settings
from tocstream.schemas.topics import Event

READERS_PER_TRAINER = 4
STUCK_SECONDS = 900


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Line:
    """Nothing runs until `assign` says which keys are this worker's.

    `more_stages` join those that every line has. See `Lane` for `observe` and `give_up`.
    """

    def __init__(
        self,
        store: Store,
        settings: Settings,
        publish: Publish,
        *,
        live: bool = True,
        more_stages: Sequence[Stage] = (),
        in_place: Mapping[Source, PageFile] | None = None,
        observe: Observe | None = None,
        give_up: Callable[[Exception], None] | None = None,
    ) -> None:
        if settings.reader:  # refuse a bad file now, and not once a page
            from tocstream.models.reader.weights import read_weights

            read_weights(settings.reader)
        jobs = self.jobs = settings.jobs or available_cores()
        self.window = 2 * MAX_BATCH * jobs
        """How many unfinished events of a topic keep the line busy."""
        self._patience = STUCK_SECONDS + 3 * MAX_BATCH * settings.page_timeout
        self.assembler = Assembler(store, settings, live=live)
        self.trainer = Trainer(store, settings, max(1, jobs // READERS_PER_TRAINER))
        readers = [
            PageReader(store, settings, {} if in_place is None else in_place) for _ in range(jobs)
        ]
        groups: list[Sequence[Stage]] = [readers, [self.assembler], [self.trainer]]
        groups += [[stage] for stage in more_stages]
        self.lanes = {group[0].topic: Lane(group, publish, observe, give_up) for group in groups}

    def submit(self, topic: str, event: Event | bytes) -> Future[None]:
        return self.lanes[topic].submit(event)

    def assign(self, owns: Callable[[str], Owns] | None) -> None:
        """`owns` gives the test of ownership for a topic's keys. None pauses the line."""
        for topic, lane in self.lanes.items():
            lane.assign(owns(topic) if owns else None)

    def assign_all(self) -> None:
        self.assign(lambda _topic: lambda _key: True)

    def stuck_stages(self) -> list[str]:
        """Stages that will not recover by themselves: the process should exit."""
        return [
            lane.name
            for lane in self.lanes.values()
            if lane.silent_seconds() > (self._patience if lane.topic == "pages" else STUCK_SECONDS)
        ]

    def problems(self) -> list[str]:
        """Why the line is not working now. Empty when it is healthy."""
        outages = {outage for lane in self.lanes.values() for outage in lane.outages()}
        return [*sorted(outages), *(f"the {name} stage is stuck" for name in self.stuck_stages())]

    def close(self) -> None:
        self.assign(None)
        for lane in self.lanes.values():
            lane.close()
