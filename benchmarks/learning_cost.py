"""What the learn and monitor stages cost for each page, early and late in a long run."""

import random
import time
from tempfile import TemporaryDirectory

import psutil

from benchmarks.drift import pages
from tocstream.models.page_kind import shipped_samples
from tocstream.pipeline.learn import Learner
from tocstream.pipeline.monitor import Monitor
from tocstream.pipeline.store import Store
from tocstream.schemas.events import PageLabelled
from tocstream.schemas.layout import Quality

BOOKS, BOOK_PAGES, BATCH_PAGES = 200, 200, 25
REPORT_EVERY = 50  # books


def labels(book_id: str, samples: list[tuple[dict[str, float], bool]]) -> list[PageLabelled]:
    return [
        PageLabelled(book_id=book_id, page_id=str(n), revision=1, is_contents=kind, features=row)
        for n, (row, kind) in enumerate(samples)
    ]


def main() -> None:
    samples, rng = shipped_samples(), random.Random(0)
    with TemporaryDirectory() as folder:
        learner, monitor = Learner(Store(folder)), Monitor(Store(folder))
        seconds = {learner: 0.0, monitor: 0.0}
        for book in range(1, BOOKS + 1):
            events = {
                learner: labels(str(book), rng.sample(samples, BOOK_PAGES)),
                monitor: pages(str(book), [Quality(0.6, 0.7, 0.1, 0.9)] * BOOK_PAGES),
            }
            for stage, own in events.items():
                started = time.process_time()
                for start in range(0, BOOK_PAGES, BATCH_PAGES):
                    stage.handle(own[start : start + BATCH_PAGES])
                seconds[stage] += time.process_time() - started
            if book % REPORT_EVERY == 0:
                count, memory = REPORT_EVERY * BOOK_PAGES, psutil.Process().memory_info().rss
                costs = [f"{s.name} {1000 * t / count:.2f} CPU ms" for s, t in seconds.items()]
                print(f"{book * BOOK_PAGES} pages:", *costs, f"{memory / 2**20:.0f} MB", sep="  ")
                seconds = dict.fromkeys(seconds, 0.0)


if __name__ == "__main__":
    main()
