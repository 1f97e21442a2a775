"""The commands that run for as long as they are left on: `serve`, `worker` and `dashboard`."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tocstream.cli.connection import DEFAULT_DATA, Connection
from tocstream.cli.lifetime import until_signalled
from tocstream.cli.options import Lang, OutputOptions, ReadingOptions
from tocstream.cli.stations import QUIET_SECONDS, QuietPeriod
from tocstream.schemas.errors import UsageError

if TYPE_CHECKING:
    from tocstream.pipeline.line import Line
    from tocstream.pipeline.stage import Stage
    from tocstream.pipeline.store import Store
    from tocstream.schemas.topics import Event
    from tocstream.streams.bus import Bus
    from tocstream.web.metrics import Metrics
    from tocstream.web.server import Server

DEFAULT_PORT = 8000
MAX_UPLOAD_MEGABYTES = 2000

Port = Annotated[int, Option(min=0, max=65535, help="The dashboard's port, or 0 for a free one.")]
MaxUpload = Annotated[int, Option(min=1, metavar="MB", help="The largest upload that is taken.")]


@dataclass
class Listening:
    host: Annotated[
        str, Option(help="The address to listen on. Any but loopback needs a token.")
    ] = "127.0.0.1"
    token: Annotated[
        str | None, Option(help="The secret that visitors must give. Best set as TOCSTREAM_TOKEN.")
    ] = None

    def open(self, port: int) -> "closing[Server]":
        from tocstream.web.server import Server

        return closing(Server(self.host, port, self.token))


def serve(
    output: OutputOptions,
    reading: ReadingOptions,
    listening: Listening,
    watch: Annotated[
        Path | None, Option(exists=True, file_okay=False, help="A hot folder to follow.")
    ] = None,
    data: Annotated[Path, Option(help="Where the line keeps its events and store.")] = DEFAULT_DATA,
    station: Annotated[str, Option(help="A name for the hot folder, to prefix book ids.")] = "",
    lang: Lang = "eng",
    quiet_period: QuietPeriod = QUIET_SECONDS,
    port: Port = DEFAULT_PORT,
    max_upload: MaxUpload = MAX_UPLOAD_MEGABYTES,
) -> None:
    """Run the whole line in one process, with its dashboard and no broker."""
    from tocstream.pipeline.store import Store
    from tocstream.streams.local_bus import LocalBus
    from tocstream.streams.local_runtime import run_local, sole_owner
    from tocstream.streams.station import Station
    from tocstream.web.dashboard import Dashboard
    from tocstream.web.metrics import Metrics

    for folder in filter(None, [data, output.output]):
        if watch and folder.resolve().is_relative_to(watch.resolve()):
            raise UsageError(f"{folder} is inside the hot folder, where nothing may be written")
    with ExitStack() as stack:
        server = stack.enter_context(listening.open(port))
        bus = stack.enter_context(closing(LocalBus(data)))
        stack.enter_context(sole_owner(data))
        store = Store(str(data / "store"))
        metrics = Metrics(store, bus)
        line = stack.enter_context(closing(_make_line(bus, store, metrics, output, reading)))
        site = Dashboard(bus, store, lang, max_upload, output.export_options(), line.problems)
        site.install(server.app)
        server.report(site.problems, metrics.render)
        duties = [server.run, site.follower.run]
        if watch:
            watcher = Station(
                watch, bus, store, name=station, lang=lang, quiet_seconds=quiet_period
            )
            duties.append(stack.enter_context(closing(watcher)).run)
        with until_signalled(partial(run_local, line, bus), *duties) as stop:
            stop.wait()


def worker(
    connection: Connection,
    output: OutputOptions,
    reading: ReadingOptions,
    listening: Listening,
    port: Annotated[
        int | None, Option(min=0, max=65535, help="Answer /healthz and /metrics on this port.")
    ] = None,
) -> None:
    """Run the stages as Faust agents. Start as many as you like, on any hosts."""
    from tocstream.streams.faust_runtime import FaustRuntime
    from tocstream.web.metrics import Metrics

    broker, store = connection.kafka(), connection.open_store()
    with ExitStack() as stack:
        server = None if port is None else stack.enter_context(listening.open(port))
        bus = stack.enter_context(connection.open_bus())
        metrics = Metrics(store, bus)
        line = stack.enter_context(closing(_make_line(bus, store, metrics, output, reading)))
        runtime = FaustRuntime(line, broker)
        duties = [runtime.run]
        if server:
            server.report(runtime.problems, metrics.render)
            duties.append(server.run)
        with until_signalled(*duties) as stop:
            stop.wait()


def dashboard(
    connection: Connection,
    listening: Listening,
    port: Port = DEFAULT_PORT,
    lang: Lang = "eng",
    max_upload: MaxUpload = MAX_UPLOAD_MEGABYTES,
    base_url: Annotated[str | None, Option(help="Where downloads will be served (IIIF).")] = None,
    image_service: Annotated[str | None, Option(help="As for `tocstream export`.")] = None,
) -> None:
    """Watch and correct a line on Kafka from a browser."""
    from tocstream.web.dashboard import Dashboard
    from tocstream.web.metrics import Metrics

    store = connection.open_store()
    export_options = OutputOptions(base_url=base_url, image_service=image_service).export_options()
    with listening.open(port) as server, connection.open_bus() as bus:
        site = Dashboard(bus, store, lang, max_upload, export_options)
        site.install(server.app)
        server.report(site.problems, Metrics(store, bus).render)
        with until_signalled(server.run, site.follower.run) as stop:
            stop.wait()


def _make_line(
    bus: "Bus", store: "Store", metrics: "Metrics", output: OutputOptions, reading: ReadingOptions
) -> "Line":
    from tocstream.pipeline.learn import Learner
    from tocstream.pipeline.line import Line
    from tocstream.pipeline.monitor import Monitor
    from tocstream.streams.exporter import Exporter

    def publish(events: Sequence["Event"]) -> None:
        bus.publish(events)
        metrics.published(events)

    settings, formats = reading.settings(), output.formats()
    stages: list[Stage] = [Monitor(store)]
    if settings.learn:
        stages.append(Learner(store))
    if output.output:
        stages.append(Exporter(store, output.output, formats, output.export_options()))
    line = Line(store, settings, publish, more_stages=stages, observe=metrics.observe)
    metrics.watch(line)
    return line
