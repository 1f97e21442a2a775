"""Latency, throughput, scaling and memory of a line on a real broker.

python -m benchmarks.line PDF SCANS [--parts latency,digital,scans,memory]

PDF is a digital book and SCANS a folder of page images, each of 60 pages or more.
"""

import argparse
import itertools
import os
import queue
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psutil

import tocstream
from benchmarks.speed import repeat_pdf
from tests.support import TOCSTREAM, Kafka, Service, wait_for
from tocstream.pages.inputs import BookInput, find_books
from tocstream.pages.read import read_page
from tocstream.pipeline.store import Store
from tocstream.schemas.events import PageClassified
from tocstream.streams.batch import extract_books
from tocstream.streams.bus import read_events
from tocstream.streams.kafka_bus import KafkaBus
from tocstream.streams.producer import send_book
from tocstream.streams.sender import BookSender

LATENCY_PAGES = 60
serials = itertools.count()


class Rig:
    """Workers on fresh topics, and the moments at which their events arrive."""

    def __init__(self, bus: KafkaBus, store: Store, workers: list[Service]) -> None:
        self.bus, self.store, self.workers = bus, store, workers
        self._events: queue.SimpleQueue[tuple[float, object]] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, book: BookInput) -> float:
        """Seconds from sending a book to its final record."""
        started, book_id = time.monotonic(), f"book{next(serials)}"
        renamed = BookInput(book_id, book.path, book.pages)
        send_book(renamed, self.bus, self.store, station="bench", lang="eng")
        return self.wait(tocstream.Record, book_id=book_id, status="final") - started

    def wait(self, kind: type, **fields: str) -> float:
        while True:
            moment, event = self._events.get(timeout=900)
            if isinstance(event, kind) and all(getattr(event, k) == v for k, v in fields.items()):
                return moment

    def usage(self) -> tuple[float, float]:
        """The workers' CPU seconds with their children, and their own megabytes."""
        workers = [psutil.Process(worker.process.pid) for worker in self.workers]
        family = workers + [child for worker in workers for child in worker.children()]
        seconds = sum(sum(process.cpu_times()[:4]) for process in family)
        return seconds, sum(process.memory_info().rss for process in family) / 1e6

    def _listen(self) -> None:
        for event in read_events(self.bus, ["toc", "page-classes"], follow=True):
            self._events.put((time.monotonic(), event))


@contextmanager
def rig(kafka: Kafka, folder: Path, *flags: object, single_cores: int = 0) -> Iterator[Rig]:
    prefix = f"run{next(serials)}-"
    store = Store(str(folder / prefix))
    command = [*TOCSTREAM, "worker", "--broker", kafka.address, "--store", store.url]
    command += ["--prefix", prefix, *flags]
    cores = sorted(os.sched_getaffinity(0))[:single_cores]
    with ExitStack() as stack:
        bus = stack.enter_context(closing(KafkaBus(tocstream.Broker(kafka.address, prefix))))
        bus.connect()
        workers = []
        for n, pin in enumerate([["taskset", "-c", core] for core in cores] or [[]]):
            workers.append(worker := Service([*pin, *command], folder / f"{prefix}{n}.log"))
            stack.callback(worker.stop)
            wait_for(lambda worker=worker: "working on" in worker.log.read_text())
        yield Rig(bus, store, workers)


def first_pages(book: BookInput, count: int) -> BookInput:
    return BookInput(book.book_id, book.path, dict(itertools.islice(book.pages.items(), count)))


def latencies(line: Rig, book: BookInput) -> list[float]:
    """One page a second, from before it is published to its `page-classes` event."""
    sender = BookSender(f"book{next(serials)}", line.bus.publish, line.store)
    found = []
    for page_id, source in sender.sources(book.pages, upload=True).items():
        started = time.monotonic()
        sender.send({page_id: source}, "eng")
        found.append(line.wait(PageClassified, book_id=sender.book_id, page_id=page_id) - started)
        time.sleep(max(0, started + 1 - time.monotonic()))
    return found


def p95(seconds: list[float]) -> str:
    return f"{1000 * statistics.quantiles(seconds, n=20)[-1]:.0f} ms"


def latency(kafka: Kafka, folder: Path, pdf: BookInput, scans: BookInput) -> None:
    scans, own = first_pages(scans, LATENCY_PAGES // 2), []
    for file in scans.pages.values():
        started = time.monotonic()
        read_page(file, "eng", tocstream.Settings())
        own.append(time.monotonic() - started)
    with rig(kafka, folder, "--no-adapt") as line:
        line.send(first_pages(pdf, 8))
        print("p95, digital:", p95(latencies(line, first_pages(pdf, LATENCY_PAGES))))
        line.send(first_pages(scans, 4))
        beyond = [total - ocr for total, ocr in zip(latencies(line, scans), own, strict=True)]
        print("p95, scans, beyond the page's own OCR:", p95(beyond))


def digital(kafka: Kafka, folder: Path, pdf: BookInput, _: BookInput) -> None:
    with rig(kafka, folder) as line:
        line.send(pdf)
        for count in 500, 5000:
            book, before = _repeated(pdf, count, folder), line.usage()[0]
            seconds = line.send(book)
            cpu = 1000 * (line.usage()[0] - before) / count
            print(f"{count} pages: {count / seconds:.0f} a second, {cpu:.1f} CPU ms a page")


def scans(kafka: Kafka, folder: Path, _: BookInput, book: BookInput) -> None:
    def report(name: str, seconds: float) -> None:
        print(f"{name}: {len(book.pages) / seconds:.2f} scans a second", flush=True)

    for adapt in False, True:
        flags = [] if adapt else ["--no-adapt"]
        started = time.monotonic()
        list(extract_books([book], "eng", tocstream.Settings(adapt=adapt)))
        report(f"extract {flags}", time.monotonic() - started)
        with rig(kafka, folder, *flags) as line:
            report(f"one worker {flags}", line.send(book))
    for cores in 1, 2:
        with rig(kafka, folder, single_cores=cores) as line:
            report(f"{cores} single-core workers", line.send(book))


def memory(kafka: Kafka, folder: Path, pdf: BookInput, _: BookInput) -> None:
    book = _repeated(pdf, 200, folder)
    with rig(kafka, folder) as line:
        for count in range(200, 20_001, 200):
            line.send(book)
            if count % 4000 == 0:
                print(f"after {count} pages: {line.usage()[1]:.0f} MB", flush=True)


def _repeated(pdf: BookInput, count: int, folder: Path) -> BookInput:
    return _book(repeat_pdf(pdf.path, count, folder / f"{count}.pdf"))


def _book(path: Path) -> BookInput:
    (book,) = find_books([path])
    if not isinstance(book, BookInput):
        raise book
    return book


if __name__ == "__main__":
    parts = {part.__name__: part for part in (latency, digital, scans, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdf", type=Path)
    parser.add_argument("scans", type=Path)
    parser.add_argument("--parts", default=",".join(parts))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        stack.callback((broker := Kafka(Path(scratch))).kill)
        for name in arguments.parts.split(","):
            parts[name](broker, Path(scratch), _book(arguments.pdf), _book(arguments.scans))
