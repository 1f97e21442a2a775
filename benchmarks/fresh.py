"""Accuracy and time on PDFs that no model was trained on, and on scan twins of them.

python -m benchmarks.fresh PDFS TOOLS

The PDFs' bookmarks are the reference. tocstream gets copies without bookmarks, links or labels.
Those of at most 60 pages are also read as scans, beside stock Tesseract on every eighth page.
"""

import argparse
import json
import runpy
import tempfile
from pathlib import Path
from statistics import fmean

import pymupdf

from benchmarks.speed import TOCSTREAM, measure

MAX_TWIN_PAGES = 60
STOCK_EVERY = 8


def strip(pdf: Path, target: Path) -> list[dict]:
    """Write the pages alone, and return the bookmarks."""
    with pymupdf.open(pdf) as book, pymupdf.open() as bare:
        bare.insert_pdf(book, links=False)
        bare.save(target)
        return [dict(zip(("level", "title", "page"), row, strict=True)) for row in book.get_toc()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdfs", type=Path)
    parser.add_argument("tools", type=Path)
    arguments = parser.parse_args()
    score = runpy.run_path(arguments.tools / "score.py")["score_entries"]
    write_twin = runpy.run_path(arguments.tools / "scan_twin.py")["write_twin"]
    with tempfile.TemporaryDirectory() as scratch:
        pdfs, twins, results = (Path(scratch, name) for name in ("pdfs", "twins", "results"))
        pdfs.mkdir()
        truths = {pdf.stem: strip(pdf, pdfs / pdf.name) for pdf in arguments.pdfs.glob("*.pdf")}
        lengths = {name: len(pymupdf.open(pdfs / f"{name}.pdf")) for name in truths}
        short = [name for name in truths if lengths[name] <= MAX_TWIN_PAGES]
        for name in short:
            write_twin(pdfs / f"{name}.pdf", twins / name)

        def report(kind: str, names: list[str]) -> None:
            records = [json.loads((results / name / "toc.json").read_bytes()) for name in names]
            rows = [score(truths[n], r["entries"])[2:] for n, r in zip(names, records, strict=True)]
            means = (f"{fmean(column):.3f}" for column in zip(*rows, strict=True))
            print(f"{len(names)} {kind}: entry_f1, tree_f1, strict_f1", *means, flush=True)

        for folder, names in (pdfs, list(truths)), (twins, short):
            cost = measure(TOCSTREAM, "extract", folder, "-o", results)
            pages = sum(lengths[name] for name in names)
            print(f"{pages} pages of {folder.name}: {cost.cpu_seconds / pages:.3f} CPU s a page")
            report(folder.name, names)
            if folder is pdfs:
                report("short pdfs", short)
        sample = sorted(twins.glob("*/*.tif"))[::STOCK_EVERY]
        (listing := Path(scratch, "sample.txt")).write_text("\n".join(map(str, sample)))
        stock = measure("env", "OMP_THREAD_LIMIT=1", "tesseract", listing, "-", "quiet")
        print(f"stock Tesseract: {stock.cpu_seconds / len(sample):.3f} CPU s a page")


if __name__ == "__main__":
    main()
