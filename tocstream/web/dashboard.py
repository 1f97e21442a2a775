"""The dashboard's routes. It knows the line only through a bus and the store.

Ids travel in the query, where any character is safe. All that blocks runs on a thread, and all
that opens a user's file in a child process.
"""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Annotated, Any, TypeVar
from urllib.parse import quote

import msgspec
from aiohttp import web
from msgspec import Meta, Struct

from tocstream.exports.formats import ExportOptions
from tocstream.pages.languages import check_spelling
from tocstream.pipeline.child import Child, CrashError
from tocstream.pipeline.library import Library
from tocstream.pipeline.store import Store
from tocstream.schemas.errors import InputError, UsageError
from tocstream.schemas.events import Source
from tocstream.schemas.topics import encode
from tocstream.streams import operations
from tocstream.streams.bus import Bus
from tocstream.streams.exporter import EXPORT_TIMEOUT_SECONDS
from tocstream.streams.sender import BookSender
from tocstream.web import uploads
from tocstream.web.actions import Operator
from tocstream.web.books import Books
from tocstream.web.downloads import DOWNLOADS, make_download
from tocstream.web.errors import NotFoundError
from tocstream.web.follower import Follower
from tocstream.web.models import Models
from tocstream.web.overview import Shelf
from tocstream.web.pictures import draw_page, page_lines
from tocstream.web.receiving import CHUNK_BYTES, MEGABYTE, receive

T = TypeVar("T")

STATIC = Path(__file__).with_name("static")
PULSE_SECONDS = 0.2
HEARTBEAT_SECONDS = 10
DECODE_TIMEOUT_SECONDS = 60
COPY_TIMEOUT_SECONDS = 1800
JOBS_AT_ONCE = 2
MAX_LISTED_BOOKS = 2000


class ListingQuery(Struct):
    shelf: Shelf = "all"
    query: str = ""
    limit: Annotated[int, Meta(ge=0, le=MAX_LISTED_BOOKS)] = 100


