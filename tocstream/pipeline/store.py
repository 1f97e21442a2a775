"""The shared store: a folder or an S3 prefix, holding all that outlives a worker."""

import hashlib
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from io import BytesIO
from pathlib import Path
from typing import IO

from tocstream.schemas.errors import InputError, SetupError, UnavailableError

SEGMENT = r"[\w%~-][\w.%~-]{0,199}"
KEY = re.compile(f"{SEGMENT}(/{SEGMENT})*", re.ASCII)
READABLE_CHARACTERS = 60
CACHED_MASTERS = 8


def digest(*parts: object) -> str:
    """A short name that only these parts have, fit for a key."""
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:24]


@lru_cache(maxsize=256)
def escape(name: str) -> str:
    """Any text as one segment of a key, distinct also where the file system ignores case."""
    readable = re.sub(r"[^\w-]+", "_", name[:READABLE_CHARACTERS], flags=re.ASCII)
    return f"{readable}~{digest(name)}"


def book_key(book_id: str, *parts: str) -> str:
    """The key of something that belongs to a book, and is pruned with it."""
    return "/".join(["books", escape(book_id), *parts])


class Store:
    """Bytes under keys. A write is atomic, and a key never reaches outside the store.

    A missing key raises `KeyError`; a store that does not answer, `UnavailableError`.
    """

    def __init__(self, url: str, *, durable: bool = True) -> None:
        import fsspec

        self.url, self.durable = url, durable
        try:
            self._fs, self._root = fsspec.url_to_fs(url, use_listings_cache=False)
        except ImportError as error:
            raise SetupError("an S3 store needs the extra: pip install '.[s3]'") from error
        except ValueError as error:
            raise SetupError(f"the store must be a folder or an s3:// URL: {error}") from error
        self._is_folder = "file" in self._fs.protocol
        self._downloads: dict[str, Path] = {}
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    def __reduce__(self) -> tuple[object, tuple[str, bool]]:
        return _reopen, (self.url, self.durable)

    def read(self, key: str) -> bytes:
        with self._at(key) as path:
            return Path(path).read_bytes() if self._is_folder else bytes(self._fs.cat_file(path))

    def write(self, key: str, data: bytes | IO[bytes]) -> None:
        source = BytesIO(data) if isinstance(data, bytes) else data
        with self._at(key, missing=UnavailableError) as path:
            if not self._is_folder:
                with self._fs.open(path, "wb") as upload:
                    shutil.copyfileobj(source, upload)
                return
            target = Path(path)
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = target.with_name(f".{uuid.uuid4().hex}")
            try:
                with draft.open("wb") as file:
                    shutil.copyfileobj(source, file)
                    if self.durable:
                        file.flush()
                        os.fsync(file.fileno())
                draft.replace(target)
            except BaseException:
                draft.unlink(missing_ok=True)
                raise

    def exists(self, key: str) -> bool:
        with suppress(KeyError), self._at(key) as path:
            return bool(self._fs.info(path))
        return False

    def list(self, prefix: str) -> list[str]:
        """The sorted names directly under a prefix."""
        with suppress(KeyError), self._at(prefix) as path:
            names = (name.rpartition("/")[2] for name in self._fs.ls(path, detail=False))
            return sorted(name for name in names if not name.startswith("."))
        return []

    def remove(self, key: str) -> None:
        """Remove a key, or all under a prefix."""
        with suppress(KeyError), self._at(key) as path:
            self._fs.rm(path, recursive=True)

    def local_path(self, key: str) -> Path:
        """A file that holds the key's bytes: the file itself, or a recent download."""
        with self._at(key) as path:
            if self._is_folder:
                Path(path).open("rb").close()
                return Path(path)
            if key not in self._downloads:
                self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="tocstream-")
                target = Path(self._scratch.name, digest(key) + Path(key).suffix)
                self._fs.get_file(path, str(target))
                self._downloads[key] = target
                if len(self._downloads) > CACHED_MASTERS:
                    self._downloads.pop(next(iter(self._downloads))).unlink()
            return self._downloads[key]

    @contextmanager
    def _at(self, key: str, missing: type[Exception] = KeyError) -> Iterator[str]:
        if not KEY.fullmatch(key):
            raise InputError(f"{key!r} is not a key in the store")
        try:
            yield f"{self._root}/{key}"
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError) as error:
            raise missing(f"{key} is not in the store") from error
        except Exception as error:  # S3 clients raise their own types, which OSError does not cover
            raise UnavailableError(f"the store failed on {key}: {error}") from error


@cache
def _reopen(url: str, durable: bool) -> Store:
    return Store(url, durable=durable)
