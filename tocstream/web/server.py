"""The HTTP side of a running process: its socket, its health and its metrics."""

import asyncio
import errno
import logging
import os
import re
import socket
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import CONTENT_TYPE_LATEST

from tocstream.schemas.errors import TocstreamError, UsageError
from tocstream.web.errors import STATUSES
from tocstream.web.guard import Guard, is_loopback

log = logging.getLogger(__name__)

STOP_POLL_SECONDS = 0.1
SHUTDOWN_SECONDS = 1.0
THREADS = 32  # they mostly wait, and some for long: for a child, or a broker that is away


class Server:
    """Takes its port at once, so that a port in use is reported before anything else starts."""

    def __init__(self, host: str, port: int, token: str | None) -> None:
        if not token and not is_loopback(host):
            raise UsageError(
                f"other machines can reach {host or 'every address'}, so it needs a token: "
                "set TOCSTREAM_TOKEN to a long random secret"
            )
        if token and not re.fullmatch("[!-~]+", token):
            raise UsageError("the token must be printable ASCII without spaces")
        self._socket = _listen(host, port)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self._socket.getsockname()[1]}"
        self.app = web.Application(middlewares=[_report_errors])
        Guard(token).install(self.app)

    def report(self, problems: Callable[[], list[str]], metrics: Callable[[], bytes]) -> None:
        """Answer /healthz and /metrics from these."""

        async def health(_request: web.Request) -> web.Response:
            causes = problems()
            return web.Response(text="\n".join(causes or ["ok"]), status=503 if causes else 200)

        async def scrape(_request: web.Request) -> web.Response:
            body = await asyncio.to_thread(metrics)
            return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

        self.app.add_routes([web.get("/healthz", health), web.get("/metrics", scrape)])

    def run(self, stop: threading.Event) -> None:
        """Answer requests until `stop` is set."""
        asyncio.run(self._run(stop))

    def close(self) -> None:
        self._socket.close()

    async def _run(self, stop: threading.Event) -> None:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
        runner = web.AppRunner(self.app, access_log=None, shutdown_timeout=SHUTDOWN_SECONDS)
        await runner.setup()
        try:
            await web.SockSite(runner, self._socket).start()
            log.info("listening on %s", self.url)
            while not stop.is_set():
                await asyncio.sleep(STOP_POLL_SECONDS)
        finally:
            await runner.cleanup()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UsageError(f"port {port} is in use: choose another with --port") from None
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise UsageError(f"cannot listen on {host}, port {port}: {cause.lower()}") from None


@web.middleware
async def _report_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except TocstreamError as error:
        return web.Response(text=str(error), status=STATUSES.get(type(error), 500))
    except (web.HTTPException, ConnectionError):
        raise
    except Exception:
        log.exception("%s %s failed", request.method, request.path)
        return web.Response(text="the server failed: see its log", status=500)