class Dashboard:
    """Shows nothing until `follower` runs. `problems` adds to those of the bus."""

    def __init__(
        self,
        bus: Bus,
        store: Store,
        lang: str,
        max_upload_megabytes: int,
        export_options: ExportOptions,
        problems: Callable[[], list[str]] = list,
    ) -> None:
        self._bus, self._store, self._lang = bus, store, lang
        self._max_upload_bytes = max_upload_megabytes * MEGABYTE
        self._export_options, self._problems = export_options, problems
        self.follower = Follower(bus)
        self._overview = self.follower.overview
        self._books = Books(Library(store))
        self._models = Models(store, self._overview)
        self._operator = Operator(bus, self._books)
        self._painter = Child()
        self._painting, self._claiming = asyncio.Lock(), asyncio.Lock()
        self._jobs = asyncio.Semaphore(JOBS_AT_ONCE)
        self._is_stopping = False

    def install(self, app: web.Application) -> None:
        app.add_routes(
            [
                web.get("/", _index),
                web.static("/static", STATIC),
                web.get("/api/settings", self._settings),
                web.get("/api/pulse", self._pulse),
                web.get("/api/books", self._listing),
                web.post("/api/books", self._upload),
                web.get("/api/book", self._book),
                web.post("/api/book", self._act),
                web.get("/api/picture", self._picture),
                web.get("/api/lines", self._lines),
                web.get("/api/export", self._export),
                web.get("/api/models", self._model_states),
                web.post("/api/replay", self._replay),
            ]
        )
        app.on_shutdown.append(self._stop)

    def problems(self) -> list[str]:
        return list(dict.fromkeys([*self.follower.problems(), *self._problems()]))

    async def _stop(self, _app: web.Application) -> None:
        self._is_stopping = True
        self._painter.close()

    async def _settings(self, _request: web.Request) -> web.Response:
        limit = self._max_upload_bytes
        return _json({"lang": self._lang, "max_upload": limit, "formats": DOWNLOADS})

    async def _pulse(self, request: web.Request) -> web.StreamResponse:
        """Server-sent events that say what has changed. The browser then fetches what it shows."""
        book_id = request.query.get("book", "")
        headers = {"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"}
        response = web.StreamResponse(headers=headers)
        await response.prepare(request)
        sent, heartbeat_at = None, 0.0
        while not self._is_stopping and request.transport is not None:
            pulse = {
                "version": self._overview.version,
                "revision": self._overview.revision(book_id),
                "alerts": [alert for alert in self._overview.alerts() if alert.book_id == book_id],
                "backlog": self.follower.backlog,
                "problems": self.problems(),
            }
            if pulse != sent or monotonic() > heartbeat_at:
                await response.write(b"data: %b\n\n" % encode(pulse))
                sent, heartbeat_at = pulse, monotonic() + HEARTBEAT_SECONDS
            await asyncio.sleep(PULSE_SECONDS)
        return response

    async def _listing(self, request: web.Request) -> web.Response:
        try:
            asked = msgspec.convert(dict(request.query), ListingQuery, strict=False)
        except msgspec.ValidationError as error:
            raise UsageError(str(error)) from error
        return await _answer(self._overview.listing, asked.shelf, asked.query, asked.limit)

    async def _book(self, request: web.Request) -> web.Response:
        return await _answer(self._books.view, _asked(request, "book"))

    async def _act(self, request: web.Request) -> web.Response:
        return await _answer(self._operator.act, _asked(request, "book"), await request.read())

    async def _model_states(self, request: web.Request) -> web.Response:
        return await _answer(self._models.view, request.query.get("station"))

    async def _lines(self, request: web.Request) -> web.Response:
        page = _asked(request, "book"), _asked(request, "page")
        reading = await asyncio.to_thread(self._books.reading, *page)
        return await _answer(lambda: page_lines(self._books.library.layout(reading.layout)))

    async def _picture(self, request: web.Request) -> web.Response:
        page = _asked(request, "book"), _asked(request, "page")
        reading = await asyncio.to_thread(self._books.reading, *page)
        async with self._painting:
            if request.transport is None:
                raise ConnectionResetError("the operator has turned to another page")
            jpeg = await _call(self._painter, draw_page, self._store, reading)
        caching = "private, max-age=86400" if "version" in request.query else "no-cache"
        return web.Response(
            body=jpeg, content_type="image/jpeg", headers={"Cache-Control": caching}
        )

    async def _export(self, request: web.Request) -> web.StreamResponse:
        book_id, name = _asked(request, "book"), _asked(request, "format")
        if name not in DOWNLOADS:
            raise NotFoundError(f"{name!r} is not a format: choose from {', '.join(DOWNLOADS)}")
        with tempfile.TemporaryDirectory(prefix="tocstream-") as scratch:
            arguments = self._store, book_id, name, self._export_options, Path(scratch)
            async with self._job() as child:
                path = await _call(child, make_download, *arguments, timeout=EXPORT_TIMEOUT_SECONDS)
            file_name = quote(f"{book_id}.{path.name}", safe="")
            response = web.StreamResponse(
                headers={"Content-Disposition": f"attachment; filename*=UTF-8''{file_name}"}
            )
            response.content_length = path.stat().st_size
            await response.prepare(request)
            with path.open("rb") as file:
                while chunk := await asyncio.to_thread(file.read, CHUNK_BYTES):
                    await response.write(chunk)
        return response

    async def _upload(self, request: web.Request) -> web.Response:
        lang = check_spelling(request.query.get("lang") or self._lang)
        with tempfile.TemporaryDirectory(prefix="tocstream-") as scratch:
            paths = await receive(request, Path(scratch), self._max_upload_bytes)
            sender, sources = await self._take_in(paths)
        await asyncio.to_thread(sender.send, sources, lang, expected_pages=len(sources))
        await asyncio.to_thread(sender.close)
        return _json({"book_id": sender.book_id, "pages": len(sources)})

    async def _take_in(self, paths: list[Path]) -> tuple[BookSender, dict[str, Source]]:
        """Give the files' book an id, and put its masters into the store."""
        store, publish = self._store, self._bus.publish
        async with self._job() as child:
            try:
                book = await _call(child, uploads.inspect, paths)
            except CrashError as error:
                raise InputError(f"{paths[0].name}: it cannot be opened: {error}") from error
            masters = partial(_call, child, uploads.masters, book, timeout=COPY_TIMEOUT_SECONDS)
            pages = await masters(book.book_id, store, False)
            async with self._claiming:
                sender = await asyncio.to_thread(
                    uploads.claim_id, book.book_id, pages, publish, store
                )
            return sender, await masters(sender.book_id, store, True)

    async def _replay(self, request: web.Request) -> web.Response:
        letter_id = _asked(request, "letter")
        for letter in await asyncio.to_thread(operations.dead_letters, self._bus):
            if letter.id == letter_id:
                return await _answer(operations.replay, self._bus, letter)
        raise NotFoundError(f"there is no dead letter {letter_id!r}")

    @asynccontextmanager
    async def _job(self) -> AsyncIterator[Child]:
        """A process of its own, so that a long job holds up no picture and leaves no memory."""
        async with self._jobs:
            with closing(Child()) as child:
                yield child


async def _call(
    child: Child,
    function: Callable[..., T],
    *arguments: object,
    timeout: float = DECODE_TIMEOUT_SECONDS,
) -> T:
    return await asyncio.to_thread(child.call, function, *arguments, timeout=timeout)


async def _index(_request: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / "index.html")


def _asked(request: web.Request, name: str) -> str:
    if name not in request.query:
        raise UsageError(f"the request names no {name}")
    return request.query[name]


async def _answer(function: Callable[..., object], *arguments: Any) -> web.Response:
    return await asyncio.to_thread(lambda: _json(function(*arguments)))


def _json(value: object) -> web.Response:
    return web.Response(body=encode(value), content_type="application/json")
