"""Send books through two workers while workers, the broker and the station are killed.

python -m benchmarks.chaos [--books 20] [--chapters 42] [--kills 10] [--learn]
"""

import argparse
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import pymupdf

import tocstream
from samples.book import write_pdf
from tests.support import TOCSTREAM, Kafka, Service, wait_for
from tocstream.pipeline.learn import accuracy
from tocstream.pipeline.library import Library
from tocstream.pipeline.store import Store
from tocstream.schemas.events import DeadLetter, PageClassified
from tocstream.streams.bus import Bus, read_events
from tocstream.streams.kafka_bus import KafkaBus

LENGTHS = 3


@dataclass
class Outcome:
    pages: int
    exits: int
    """How often a worker exited by itself, and was restarted as a supervisor would."""
    faults: list[str]


def run_chaos(folder: Path, books: int, chapters: int, kills: int, learn: bool = False) -> Outcome:
    """With `learn`, the learner's count is checked. Without, the entries are."""
    chance = random.Random(0)
    hot, store = folder / "hot", folder / "store"
    hot.mkdir()
    sources = [folder / f"book{n}.pdf" for n in range(books)]
    for n, source in enumerate(sources):
        if n < LENGTHS:
            write_pdf(source, chapters=chapters + n)
        else:
            source.write_bytes(sources[n % LENGTHS].read_bytes())
    with ExitStack() as stack:
        stack.callback((kafka := Kafka(folder)).kill)
        place = "--broker", kafka.address, "--store", store

        def start(name: str, *arguments: object) -> Service:
            service = Service([*TOCSTREAM, *arguments, *place], folder / f"{name}.log")
            stack.callback(service.kill)
            return service

        flags = ["--jobs", 1] if learn else ["--jobs", 1, "--no-learn"]
        workers = [start(f"worker{n}", "worker", *flags) for n in (1, 2)]
        station = start("station", "watch", hot, "--station", "s")
        upsets = [kafka, station, *(workers[n % 2] for n in range(kills))]
        chance.shuffle(upsets)
        library, exits = Library(Store(str(store))), 0

        def supervise() -> None:
            nonlocal exits
            for worker in workers:
                if worker.process.poll() is not None:
                    exits += 1
                    worker.start()

        def layouts() -> int:
            supervise()
            return len(list(store.glob("books/*/layouts/*")))

        # Each upset comes while pages are being read.
        for turn, service in enumerate(upsets):
            before = layouts()
            for n in range(turn, books, len(upsets)):
                _scan(sources[n], hot, is_loose=n % 2 == 0)
            wait_for(lambda before=before: layouts() > before + 5, 300)
            time.sleep(chance.uniform(0, 0.3))
            service.kill()
            service.start()

        def all_final() -> bool:
            supervise()
            records = (library.record(f"s-{source.stem}") for source in sources)
            return all(record and record.status == "final" for record in records)

        with closing(KafkaBus(tocstream.Broker(kafka.address))) as bus:
            wait_for(all_final, 600)
            wait_for(lambda: all_final() and not any(bus.lag().values()), 600)
            wait_for(lambda: all_final() and not any(store.glob("pending/*/[!.]*")))
            batch = [tocstream.extract(source) for source in sources[:LENGTHS]]
            expected = {f"s-{s.stem}": batch[n % LENGTHS] for n, s in enumerate(sources)}
            pages = sum(record.page_count for record in expected.values())
            faults = list(_faults(bus, expected, compare_entries=not learn))
            if learn:
                faults += _miscounts(bus, library.store)
            return Outcome(pages, exits, faults)


def _scan(source: Path, hot: Path, *, is_loose: bool) -> None:
    """Deliver a book as one PDF, or as a folder with a file a page."""
    if not is_loose:
        (hot / source.name).write_bytes(source.read_bytes())
        return
    (hot / source.stem).mkdir()
    with pymupdf.open(source) as book:
        for index in range(book.page_count):
            with pymupdf.open() as leaf:
                leaf.insert_pdf(book, from_page=index, to_page=index)
                leaf.save(hot / source.stem / f"{index + 1}.pdf")
    (hot / source.stem / "DONE").touch()


def _miscounts(bus: Bus, store: Store) -> Iterator[str]:
    wait_for(lambda: not any(bus.lag().values()))
    labels = {(label.book_id, label.page_id) for label in read_events(bus, ["labels"])}
    if not 0 < len(labels) == (learned := accuracy(store)[-1].pages):
        yield f"{len(labels)} pages were labelled, and {learned} learned"


def _faults(
    bus: Bus, expected: dict[str, tocstream.Record], compare_entries: bool
) -> Iterator[str]:
    records, readings = defaultdict(list), defaultdict(set)
    for event in read_events(bus, ["toc", "page-classes", "dead-letters"]):
        if isinstance(event, tocstream.Record):
            records[event.book_id].append(event)
        elif isinstance(event, PageClassified):
            readings[event.book_id].add((event.page_id, event.stamp))
        elif isinstance(event, DeadLetter):
            yield f"a dead letter: {event}"
    for book_id, wanted in expected.items():
        revisions, last = [record.revision for record in records[book_id]], records[book_id][-1]
        if revisions != sorted(revisions):
            yield f"{book_id}: revisions went backwards: {revisions}"
        if (last.status, last.page_count, last.failed_pages) != ("final", wanted.page_count, []):
            yield f"{book_id}: pages were lost"
        if len(readings[book_id]) != wanted.page_count:
            yield f"{book_id}: not every page was classified, under one stamp"
        if compare_entries and last.entries != wanted.entries:
            yield f"{book_id}: the entries differ from those of extract"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--books", type=int, default=20)
    parser.add_argument("--chapters", type=int, default=42)
    parser.add_argument("--kills", type=int, default=10)
    parser.add_argument("--learn", action="store_true")
    with tempfile.TemporaryDirectory() as scratch:
        print(outcome := run_chaos(Path(scratch), **vars(parser.parse_args())))
    raise SystemExit(bool(outcome.faults))
