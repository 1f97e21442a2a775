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
    is_hidden,
    is_page_file,
    name_pages,
)
from tocstream.schemas.errors import InputError

MARKERS = {"done", "done.txt"}


@dataclass(frozen=True)
class Sighting:
    """A book as one look found it: a folder of page files, or one file at the top."""

    path: Path
    names: list[str] | None = None
    """All the files in the folder. None for a book that is one file."""

    @property
    def is_marked_done(self) -> bool:
        return self.names is None or any(name.lower() in MARKERS for name in self.names)

    def signatures(self) -> dict[Path, str]:
        """For each page file, what changes whenever it is written."""
        names, found = self.names, {}
        files = [self.path] if names is None else [self.path / n for n in names if is_page_file(n)]
        for file in files:
            with suppress(FileNotFoundError):
                status = file.stat()
                found[file] = f"{status.st_size} {status.st_mtime_ns}"
        return found


def find_sightings(root: Path, on_error: Callable[[OSError], None]) -> Iterator[Sighting]:
    seen = set()
    for name, subfolders, names in os.walk(root, onerror=on_error, followlinks=True):
        folder = Path(name)
        if (place := folder.resolve()) in seen:  # a link back up
            subfolders.clear()
            continue
        seen.add(place)
        subfolders[:] = sorted(sub for sub in subfolders if not is_hidden(sub))
        names.sort()
        if folder == root:
            yield from (Sighting(root / n) for n in names if is_page_file(n) or _is_archive(n))
        elif any(map(is_page_file, names)):
            yield Sighting(folder, names)


def pages_in(file: Path, is_whole_book: bool) -> dict[str, PageFile]:
    """A file's pages by id. Raises `InputError` if it does not decode, as when half written."""
    if is_whole_book:
        book = next(find_books([file]))
        if isinstance(book, InputError):
            raise book
        return book.pages
    return name_pages(file.name, PageFile(file), count_pages(PageFile(file)))


def _is_archive(name: str) -> bool:
    return Path(name).suffix.lower() in ARCHIVE_SUFFIXES and not is_hidden(name)
