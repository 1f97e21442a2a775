"""Export a corpus in every format, have other tools check the results, and time each format."""

import argparse
import json
import os
import statistics
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import exports_checks as checks
from tocstream.api import open_book
from tocstream.exports.formats import FORMATS
from tocstream.exports.write import export_book
from tocstream.pipeline.finished import Book
from tocstream.schemas.settings import Settings

NAMES = [name for name in FORMATS if name != "reader"]
SCANNED_BOOKS = ["en-blunders", "ml-encyclopedia", "sa-brahmasutra"]


@dataclass(frozen=True)
class Result:
    pages: int
    extraction_seconds: float
    seconds: dict[str, float]
    faults: list[str]
    agreement: tuple[float, float] | None


def cpu_seconds() -> float:
    """Of this process and of its children that have ended."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def time_formats(book: Book, folder: Path) -> tuple[dict[str, Path], dict[str, float]]:
    paths, seconds = {}, {}
    for name in NAMES:
        start = cpu_seconds()
        (paths[name],) = export_book(book, folder, [name])
        seconds[name] = cpu_seconds() - start
    return paths, seconds


def measure(path: Path, lang: str, schemas: Path, *, again: bool) -> Result:
    """Scans are read without adaptation, the quickest way and so the hardest to keep up with."""
    start = cpu_seconds()
    book = open_book(path, lang=lang, settings=Settings(adapt=False))
    extraction = cpu_seconds() - start
    original = path if path.is_file() else None
    with TemporaryDirectory() as folder:
        paths, seconds = time_formats(book, Path(folder))
        faults = list(_check(book, paths, original, schemas))
        if again:
            second = open_book(paths["pdf"], lang=lang, settings=Settings(adapt=False))
            (copy,) = export_book(second, Path(folder, "again"), ["pdf"])
            if copy.read_bytes() != paths["pdf"].read_bytes():
                faults.append("its own PDF does not come back unchanged")
        agreement = None if original else checks.word_agreement(paths["pdf"], paths["text"])
    return Result(book.record.page_count, extraction, seconds, faults, agreement)


def _check(
    book: Book, paths: dict[str, Path], original: Path | None, schemas: Path
) -> Iterator[str]:
    record, alto = book.record, sorted(paths["alto"].iterdir())
    yield from checks.check_pdf(paths["pdf"], record, original)
    yield from checks.check_xml([paths["mets"]], checks.load_schema(schemas / "mets-1-12-1.xsd"))
    yield from checks.check_xml(alto, checks.load_schema(schemas / "alto-4-4.xsd"))
    yield from checks.check_manifest(paths["iiif"], record)
    if not len(alto) == paths["text"].read_bytes().count(b"\f") + 1 == record.page_count:
        yield "ALTO or the text lacks a page"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.exports", description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--documents", default="*", help="a pattern of names")
    parser.add_argument("--books", nargs="*", default=SCANNED_BOOKS)
    parser.add_argument("--again", action="store_true", help="extract each written PDF too")
    arguments = parser.parse_args()
    corpus = arguments.corpus
    documents = {
        path.stem: measure(path, "eng", corpus / "xsd", again=arguments.again)
        for path in sorted((corpus / "documents").glob(f"{arguments.documents}.pdf"))
    }
    books = {}
    for name in arguments.books:
        lang = json.loads((corpus / "books" / name / "book.json").read_bytes())["tess_lang"]
        books[name] = measure(
            corpus / "books" / name / "pages", lang, corpus / "xsd", again=arguments.again
        )

    for name in NAMES if documents else []:
        shares = [r.seconds[name] / r.extraction_seconds for r in documents.values()]
        seconds = sum(result.seconds[name] for result in documents.values())
        pages = sum(result.pages for result in documents.values())
        print(
            f"{name:9} {1000 * seconds / pages:5.2f} ms a page; of the extraction's CPU time: "
            f"median {statistics.median(shares):.0%}, at most {max(shares):.0%}"
        )
    for name, result in books.items():
        share = sum(result.seconds.values()) / result.extraction_seconds
        found, ordered = result.agreement or (0, 0)
        print(
            f"{name}: all formats add {share:.1%} to {result.extraction_seconds:.0f} s; "
            f"pdftotext gives {found:.2%} of the words, {ordered:.2%} in the same order"
        )
    faults = [f"{name}: {fault}" for name, r in (documents | books).items() for fault in r.faults]
    print(*faults, f"{len(faults)} faults in {len(documents) + len(books)} books", sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
