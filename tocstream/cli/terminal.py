"""Printing. Results go to stdout and all else to stderr; no document can control either."""

import logging
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tocstream.schemas.record import Record

CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
TREE_WIDTH = 72


def plain(text: object) -> str:
    """Text as one line, with nothing in it that a terminal would obey."""
    return CONTROLS.sub(" ", str(text))


def say(text: object = "") -> None:
    print(plain(text), flush=True)


def say_json(data: bytes) -> None:
    """One line of JSON, with control characters escaped and its meaning kept."""
    text = data.decode(errors="replace").replace("\n", " ").replace("\r", " ").replace("\t", " ")
    sys.stdout.buffer.write(CONTROLS.sub(lambda m: f"\\u{ord(m[0]):04x}", text).encode() + b"\n")
    sys.stdout.buffer.flush()


def warn(text: object) -> None:
    print(f"tocstream: {plain(text)}", file=sys.stderr, flush=True)


def say_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [[plain(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def say_tree(record: "Record") -> None:
    contents = ", ".join(map(str, record.toc_pages))
    printed = f"contents on {contents}" if contents else "no printed contents"
    say(f"{record.book_id}: {record.page_count} page{'s' * (record.page_count != 1)}, {printed}")
    for entry in record.entries:
        title = "  " * entry.level + entry.title
        page = "?" if entry.page is None else str(entry.page)
        label = f" (p. {entry.page_label})" if entry.page_label not in (None, page) else ""
        say(f"{title + ' ':.<{TREE_WIDTH}} {page:>4}{label}")
    for reason in record.review_reasons:
        say(f"  needs review: {reason}")


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    """A bar for the book being read, if stderr is a terminal. It goes when the book is done."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task("")

    def show(book_id: str, done: int, total: int) -> None:
        bar.update(task, description=plain(book_id), completed=done, total=total)
        (bar.start if done < total else bar.stop)()

    try:
        yield show
    finally:
        bar.stop()


def start_logging() -> None:
    """To stderr, a line each. Libraries speak only when `TOCSTREAM_DEBUG` is set."""

    class Formatter(logging.Formatter):
        def formatMessage(self, record: logging.LogRecord) -> str:
            return plain(super().formatMessage(record))

    handler = logging.StreamHandler()
    handler.setFormatter(Formatter("%(asctime)s %(levelname)s %(message)s"))
    level = logging.INFO if os.environ.get("TOCSTREAM_DEBUG") else logging.CRITICAL + 1
    logging.basicConfig(level=level, handlers=[handler])
    logging.getLogger("tocstream").setLevel(logging.INFO)
