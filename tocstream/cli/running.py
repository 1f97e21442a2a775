"""The commands that run the stages for as long as they are left on: `serve` and `worker`."""

import logging
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tocstream.cli.connection import DEFAULT_DATA, Connection
from tocstream.cli.lifetime import until_signalled
from tocstream.cli.options import Lang, OutputOptions, ReadingOptions
from tocstream.cli.stations import QUIET_SECONDS, QuietPeriod
from tocstream.cli.terminal import start_logging
from tocstream.schemas.errors import UsageError

if TYPE_CHECKING:
    from tocstream.pipeline.line import Line
    from tocstream.pipeline.store import Store
    from tocstream.streams.bus import Bus

log = logging.getLogger(__name__)


def serve(
    output: OutputOptions,
    reading: ReadingOptions,
    watch: Annotated[
        Path | None, Option(exists=True, file_okay=False, help="A hot folder to follow.")
    ] = None,
    data: Annotated[Path, Option(help="Where the line keeps its events and store.")] = DEFAULT_DATA,
    station: Annotated[str, Option(help="A name for the hot folder, to prefix book ids.")] = "",
    lang: Lang = "eng",
    quiet_period: QuietPeriod = QUIET_SECONDS,
) -> None:
    """Run the whole line in one process, with its dashboard and no broker."""
    from tocstream.pipeline.store import Store
    from tocstream.streams.local_bus import LocalBus
    from tocstream.streams.local_runtime import run_local, sole_owner
    from tocstream.streams.station import Station

    for folder in filter(None, [data, output.output]):
        if watch and folder.resolve().is_relative_to(watch.resolve()):
            raise UsageError(f"{folder} is inside the hot folder, where nothing may be written")
    start_logging()
    with ExitStack() as stack:
        bus = stack.enter_context(closing(LocalBus(data)))
        stack.enter_context(sole_owner(data))
        store = Store(str(data / "store"))
        line = stack.enter_context(closing(_make_line(bus, store, output, reading)))
        duties = [partial(run_local, line, bus)]
        if watch:
            follower = Station(
                watch, bus, store, name=station, lang=lang, quiet_seconds=quiet_period
            )
            duties.append(partial(stack.enter_context(closing(follower)).run))
        with until_signalled(*duties) as stop:
            stop.wait()


def worker(connection: Connection, output: OutputOptions, reading: ReadingOptions) -> None:
    """Run the stages as Faust agents. Start as many as you like, on any hosts."""
    from tocstream.streams.faust_runtime import FaustRuntime

    start_logging()
    broker, store = connection.kafka(), connection.open_store()
    with connection.open_bus() as bus, closing(_make_line(bus, store, output, reading)) as line:
        runtime = FaustRuntime(line, broker)
        with until_signalled(runtime.run) as stop:
            stop.wait()


def _make_line(
    bus: "Bus", store: "Store", output: OutputOptions, reading: ReadingOptions
) -> "Line":
    from tocstream.pipeline.line import Line
    from tocstream.pipeline.stage import Stage
    from tocstream.streams.exporter import Exporter

    stages: list[Stage] = []
    formats = output.formats()
    if output.output:
        stages.append(Exporter(store, output.output, formats, output.export_options()))
    return Line(store, reading.settings(), bus.publish, more_stages=stages)
