"""How well faults at the cradle are found, on folders of intact scans.

Each numbered page in turn is removed, swapped with the next, shot twice or blurred. An alert
counts when it is raised by the third page after the fault, from the last 40 pages.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PIL import Image, ImageFilter

from tocstream.pages.files import PageFile
from tocstream.pages.images import open_master
from tocstream.pages.order import natural_key
from tocstream.pages.read import load_page
from tocstream.pipeline.cradle import Fault, find_faults
from tocstream.pipeline.scan_reading import read_scan
from tocstream.pipeline.store import Store
from tocstream.schemas.events import PageSent, Source
from tocstream.schemas.layout import pack_layout, unpack_layout
from tocstream.schemas.settings import Settings
from tocstream.toc.numbering import best_path
from tocstream.toc.page import StudiedPage, study_page

WINDOW_PAGES, DEADLINE_PAGES = 40, 3
BLUR_SHARE = 0.002
"""Of the image's height: 0.6 mm on A4."""


def shoot_again(image: Image.Image) -> Image.Image:
    return image.rotate(0.7, Image.Resampling.BILINEAR, translate=(17, -11), fillcolor=255)


def blur(image: Image.Image) -> Image.Image:
    return image.filter(ImageFilter.GaussianBlur(BLUR_SHARE * image.height / 2))


def study(
    scan: Path, cache: Path, change: Callable[[Image.Image], Image.Image] | None = None
) -> StudiedPage:
    kept = cache / f"{scan.stem}{'-' + change.__name__ if change else ''}.msgpack"
    if not kept.exists():
        with tempfile.TemporaryDirectory() as folder:
            if change:
                master = open_master(PageFile(scan))
                image = change(master.convert("L"))
                if master.mode == "1":
                    image = image.point(lambda shade: 255 * (shade > 160)).convert("1")
                scan = Path(folder, "page.tif")
                image.save(scan, dpi=master.info["dpi"])
            sent = PageSent(book_id="b", page_id="1", stamp=1, source=Source(key="", sha256=""))
            cleaned = load_page(PageFile(scan), "eng", Settings())
            layout, _ = read_scan(cleaned, sent, Store(folder), Settings())
        cache.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(pack_layout(layout))
    return study_page(unpack_layout(kept.read_bytes()))


def faults_at(pages: list[StudiedPage], arrived: int) -> list[Fault]:
    start = max(0, arrived - WINDOW_PAGES)
    return find_faults(pages[start:arrived], start + 1, closed=arrived == len(pages))


def is_raised(signal: str, pages: list[StudiedPage], number: int) -> bool:
    return any(
        fault.signal == signal and min(fault.pages) - 1 <= number <= max(fault.pages) + 1
        for arrived in range(number, number + DEADLINE_PAGES + 1)
        for fault in faults_at(pages, arrived)
    )


def measure(folder: Path, cache: Path, every: int) -> Counter[tuple[str, bool]]:
    scans = sorted(folder.iterdir(), key=lambda path: natural_key(path.name))
    pages = [study(scan, cache) for scan in scans]
    false = {fault for count in range(len(pages)) for fault in faults_at(pages, count + 1)}
    for fault in false:
        print(f"{folder}: false alert: {fault.signal} {fault.pages}")
    counts = Counter({("false alerts", True): len(false)})
    counts["false alerts", False] = len(pages) - len(false)
    path = best_path([page.folios for page in pages])
    numbered = [index for index, folio in enumerate(path) if folio] or [0]
    for index in range(numbered[0] + 1, numbered[-1]):
        before, page, after = pages[:index], pages[index], pages[index + 1 :]
        changed = partial(study, scans[index], cache)
        faulty = {
            "missing-page": before + after,
            "out-of-order": [*before, after[0], page, *after[1:]],
        }
        if (index + 1) % every == 0:
            faulty["repeated-page"] = [*before, page, changed(shoot_again), *after]
            faulty["blurred-page"] = [*before, changed(blur), *after]
        for signal, book in faulty.items():
            found = is_raised(signal, book, index + 1)
            counts[signal, found] += 1
            if not found:
                print(f"{folder}: not found: {signal} {index + 1}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cradle", description=__doc__)
    parser.add_argument("books", nargs="+", type=Path, help="folders of page images")
    parser.add_argument("--cache", type=Path, required=True, help="where layouts are kept")
    parser.add_argument("--every", type=int, default=3, help="rescan every Nth page")
    arguments = parser.parse_args()
    counts: Counter[tuple[str, bool]] = Counter()
    for folder in arguments.books:
        counts += measure(folder, arguments.cache / folder.name, arguments.every)
    for name in sorted({name for name, _ in counts}):
        print(f"{name}: {counts[name, True]} of {counts[name, True] + counts[name, False]}")


if __name__ == "__main__":
    main()
