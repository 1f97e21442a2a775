"""False alarms and delays of the monitor, on measures of real and simulated scans."""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.scan_quality import HEALTHY_PAGES, TUNING_BOOKS, Scans, load_scans
from tocstream.pipeline.monitor import Monitor
from tocstream.pipeline.store import Store
from tocstream.schemas.events import Alert, PageClassified
from tocstream.schemas.layout import Quality

ORDERS = 10
EARLIER_BOOKS = 3


def pages(book_id: str, qualities: Sequence[Quality], first: int = 1) -> list[PageClassified]:
    verdict = {"is_contents": False, "probability": 0, "tree_version": 0, "features": {}}
    return [
        PageClassified(
            book_id=book_id, page_id=str(n), stamp=n, page=n, station="a", quality=q, **verdict
        )
        for n, q in enumerate(qualities, first)
    ]


def replay(batches: Iterable[Sequence[PageClassified]]) -> Iterator[list[Alert]]:
    """The alerts that each batch raises or clears."""
    with TemporaryDirectory() as folder:
        monitor = Monitor(Store(folder, durable=False))
        yield from map(monitor.handle, batches)


def false_alarms(books: Sequence[Scans]) -> None:
    raised: Counter[tuple[str, str]] = Counter()
    for seed in range(ORDERS):
        order = random.Random(seed).sample(books, len(books))
        for alerts in replay(pages(book.name, book.healthy) for book in order):
            raised.update((alert.signal, alert.book_id) for alert in alerts if alert.active)
    count = sum(len(book.healthy) for book in books)
    print(f"healthy: {len(books)} books, {count} pages, in {ORDERS} orders:", end=" ")
    print(f"{raised.total()} false alarms", dict(raised))


def trial(before: list[PageClassified], book: Scans, fault: str) -> tuple[int | None, bool]:
    """The spoiled page at which the alert comes, and whether healthy pages then clear it."""
    spoiled = book.spoiled[fault]
    later = pages(book.name, [*spoiled, *book.healthy[HEALTHY_PAGES:]], HEALTHY_PAGES + 1)
    batches = [before, *([page] for page in later[: len(spoiled)]), later[len(spoiled) :]]
    _, *during, after = replay(batches)
    active = {a.id: a.active for alerts in [*during, after] for a in alerts}
    delay = next((n for n, alerts in enumerate(during, 1) if any(a.active for a in alerts)), None)
    return delay, not any(active.values())


def delays(books: Sequence[Scans]) -> None:
    results = defaultdict(list)
    for index, book in enumerate(books):
        others = random.Random(index).sample([b for b in books if b != book], EARLIER_BOOKS)
        starts = {
            "inside the first book": pages(book.name, book.healthy[:HEALTHY_PAGES]),
            "with a new book": [page for b in others for page in pages(b.name, b.healthy)],
        }
        for start, before in starts.items():
            for fault in book.spoiled:
                results[start, fault].append(trial(before, book, fault))
    for (start, fault), trials in sorted(results.items()):
        found = [delay for delay, _ in trials if delay]
        cleared = sum(is_cleared for delay, is_cleared in trials if delay)
        when = f"at page {median(found):g} (worst {max(found)})" if found else ""
        print(f"{fault}, {start}: {len(found)} of {len(trials)} {when}, {cleared} cleared")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("cache", type=Path, help="where the measures are kept between runs")
    arguments = parser.parse_args()
    books = list(load_scans(arguments.corpus, arguments.cache))
    for name, part in {"tuned on": books[:TUNING_BOOKS], "held out": books[TUNING_BOOKS:]}.items():
        print(f"--- {name}")
        false_alarms(part)
        delays(part)


if __name__ == "__main__":
    main()
