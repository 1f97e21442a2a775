"""Accuracy by round of training, at several sampling rates, as a table and a plot.

    python -m benchmarks.ocr_rounds BOOK TOOLS PLOT.svg [--rounds 4] [--every N]

The book is read once with the shipped reader. Each rate then trains on those samples, with the stop
threshold ignored, and after each round the reader reads the stored lines of every Nth page.
"""

import argparse
import tempfile
from itertools import islice
from pathlib import Path

from matplotlib.figure import Figure
from msgspec import msgpack

from benchmarks.ocr_truth import Score, language_of, scans_with_truth
from tocstream.models.reader.samples import PageSamples
from tocstream.pipeline.adapt import ROUND_STEPS, accept
from tocstream.pipeline.adapt_rounds import run_round
from tocstream.pipeline.adapt_state import Inbox, Progress, load
from tocstream.pipeline.scan_reading import load_reader, read_scan
from tocstream.pipeline.store import Store
from tocstream.schemas.events import PageSent, Source
from tocstream.schemas.settings import Settings

RATES = (0.01, 0.05, 0.1, 0.3)
BOOK_ID = "book"


def read_book(book: Path, store: Store, count: int | None) -> list[tuple[PageSamples, str]]:
    pages = []
    for number, (scan, truth) in enumerate(islice(scans_with_truth(book), count)):
        source = Source(key="", sha256="")
        sent = PageSent(
            book_id=BOOK_ID, page_id=str(number), stamp=1, source=source, lang=language_of(book)
        )
        _, (event,) = read_scan(scan, sent, store, Settings())
        accept(event, store, Settings())
        pages.append((msgpack.decode(store.read(event.samples), type=PageSamples), truth))
    return pages


def plot(table: dict[float, list[float]], title: str, path: Path) -> None:
    axes = Figure(figsize=(6, 3.6), layout="constrained").subplots()
    for rate, accuracies in table.items():
        axes.plot(accuracies, marker="o", label=f"{rate}")
        axes.set_xticks(range(len(accuracies)))
    axes.set(xlabel="Round", ylabel="Characters right, %", title=title)
    axes.legend(title="Sampling rate")
    axes.figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("book", "tools", "plot"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--every", type=int, default=6)
    parser.add_argument("--pages", type=int, help="only the first so many")
    parser.add_argument("--steps", type=int, default=ROUND_STEPS, help="in a round")
    parser.add_argument("--title", default="")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store, lang = Store(folder, durable=False), language_of(options.book)
        examined = read_book(options.book, store, options.pages)[
            options.every // 2 :: options.every
        ]

        def accuracy(progress: Progress) -> float:
            reader, score = (
                load_reader(store, progress.weights, lang, Settings()),
                Score(options.tools),
            )
            for samples, truth in examined:
                score.add([line.read(reader)[1] for line in samples.lines], truth)
            return round(100 - score.error_percent, 2)

        inbox, start, table = load(store, BOOK_ID, Inbox), accuracy(Progress()), {}
        for rate in RATES:
            progress, table[rate] = Progress(), [start]
            for _ in range(options.rounds):
                progress = run_round(
                    BOOK_ID, inbox, progress, options.steps, store, Settings(sampling_rate=rate)
                )
                table[rate].append(accuracy(progress))
                print(rate, table[rate], flush=True)
    plot(table, options.title, options.plot)


if __name__ == "__main__":
    main()
