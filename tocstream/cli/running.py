"""The commands that run the stages for as long as they are left on: `serve` and `worker`."""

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

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000

Host = Annotated[str, Option(help="The address to listen on. Any but loopback needs a token.")]
Port = Annotated[int, Option(min=0, max=65535, help="The port to listen on, or 0 for a free one.")]
Token = Annotated[
    str | None, Option(help="The secret that visitors must give. Best set as TOCSTREAM_TOKEN.")
]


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
    host: Host = DEFAULT_HOST,
    port: Port = DEFAULT_PORT,
    token: Token = None,
) -> None:
    """Run the whole line in one process, with its dashboard and no broker."""
    from prometheus_client import generate_latest

    from tocstream.pipeline.store import Store
    from tocstream.streams.local_bus import LocalBus
    from tocstream.streams.local_runtime import run_local, sole_owner
    from tocstream.streams.station import Station
    from tocstream.web.server import Server

    for folder in filter(None, [data, output.output]):
        if watch and folder.resolve().is_relative_to(watch.resolve()):
            raise UsageError(f"{folder} is inside the hot folder, where nothing may be written")
    start_logging()
    with ExitStack() as stack:
        server = stack.enter_context(closing(Server(host, port, token)))
        bus = stack.enter_context(closing(LocalBus(data)))
        stack.enter_context(sole_owner(data))
        store = Store(str(data / "store"))
        line = stack.enter_context(closing(_make_line(bus, store, output, reading)))
        server.report(line.problems, generate_latest)
        duties = [partial(run_local, line, bus), server.run]
        if watch:
            follower = Station(
                watch, bus, store, name=station, lang=lang, quiet_seconds=quiet_period
            )
            duties.append(partial(stack.enter_context(closing(follower)).run))
        with until_signalled(*duties) as stop:
            stop.wait()


def worker(
    connection: Connection,
    output: OutputOptions,
    reading: ReadingOptions,
    host: Host = DEFAULT_HOST,
    port: Annotated[
        int | None, Option(min=0, max=65535, help="Answer /healthz and /metrics on this port.")
    ] = None,
    token: Token = None,
) -> None:
    """Run the stages as Faust agents. Start as many as you like, on any hosts."""
    from prometheus_client import generate_latest

    from tocstream.streams.faust_runtime import FaustRuntime
    from tocstream.web.server import Server

    start_logging()
    broker, store = connection.kafka(), connection.open_store()
    with ExitStack() as stack:
        server = None if port is None else stack.enter_context(closing(Server(host, port, token)))
        bus = stack.enter_context(connection.open_bus())
        line = stack.enter_context(closing(_make_line(bus, store, output, reading)))
        runtime = FaustRuntime(line, broker)
        duties = [runtime.run]
        if server:
            server.report(runtime.problems, generate_latest)
            duties.append(server.run)
        with until_signalled(*duties) as stop:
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
