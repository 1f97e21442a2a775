"""What is in a hot folder now. Nothing here writes to it."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tocstream.pages.files import PageFile
from tocstream.pages.inputs import (
    ARCHIVE_SUFFIXES,
    count_pages,
    find_books,
    is_page_file,
    printable,
)
from tocstream.schemas.errors import InputError

MARKERS = {"done", "done.txt"}


@dataclass(frozen=True)
class Sighting:
    """A book as one look found it: a folder of page files, or one file at the top."""

    path: Path
    files: list[Path]
    is_marked_done: bool

    def signatures(self) -> dict[Path, str]:
        """What changes whenever a file is written."""
        found = {}
        for file in self.files:
            with suppress(FileNotFoundError):
                status = file.stat()
                found[file] = f"{status.st_size} {status.st_mtime_ns}"
        return found


def find_sightings(root: Path, on_error: Callable[[OSError], None]) -> Iterator[Sighting]:
    seen = set()
    for name, subfolders, names in os.walk(root, onerror=on_error, followlinks=True):
        folder = Path(name)
        if folder.resolve() in seen:  # a link back up
            subfolders.clear()
            continue
        seen.add(folder.resolve())
        subfolders[:] = sorted(sub for sub in subfolders if is_page_file(f"{sub}/page.tif"))
        pages = [folder / name for name in sorted(names) if is_page_file(name)]
        if folder == root:
            archives = [root / name for name in names if _is_archive(name)]
            yield from (Sighting(file, [file], True) for file in pages + archives)
        elif pages:
            yield Sighting(folder, pages, any(name.lower() in MARKERS for name in names))


def pages_in(file: Path, is_whole_book: bool) -> dict[str, PageFile]:
    """A file's pages by id. Raises `InputError` if it does not decode, as when half written."""
    if is_whole_book:
        book = next(find_books([file]))
        if isinstance(book, InputError):
            raise book
        return book.pages
    name, count = printable(file.name), count_pages(PageFile(file))
    return {name if count == 1 else f"{name}#{n + 1}": PageFile(file, n) for n in range(count)}


def _is_archive(name: str) -> bool:
    return Path(name).suffix.lower() in ARCHIVE_SUFFIXES and not name.startswith(".")
