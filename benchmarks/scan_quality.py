"""Image quality of healthy and spoiled scans, measured once by the real clean-up and cached."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import msgspec
import numpy as np
import pymupdf
from PIL import Image

from samples.scans import scan_page
from tocstream.pages.files import PageFile
from tocstream.pages.images import open_master
from tocstream.pages.read import load_page
from tocstream.pages.scan import Pixels, Scan
from tocstream.schemas.layout import Quality
from tocstream.schemas.settings import Settings

BOOK_PAGES = 100
PRINTED_PAGES = (20, 60)
"""The fewest that a document must have, and the most that are scanned."""
BOOKS, TUNING_BOOKS = 55, 35
"""The monitor's settings were chosen on this many first books; the others are held out."""
HEALTHY_PAGES = 30
SPOILED_PAGES = 20
SPOILED_EVERY = 2  # books
REFERENCE_HEIGHT_PIXELS = 2200


class Scans(msgspec.Struct):
    """A book's healthy pages, and the pages after `HEALTHY_PAGES` again with each fault."""

    name: str
    healthy: list[Quality]
    spoiled: dict[str, list[Quality]]


def blur(gray: Pixels, sigma: float) -> Pixels:
    return cv2.GaussianBlur(gray, (0, 0), sigma * len(gray) / REFERENCE_HEIGHT_PIXELS)


def fade(gray: Pixels, share: float) -> Pixels:
    return cv2.convertScaleAbs(gray, alpha=share, beta=200 * (1 - share))


def skew(gray: Pixels, degrees: float) -> Pixels:
    height, width = gray.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    return cv2.warpAffine(gray, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)


FAULTS: dict[str, Callable[[Pixels], Pixels]] = {
    "blur 1.2 px": partial(blur, sigma=1.2),
    "blur 2.5 px": partial(blur, sigma=2.5),
    "contrast 60%": partial(fade, share=0.6),
    "contrast 30%": partial(fade, share=0.3),
    "skew 1.5°": partial(skew, degrees=1.5),
    "skew 3°": partial(skew, degrees=-3),
}
Page = Callable[[], Image.Image]


def load_scans(corpus: Path, cache: Path) -> Iterator[Scans]:
    cache.mkdir(parents=True, exist_ok=True)
    for index, (name, lang, pages) in enumerate(islice(_books(corpus), BOOKS)):
        path = cache / f"{name}.json"
        if not path.exists():
            later = pages[HEALTHY_PAGES : HEALTHY_PAGES + SPOILED_PAGES]
            faults = FAULTS if len(later) == SPOILED_PAGES and index % SPOILED_EVERY else {}
            scans = Scans(name, [], {fault: [] for fault in faults})
            for page in pages:
                scans.healthy.append(_measure(image := page(), lang))
                for fault, spoil in faults.items() if page in later else []:
                    spoiled = Image.fromarray(spoil(np.asarray(image.convert("L"))))
                    scans.spoiled[fault].append(_measure(spoiled, lang))
            path.write_bytes(msgspec.json.encode(scans))
        yield msgspec.json.decode(path.read_bytes(), type=Scans)


def _books(corpus: Path) -> Iterator[tuple[str, str, list[Page]]]:
    """The real scans, then grey scans made of the documents, one long one of each family first."""
    for folder in sorted((corpus / "books").iterdir()):
        lang = json.loads((folder / "book.json").read_bytes())["tess_lang"]
        files = sorted((folder / "pages").iterdir())[:BOOK_PAGES]
        yield folder.name, lang, [partial(open_master, PageFile(file)) for file in files]
    truths = [json.loads(path.read_bytes()) for path in sorted(corpus.glob("documents/*.json"))]
    fewest, most = PRINTED_PAGES
    long = {t["family"]: t["id"] for t in truths if t["page_count"] >= most}
    others = [t["id"] for t in truths if t["page_count"] >= fewest and t["id"] not in long.values()]
    for name in [*long.values(), *others]:
        with pymupdf.open(corpus / "documents" / f"{name}.pdf") as document:
            yield name, "eng", [partial(scan_page, page) for page in document[:most]]


def _measure(image: Image.Image, lang: str) -> Quality:
    with TemporaryDirectory() as folder:
        image.save(path := Path(folder, "page.tif"), compression="raw")
        scan = load_page(PageFile(path), lang, Settings())
    assert isinstance(scan, Scan)
    return scan.quality
