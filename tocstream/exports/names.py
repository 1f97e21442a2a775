"""The names of the files that exports write."""

import os
import re

from tocstream.pipeline.store import digest

MAX_NAME_BYTES = 200
FORBIDDEN = r'/\\<>:"|?*' if os.name == "nt" else r"/\\"
UNSAFE = re.compile(rf"^\.+|[{FORBIDDEN}\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def shorten(name: str) -> str:
    """A name cut so that a file system takes it with a number or a suffix added."""
    return name.encode()[:MAX_NAME_BYTES].decode(errors="ignore")


def folder_name(book_id: str) -> str:
    """The id itself where that is a plain file name. Two ids never share a folder."""
    name = shorten(UNSAFE.sub("_", book_id))
    return name if name and name == book_id else f"{name}-{digest(book_id)[:8]}"


def page_file_name(page: int) -> str:
    """The name of a page's file, in a format that has one for each page."""
    return f"{page:04}.xml"


def free_name(name: str, taken: set[str]) -> str:
    """`name`, with a number if it is among `taken` when case is ignored. It is then taken too."""
    free, copy = name, 1
    while free.casefold() in taken:
        copy += 1
        free = f"{name}-{copy}"
    taken.add(free.casefold())
    return free
