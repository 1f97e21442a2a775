"""The errors of the reader as shipped and as adapted, and the precision of its verified words.

    python -m benchmarks.ocr_verifier CORPUS TOOLS OUT [BOOK...] [--every N]

OUT is that of `benchmarks.ocr`, which holds the readers that it trained.
"""

import argparse
from pathlib import Path

from benchmarks.ocr_truth import Score, language_of, scans_with_truth
from tocstream.models.reader.page import recognize
from tocstream.pages.tesseract import load_engine
from tocstream.pipeline.scan_reading import starting_reader
from tocstream.schemas.settings import Settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpus", "tools", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("books", nargs="*")
    parser.add_argument("--every", type=int, default=1, help="read only every Nth page")
    options = parser.parse_args()
    for name in options.books or sorted(path.name for path in (options.corpus / "books").iterdir()):
        book, trained = options.corpus / "books" / name, options.out / "adapt" / name / "reader.npz"
        lang = language_of(book)
        starts = {"shipped": None} | ({"adapted": trained} if trained.exists() else {})
        readers = {
            kind: starting_reader(lang, Settings(reader=path)) for kind, path in starts.items()
        }
        scores = {kind: Score(options.tools) for kind in readers}
        for scan, truth in scans_with_truth(book, options.every):
            for kind, reader in readers.items():
                page = recognize(scan, reader, load_engine(lang, None), fluent=True)
                scores[kind].add([row.readings for row in page.rows], truth)
        for kind, score in scores.items():
            print(
                f"{name:20} {kind:8} errors {score.error_percent:5.2f}%, "
                f"verified {score.verified} "
                f"of {score.words} words, {score.verified_right / score.verified:.2%} right",
                flush=True,
            )


if __name__ == "__main__":
    main()
