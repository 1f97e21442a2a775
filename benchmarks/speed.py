"""The command line from a cold start, beside two peers, and its growth at ten times the size.

python -m benchmarks.speed PDF SCANS [--peer PYTHON] [--shelf DIR] [--parts start,long,...]

PDF is a digital book and SCANS a folder of page images; each is repeated to the length needed.
PYTHON is the interpreter of an environment that has pymupdf4llm, and DIR a folder of PDFs.
"""

import argparse
import itertools
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pymupdf

TOCSTREAM = Path(sys.executable).with_name("tocstream")
PEER = "import sys, pymupdf4llm as p; p.to_markdown(sys.argv[1], page_chunks=True, use_ocr=False)"
BARE = """import sys, pymupdf
for path in sys.argv[1:]:
    for page in pymupdf.open(path):
        page.get_text("dict", flags=pymupdf.TEXTFLAGS_TEXT)"""
# A child inherits its parent's peak memory, so commands are started from a small process.
LAUNCH = """import os, subprocess, sys, time
started = time.monotonic()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(bool(status))"""
SMALL_PDF_PAGES = 3


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """Of the largest process."""

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.cpu_seconds:7.2f} CPU s {self.megabytes:5.0f} MB"


def measure(*command: object, runs: int = 1) -> Cost:
    """The median of several runs."""
    launch = [sys.executable, "-S", "-c", LAUNCH, *map(str, command)]
    costs = [map(float, subprocess.check_output(launch).split()) for _ in range(runs)]
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def repeat_pdf(source: Path, pages: int, target: Path, first: int = 0) -> Path:
    """Write `pages` pages of a PDF, from index `first`, going round as often as it takes."""
    with pymupdf.open(source) as book, pymupdf.open() as copy:
        while len(copy) < pages:
            first %= len(book)
            last = min(len(book), first + pages - len(copy)) - 1
            copy.insert_pdf(book, from_page=first, to_page=last, links=False, final=False)
            first = 0
        copy.save(target)
    return target


def start(arguments: argparse.Namespace, folder: Path) -> None:
    print(f"{'--help':24}{measure(TOCSTREAM, '--help', runs=9)}")
    for pages, runs in (20, 5), (400, 3):
        pdf = repeat_pdf(arguments.pdf, pages, folder / f"{pages}.pdf")
        print(f"{f'{pages} pages':24}{measure(TOCSTREAM, 'extract', pdf, runs=runs)}")
        print(f"{'  pdftotext':24}{measure('pdftotext', pdf, '-', runs=runs)}")
        if arguments.peer:
            print(f"{'  pymupdf4llm':24}{measure(arguments.peer, '-c', PEER, pdf)}")


def shelf(arguments: argparse.Namespace, _: Path) -> None:
    if arguments.shelf:
        pdfs = sorted(arguments.shelf.glob("*.pdf"))
        print(f"{'bare get_text':24}{measure(sys.executable, '-c', BARE, *pdfs)}")
        print(f"{'extract --no-ocr':24}{measure(TOCSTREAM, 'extract', *pdfs, '--no-ocr')}")
        print(f"{'extract':24}{measure(TOCSTREAM, 'extract', *pdfs)}")


def long(arguments: argparse.Namespace, folder: Path) -> None:
    for pages in 500, 5000:
        pdf = repeat_pdf(arguments.pdf, pages, folder / f"{pages}.pdf")
        print(f"{f'{pages} pages':24}{measure(TOCSTREAM, 'extract', pdf)}")


def batch(arguments: argparse.Namespace, folder: Path) -> None:
    for count in 100, 1000:
        (small := folder / f"small{count}").mkdir()
        for n in range(count):
            repeat_pdf(arguments.pdf, SMALL_PDF_PAGES, small / f"{n}.pdf", n * SMALL_PDF_PAGES)
        cost = measure(TOCSTREAM, "extract", small, "-o", folder / "results")
        print(f"{f'{count} small PDFs':24}{cost}")


def images(arguments: argparse.Namespace, folder: Path) -> None:
    for count in 200, 2000:
        (book := folder / f"images{count}").mkdir()
        masters = itertools.cycle(sorted(arguments.scans.resolve().iterdir()))
        for n, master in zip(range(count), masters, strict=False):
            (book / f"{n}{master.suffix}").symlink_to(master)
        print(f"{f'{count} images':24}{measure(TOCSTREAM, 'extract', book)}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, shelf, long, batch, images)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdf", type=Path)
    parser.add_argument("scans", type=Path)
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--shelf", type=Path)
    parser.add_argument("--parts", default=",".join(parts))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in given.parts.split(","):
            parts[name](given, Path(scratch))
