"""The options that say where a line is: on Kafka with a shared store, or in a data folder."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tocstream.schemas.errors import UsageError

if TYPE_CHECKING:
    from tocstream.pipeline.store import Store
    from tocstream.streams.broker import Broker
    from tocstream.streams.bus import Bus

DEFAULT_DATA = Path("tocstream-data")


@dataclass
class Connection:
    broker: Annotated[str | None, Option(metavar="HOST:PORT", help="The Kafka broker.")] = None
    store: Annotated[
        str | None, Option(metavar="URL", help="The shared store: a folder or s3://bucket/prefix.")
    ] = None
    data: Annotated[
        Path | None, Option(help="Instead of a broker, the data folder of `tocstream serve`.")
    ] = None
    prefix: Annotated[str, Option(help="Put before each topic's name.")] = ""
    partitions: Annotated[int, Option(min=1, help="Of each topic that is created.")] = 12
    tls: Annotated[bool, Option("--tls", help="Encrypt the connection to the broker.")] = False
    tls_ca: Annotated[Path | None, Option(help="The broker's CA certificate (PEM).")] = None
    tls_certificate: Annotated[Path | None, Option(help="Our certificate and key (PEM).")] = None
    sasl_mechanism: Annotated[str, Option(help="PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.")] = "PLAIN"
    sasl_username: Annotated[
        str | None, Option(help="The password is read from TOCSTREAM_SASL_PASSWORD.")
    ] = None

    def kafka(self) -> "Broker":
        from tocstream.streams.broker import Broker

        if self.broker is None:
            raise UsageError("name the broker with --broker HOST:PORT")
        return Broker(
            self.broker,
            prefix=self.prefix,
            partitions=self.partitions,
            tls=self.tls,
            tls_ca=self.tls_ca,
            tls_certificate=self.tls_certificate,
            sasl_mechanism=self.sasl_mechanism.upper(),
            sasl_username=self.sasl_username,
            sasl_password=os.environ.get("TOCSTREAM_SASL_PASSWORD"),
        )

    def open_store(self) -> "Store":
        from tocstream.pipeline.store import Store

        if self.store is None and self.broker:
            raise UsageError("name the store that the workers share with --store URL")
        return Store(self.store or str(self._data_folder() / "store"))

    @contextmanager
    def open_bus(self) -> Iterator["Bus"]:
        bus: Bus
        if self.broker and self.data:
            raise UsageError("give --broker or --data, not both")
        if self.broker:
            from tocstream.streams.kafka_bus import KafkaBus

            bus = KafkaBus(self.kafka())
        else:
            from tocstream.streams.local_bus import LocalBus

            bus = LocalBus(self._data_folder())
        with closing(bus):
            yield bus

    def _data_folder(self) -> Path:
        from tocstream.streams.local_bus import FILE_NAME

        folder = self.data or DEFAULT_DATA
        if not (folder / FILE_NAME).is_file():
            raise UsageError(
                f"no line has run in {folder}: give --broker and --store, or --data with the "
                "folder of `tocstream serve`"
            )
        return folder
