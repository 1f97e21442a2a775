"""The CPU time of the dashboard in Chromium with a long book, and its memory with many books.

python -m benchmarks.dashboard [--entries 2000] [--books 10000]
"""

import argparse
import random
import shutil
import statistics
import tempfile
import textwrap
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import psutil
import pymupdf
from msgspec.structs import replace
from playwright.sync_api import Page

from samples import words
from tests.support import TOCSTREAM, Service
from tests.web.browser import chromium
from tests.web.site import Client, client_of
from tocstream.pipeline.library import Library
from tocstream.pipeline.store import Store
from tocstream.streams.local_bus import LocalBus

SECTIONS_A_PAGE = 4
SECTIONS_A_CHAPTER = 19
BODY = {"fontname": "tiro", "fontsize": 11, "lineheight": 1.36}
REPEATS = 5
QUICK_REPEATS = 20


def write_long_book(path: Path, entries: int) -> None:
    """Chapters of many short sections. Each page is written at once, which is quick."""
    rng = random.Random(0)
    with pymupdf.open() as document:
        for index in range(entries):
            chapter, section = divmod(index, SECTIONS_A_CHAPTER + 1)
            if index % SECTIONS_A_PAGE == 0:
                shape, top = document.new_page(width=396, height=612).new_shape(), 130
                shape.insert_text((54, 70), textwrap.wrap(words.paragraph(rng), 60)[:3], **BODY)
                shape.insert_text((192, 580), str(len(document)), fontname="tiro", fontsize=10)
            text = textwrap.wrap(words.paragraph(rng) + " " + words.paragraph(rng), 60)
            title = words.titles(index + 1)[bool(section)]
            number = f"{chapter + 1}.{section}" if section else str(chapter + 1)
            size = 13 if section else 18
            shape.insert_text((54, top), f"{number} {title}", fontname="tibo", fontsize=size)
            shape.insert_text((54, top + 22), text[:4], **BODY)
            top += 108
            if (index + 1) % SECTIONS_A_PAGE == 0 or index + 1 == entries:
                shape.commit()
        document.save(path, garbage=1, deflate=True)


def cpu_seconds() -> float:
    """Of the server, the browser and all their processes."""
    times = [child.cpu_times() for child in psutil.Process().children(recursive=True)]
    return sum(t.user + t.system + t.children_user + t.children_system for t in times)


def report(name: str, action: Callable[[], object], times: int = 1) -> None:
    seconds = []
    for _ in range(REPEATS):
        before = cpu_seconds()
        for _ in range(times):
            action()
        seconds.append((cpu_seconds() - before) / times)
    print(f"{name}: {1000 * statistics.median(seconds):.0f} ms")


def time_book(page: Page, site: Client) -> None:
    def open_book() -> None:
        page.keyboard.press("Enter")
        page.locator(".heading.selected").wait_for()
        page.keyboard.press("Escape")
        page.locator(".books a:focus").wait_for()

    def correct() -> None:
        page.keyboard.press("]")
        page.wait_for_selector(".saving:empty", state="attached")

    page.goto(site.url)
    page.locator(".books a").focus()
    report("open the book with its first page, and leave it", open_book)
    page.keyboard.press("Enter")
    page.locator(".heading.selected").wait_for()
    report("select the next entry, pages included", lambda: page.keyboard.press("j"), QUICK_REPEATS)
    report("a correction, until the record holds it", correct)


def time_shelves(folder: Path, sample: Path, books: int) -> None:
    """A dashboard alone, on a line whose `toc` topic holds this many records."""
    record = Library(Store(str(sample / "store"))).record("long")
    assert record is not None
    record = replace(record, entries=record.entries[:50], pages=record.pages[:200])
    with closing(LocalBus(folder)) as bus:
        bus.publish([replace(record, book_id=f"book {number}") for number in range(books)])
    before = cpu_seconds()
    command = [*TOCSTREAM, "dashboard", "--data", folder, "--port", 0]
    service = Service(command, folder / "log")
    try:
        site = client_of(service)
        with site.open("/api/pulse", book=f"book {books - 1}") as pulses:
            next(row for row in pulses if b'"revision":%d' % record.revision in row)
        megabytes = psutil.Process(service.process.pid).memory_info().rss / 1e6
        print(f"{books} books: ready in {cpu_seconds() - before:.1f} s, {megabytes:.0f} MB")
        report(f"{books} books: list them", lambda: site.ask("/api/books"), QUICK_REPEATS)
    finally:
        service.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=2000)
    parser.add_argument("--books", type=int, default=10_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_long_book(folder / "long.pdf", arguments.entries)
        command = [*TOCSTREAM, "serve", "--data", folder / "data", "--port", 0]
        service = Service(command, folder / "log")
        try:
            site = client_of(service)
            site.upload({"long.pdf": (folder / "long.pdf").read_bytes()}).json()
            book = site.book("long")
            print(f"{len(book['entries'])} entries on {len(book['pages'])} pages")
            with chromium(shutil.which("chromium")) as browser:
                time_book(browser.new_page(), site)
        finally:
            service.stop()
        for books in arguments.books // 10, arguments.books:
            time_shelves(folder / str(books), folder / "data", books)


if __name__ == "__main__":
    main()
