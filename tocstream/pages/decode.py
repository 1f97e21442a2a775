"""Open a page's file as a PDF or as an image, whichever its content is."""

from __future__ import annotations

import io
import stat
import threading
import warnings
import weakref
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, TYPE_CHECKING

from tocstream.pages import limits
from tocstream.pages.files import PageFile
from tocstream.schemas.errors import InputError, TocstreamError

if TYPE_CHECKING:
    import pymupdf
    from PIL import Image

IMAGE_FORMATS = ("TIFF", "JPEG", "PNG", "JPEG2000", "WEBP", "BMP", "GIF", "PPM", "AVIF")
HEADER_BYTES = 1024
"""A PDF's signature may stand anywhere in this many bytes."""
TRAILER_BYTES = 1 << 16
OPEN_FILES = 4
TIFF_SUBFILE_TYPE, TIFF_THUMBNAIL_OR_MASK = 254, 0b101

_seeking = threading.Lock()

Version = tuple[int, int, int]


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """Report any failure of a decoder as bad input. Each library raises types of its own."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (TocstreamError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.filename and error.strerror:
            raise InputError(error.strerror.lower()) from error
        raise InputError(f"the {what} is truncated or damaged") from error


def open_archive(path: Path) -> zipfile.ZipFile:
    """A ZIP, which stays open for the next call."""
    with decoding("ZIP"):
        return _open_archive(path, _version(path))


def open_pdf(file: PageFile) -> pymupdf.Document | None:
    """The file as a PDF, which stays open for the next call; None if it is not one."""
    with decoding("PDF"):
        return _open_pdf(file.path, file.member, _version(file.path))


def count_frames(file: PageFile) -> int:
    """How many pages an image file has, from its headers alone."""
    with decoding("image"):
        return len(_open_frames(file.path, file.member, _version(file.path))[1])


def decode_image(file: PageFile, *, color: bool = True) -> Image.Image:
    """The page's pixels, with `info` but before any EXIF turn. Without `color`, grey may do."""
    with decoding("image"):
        kept, frames = _open_frames(file.path, file.member, _version(file.path))
        if file.index >= len(frames):
            raise InputError(f"there is no page {file.index + 1}")
        if kept is not None:
            with _seeking:
                kept.seek(frames[file.index])
                return _loaded(kept).copy()
        with open_bytes(file.path, file.member) as stream:
            image = _open_image(stream)
            if not color:
                image.draft("L", None)
            return _loaded(image)


def _loaded(image: Image.Image) -> Image.Image:
    limits.check_limit(image.width * image.height, limits.MAX_PIXELS, "pixels")
    image.load()
    return image


def _open_image(stream: IO[bytes]) -> Image.Image:
    from PIL import Image, UnidentifiedImageError

    is_tiff = stream.read(4) in (b"II*\0", b"MM\0*")
    try:
        return Image.open(stream, formats=IMAGE_FORMATS)
    except Image.DecompressionBombError:  # of the first frame; `_loaded` checks each
        raise InputError(f"too large: more than {limits.MAX_PIXELS:,} pixels") from None
    except UnidentifiedImageError:
        if is_tiff:  # its directory is at the end, so this is how a cut one fails
            raise
        raise InputError("not a PDF or a page image") from None


def _version(path: Path) -> Version:
    """What tells a file from an earlier one of the same name."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InputError("not a regular file")
    limits.check_limit(status.st_size, limits.MAX_FILE_BYTES, "bytes")
    return status.st_ino, status.st_size, status.st_mtime_ns


def open_bytes(path: Path, member: str | None) -> IO[bytes]:
    """A file, or a member of the ZIP `path`."""
    if member is None:
        return path.open("rb")
    archive = open_archive(path)
    entry = archive.getinfo(member)
    if entry.flag_bits & 1:
        raise InputError("the ZIP is password-protected")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python unpacks the others without a bound.
        raise InputError("the ZIP is not compressed with deflate, the usual method")
    limits.check_limit(entry.file_size, limits.MAX_MEMBER_BYTES, "bytes unpacked")
    with decoding("ZIP"), archive.open(entry) as packed:
        return io.BytesIO(packed.read(entry.file_size))


@lru_cache(maxsize=OPEN_FILES)
def _open_archive(path: Path, version: Version) -> zipfile.ZipFile:
    return zipfile.ZipFile(path)


@lru_cache(maxsize=OPEN_FILES)
def _open_frames(
    path: Path, member: str | None, version: Version
) -> tuple[Image.Image | None, list[int]]:
    """The frames that are pages, which thumbnails are not.

    A TIFF of several is kept open, since a frame is found only by walking those before it.
    """
    from PIL import ImageSequence, TiffImagePlugin

    with ExitStack() as stack:
        stream = stack.enter_context(open_bytes(path, member))
        image = _open_image(stream)
        if not isinstance(image, TiffImagePlugin.TiffImageFile) or not image.tag_v2.next:
            return None, [0]
        frames = []
        for number, _ in enumerate(ImageSequence.Iterator(image)):
            limits.check_limit(number + 1, limits.MAX_PAGES, "pages")
            if not image.tag_v2.get(TIFF_SUBFILE_TYPE, 0) & TIFF_THUMBNAIL_OR_MASK:
                frames.append(number)
        weakref.finalize(image, stack.pop_all().close)
        return image, frames or [0]


@lru_cache(maxsize=OPEN_FILES)
def _open_pdf(path: Path, member: str | None, version: Version) -> pymupdf.Document | None:
    with open_bytes(path, member) as stream:
        header = stream.read(HEADER_BYTES)
        if not header:
            raise InputError("the file is empty")
        if b"%PDF-" not in header:
            return None
        import pymupdf

        pymupdf.TOOLS.mupdf_display_errors(False)
        if member is None and str(path).isprintable():  # MuPDF takes only Unicode names
            document = pymupdf.open(path, filetype="pdf")
        else:
            document = pymupdf.open(stream=header + stream.read(), filetype="pdf")
        if document.needs_pass:
            raise InputError("the PDF is password-protected")
        # MuPDF rebuilds what it can of a cut file, and would give the lost pages as blank ones.
        stream.seek(max(0, stream.seek(0, io.SEEK_END) - TRAILER_BYTES))
        if not document.page_count or (document.is_repaired and b"%%EOF" not in stream.read()):
            raise InputError("the PDF is truncated or damaged")
    limits.check_limit(document.page_count, limits.MAX_PAGES, "pages")
    return document
