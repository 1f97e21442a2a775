"""Streaming the files of an upload to disk, under safe names and up to a limit."""

import asyncio
from pathlib import Path, PurePosixPath

from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError

from tocstream.exports.names import folder_name
from tocstream.pages.limits import MAX_PAGES, check_limit
from tocstream.schemas.errors import InputError, OutputError

CHUNK_BYTES = 2**18
MEGABYTE = 10**6


async def receive(request: web.Request, folder: Path, limit_bytes: int) -> list[Path]:
    paths: list[Path] = []
    size = 0
    _check_size(request.content_length or 0, limit_bytes)
    if request.content_type != "multipart/form-data":
        raise InputError("send the files as multipart/form-data")
    try:
        async for part in await request.multipart():
            if not isinstance(part, BodyPartReader) or not part.filename:
                continue
            paths.append(folder / _file_name(part.filename))
            check_limit(len(paths), MAX_PAGES, "files")
            with paths[-1].open("xb") as file:
                while not part.at_eof():
                    chunk = await part.read_chunk(CHUNK_BYTES)
                    _check_size(size := size + len(chunk), limit_bytes)
                    await asyncio.to_thread(file.write, chunk)
    except FileExistsError:
        raise InputError(f"two of the files are named {paths[-1].name}") from None
    except (ValueError, HttpProcessingError, ConnectionError) as error:
        raise InputError(f"the upload is cut short or malformed: {error}") from error
    except OSError as error:
        raise OutputError(f"the server cannot save the upload: {error.strerror}") from error
    if not paths:
        raise InputError("the upload holds no file")
    return paths


def _check_size(size: int, limit_bytes: int) -> None:
    if size > limit_bytes:
        message = f"the upload is larger than the limit of {limit_bytes // MEGABYTE:,} MB"
        raise web.HTTPRequestEntityTooLarge(limit_bytes, size, text=message)


def _file_name(given: str) -> str:
    """Only the last part of what the sender calls the file, fit for any file system."""
    name = PurePosixPath(given.replace("%22", '"'))  # how browsers spell a quotation mark
    suffix = name.suffix if name.suffix[1:].isalnum() and len(name.suffix) < 8 else ""
    return folder_name(name.name.removesuffix(suffix)) + suffix
