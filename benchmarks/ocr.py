"""Errors, CPU time and memory of stock Tesseract and of `tocstream extract` on scanned books.

    python -m benchmarks.ocr CORPUS TOOLS OUT [BOOK...] [--runs stock no-adapt adapt] [--lang LANG]

Each run is a process of its own, and its CPU time includes start-up, training and the table of
contents. Results are kept in OUT, and a run that is there already is not repeated.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

from benchmarks.speed import measure
from tocstream.pages.languages import check_languages

RUNS = ("stock", "no-adapt", "adapt")
HARD_PERCENT = 6


def run_book(book: Path, run: str, options: argparse.Namespace) -> dict[str, float]:
    out = options.out / run
    note = out / f"{book.name}.json"
    if not note.exists():
        lang = options.lang or json.loads((book / "book.json").read_text("utf-8"))["tess_lang"]
        if run == "stock":
            script = options.tools / "stock_tesseract.py"
            command = [script, check_languages(lang, None), out, 3, book]
        else:
            command = ["-m", "tocstream", "extract", book / "pages", "--book-id", book.name]
            command += ["-o", out, "--format", "json,text,reader", "--lang", lang, "--jobs", 1]
            command += ["--no-adapt"] * (run == "no-adapt")
        cost = measure(sys.executable, *command)
        note.write_text(json.dumps({"cpu": round(cost.cpu_seconds), "MB": round(cost.megabytes)}))
    return json.loads(note.read_text())


def errors(run: str, options: argparse.Namespace) -> dict[str, float]:
    command = [
        sys.executable,
        options.tools / "score.py",
        "text",
        options.corpus / "books",
        options.out / run,
    ]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpus", "tools", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("books", nargs="*")
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=RUNS)
    parser.add_argument("--lang", help="instead of each book's own, for the runs of tocstream")
    options = parser.parse_args()
    names = options.books or sorted(path.name for path in (options.corpus / "books").iterdir())
    rates: dict[str, dict[str, float]] = {}
    for name in names:
        for run in options.runs:
            cost = run_book(options.corpus / "books" / name, run, options)
            rates[run] = errors(run, options)
            print(
                f"{name:20} {run:9} {rates[run][name]:6.2f}%",
                cost,
                flush=True,
            )
    if "stock" in rates:
        hard = [name for name in names if rates["stock"][name] > HARD_PERCENT]
        for kind, group in (
            ("hard", hard),
            ("other", [name for name in names if name not in hard]),
        ):
            for run in options.runs[1:] if group else []:
                ratio = geometric_mean(rates[run][name] / rates["stock"][name] for name in group)
                print(f"{kind} books, {run} over stock: {ratio:.2f}")


if __name__ == "__main__":
    main()
