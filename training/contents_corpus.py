"""The reference corpus as studied pages, for training and for the benchmarks.

OCR is slow, so layouts of scans are kept in a cache folder and made only when missing.
"""

import argparse
import importlib.util
import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any
from zlib import crc32

from tocstream import open_book
from tocstream.models.page_kind import Sample
from tocstream.models.page_kind.features import page_features
from tocstream.pipeline.evaluation import study_pdf
from tocstream.schemas.layout import Layout, pack_layout, unpack_layout
from tocstream.toc.page import StudiedPage, study_page
from tocstream.toc.scores import Item

TWINS = (
    "cnig-standard-friches",
    "cqc-inspection",
    "cure53-ente",
    "expeyes-programmer-fr",
    "go-overview",
    "groff-automake",
    "huawei-watch-d",
    "paper-bmc-barriers",
    "paper-jcap",
    "thesis-boston-typst",
)
"""Ten short documents of different families, which are also read as scans."""
MORE_TWINS = (
    "cnig-minutes-2015",
    "dp3t-interop",
    "eu-ambassador-statement",
    "eu-dcat-ap",
    "fedramp-poam-guide",
    "invensense-mpu6500",
    "itu-t6",
    "owasp-top10-2007",
    "paper-aaai-chinese-ner",
    "paper-acm-personality",
    "paper-mdpi-sensors",
    "paper-wiley-genetics",
    "sil-charis-features",
    "trailofbits-citation",
    "uk-statutory-instrument",
)
TESSERACT_LANGUAGES = {"en": "eng", "fr": "fra", "de": "deu", "es": "spa"}


@dataclass(frozen=True)
class Document:
    name: str
    truth: dict[str, Any]
    pages: list[StudiedPage]
    scanned: bool

    @property
    def family(self) -> str:
        return self.truth["family"]

    @property
    def reference(self) -> list[Item]:
        return [Item(e["title"], e["level"], e["page"]) for e in self.truth["entries"]]

    @property
    def samples(self) -> list[Sample]:
        before = [None, *(page.features for page in self.pages)]
        return [
            Sample(page_features(page.features, n, before[n - 1]), n in self.truth["toc_pages"])
            for n, page in enumerate(self.pages, 1)
            if n not in self.truth["ambiguous_pages"]
        ]


@dataclass(frozen=True)
class LoosePage:
    """A real scan of a contents page, or of a page that looks like one."""

    labels: dict[str, Any]
    page: StudiedPage

    @property
    def family(self) -> str:
        return self.labels["book"]

    @property
    def samples(self) -> list[Sample]:
        """It counts as a book's first page, so that only what is printed on it can decide."""
        return [Sample(page_features(self.page.features, 1, None), self.labels["is_contents"])]


@dataclass(frozen=True)
class Corpus:
    folder: Path
    tools: Path
    cache: Path

    def tool(self, name: str) -> ModuleType:
        spec = importlib.util.spec_from_file_location(name, self.tools / f"{name}.py")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def documents(self) -> list[Document]:
        """Every PDF, and the scan twins."""
        documents = []
        for path in sorted((self.folder / "documents").glob("*.pdf")):
            truth = json.loads(path.with_suffix(".json").read_text("utf-8"))
            documents.append(Document(path.stem, truth, study_pdf(path), scanned=False))
            if path.stem in TWINS + MORE_TWINS:
                pages = self._twin(path, TESSERACT_LANGUAGES[truth["language"]])
                documents.append(Document(path.stem, truth, pages, scanned=True))
        return documents

    def loose_pages(self) -> list[LoosePage]:
        folder = self.folder / "contents-pages"
        pages = []
        for labels in json.loads((folder / "labels.json").read_text("utf-8"))["pages"]:
            image = folder / labels["file"]
            kept = self.cache / folder.name / f"{image.stem}.msgpack"
            if not kept.exists():
                _keep(kept, _read(image, labels["language"])[0])
            if labels["kind"] != "ambiguous":
                pages.append(LoosePage(labels, study_page(unpack_layout(kept.read_bytes()))))
        return pages

    def book(self, name: str) -> list[StudiedPage]:
        scans = self.folder / "books" / name / "pages"
        return self._cached(Path("books", name), lambda: _read(scans, "eng"))

    def _twin(self, pdf: Path, lang: str) -> list[StudiedPage]:
        def scan() -> list[Layout]:
            with tempfile.TemporaryDirectory() as folder:
                self.tool("scan_twin").write_twin(pdf, Path(folder))
                return _read(Path(folder), lang)

        return self._cached(Path("twins", pdf.stem), scan)

    def _cached(self, name: Path, read: Callable[[], list[Layout]]) -> list[StudiedPage]:
        folder = self.cache / name
        if not folder.exists():
            for number, layout in enumerate(read(), 1):
                _keep(folder / f"{number:04}.msgpack", layout)
        return [study_page(unpack_layout(f.read_bytes())) for f in sorted(folder.glob("*.msgpack"))]


def _read(path: Path, lang: str) -> list[Layout]:
    """As `extract` does. A page that fails has no layout, and fails the run."""
    book = open_book(path, lang=lang)
    return [book.layout(number) for number in range(1, book.record.page_count + 1)]


def _keep(path: Path, layout: Layout) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(pack_layout(layout))


def folds_of(families: list[str], count: int) -> list[int]:
    """Deal whole families into folds, in an order that has nothing to do with their content."""
    dealt = sorted(set(families), key=lambda family: crc32(family.encode()))
    return [dealt.index(family) % count for family in families]


def corpus_from_arguments(purpose: str) -> Corpus:
    parser = argparse.ArgumentParser(description=purpose)
    parser.add_argument("corpus", type=Path, help="the reference corpus")
    parser.add_argument("tools", type=Path, help="the folder of its score.py and scan_twin.py")
    parser.add_argument("cache", type=Path, help="where OCR results are kept between runs")
    arguments = parser.parse_args()
    return Corpus(arguments.corpus, arguments.tools, arguments.cache)
