"""CPU time and peak memory of each format on a long book, and on one ten times as long."""

import argparse
import multiprocessing
import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from benchmarks.exports import NAMES
from benchmarks.speed import repeat_pdf
from samples.book import write_pdf
from samples.scans import write_scans
from tocstream.api import open_book
from tocstream.exports.write import export_book
from tocstream.pages.files import PageFile
from tocstream.pipeline.finished import Book
from tocstream.pipeline.links import link_entries
from tocstream.schemas.settings import Settings


def repeat(book: Book, pages: int, pdf: Path | None) -> Book:
    """A book read once, as if it went on for `pages` pages. `pdf` holds those of a digital one."""
    record, period = book.record, book.record.page_count
    entries = [
        replace(entry, id=f"{entry.id}-{start}", page=start + entry.page)
        for start in range(0, pages, period)
        for entry in record.entries
        if entry.page and start + entry.page <= pages
    ]
    infos = [
        replace(record.pages[n % period], page=n + 1, id=f"{n + 1}{'' if pdf else '.jpg'}")
        for n in range(pages)
    ]
    return Book(
        link_entries(replace(record, page_count=pages, entries=entries, pages=infos)),
        lambda page: book.layout((page - 1) % period + 1),
        lambda page: PageFile(pdf, page - 1) if pdf else book.master((page - 1) % period + 1),
    )


def report(book: Book, kind: str, name: str) -> None:
    with TemporaryDirectory() as folder:
        export_book(book, Path(folder), [name])
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    pages = book.record.page_count
    print(f"{kind:8}{pages:6} pages  {name:9}{time.process_time():6.2f} s {megabytes:5.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.exports_scale", description=__doc__)
    parser.add_argument("--pages", type=int, default=5000)
    parser.add_argument("--formats", nargs="+", default=NAMES)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        sample, scans = Path(folder, "sample.pdf"), Path(folder, "scans")
        write_pdf(sample)
        write_scans(sample, scans)
        for kind, path in (("digital", sample), ("scanned", scans)):
            book = open_book(path, settings=Settings(adapt=False))
            for pages in (arguments.pages // 10, arguments.pages):
                pdf = Path(folder, f"{pages}.pdf")
                long = repeat(book, pages, repeat_pdf(path, pages, pdf) if path == sample else None)
                for name in arguments.formats:
                    fork = multiprocessing.get_context("fork")
                    child = fork.Process(target=report, args=(long, kind, name))
                    child.start()
                    child.join()


if __name__ == "__main__":
    main()
