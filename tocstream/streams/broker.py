"""How to reach a Kafka cluster, and what our topics are called there."""

import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tocstream.schemas.errors import UsageError

SASL_MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")


@dataclass(frozen=True)
class Broker:
    """`address` is HOST:PORT, or several with commas. A CA or client certificate implies TLS."""

    address: str
    prefix: str = ""
    partitions: int = 12
    """Of each topic that has to be created: the most workers that can share it."""
    tls: bool = False
    tls_ca: Path | None = None
    tls_certificate: Path | None = None
    sasl_mechanism: str = "PLAIN"
    sasl_username: str | None = None
    sasl_password: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for server in self.servers:
            host, _, port = server.rpartition(":")
            if not host or not port.isdecimal() or "/" in host or "@" in host:
                raise UsageError("give the broker as HOST:PORT")
        if self.sasl_mechanism not in SASL_MECHANISMS:
            raise UsageError(f"the SASL mechanism must be one of {', '.join(SASL_MECHANISMS)}")
        if self.sasl_username and self.sasl_password is None:
            raise UsageError("set TOCSTREAM_SASL_PASSWORD to go with the SASL user name")

    @property
    def servers(self) -> list[str]:
        return [server.strip() for server in self.address.split(",")]

    @property
    def group(self) -> str:
        return f"{self.prefix}tocstream"

    def ssl_context(self) -> ssl.SSLContext | None:
        if not (self.tls or self.tls_ca or self.tls_certificate):
            return None
        try:
            context = ssl.create_default_context(cafile=self.tls_ca)
            if self.tls_certificate:
                context.load_cert_chain(self.tls_certificate)
        except OSError as error:
            raise UsageError(f"the TLS certificates cannot be loaded: {error}") from error
        return context

    def client_options(self) -> dict[str, Any]:
        """For any of aiokafka's clients."""
        context = self.ssl_context()
        transport = "SSL" if context else "PLAINTEXT"
        return {
            "bootstrap_servers": self.servers,
            "client_id": "tocstream",
            "ssl_context": context,
            "security_protocol": f"SASL_{transport}" if self.sasl_username else transport,
            "sasl_mechanism": self.sasl_mechanism,
            "sasl_plain_username": self.sasl_username,
            "sasl_plain_password": self.sasl_password,
        }
