"""Clean-up and Tesseract against stock Tesseract's page modes 3 and 6, on real scanned books.

Pages are spread evenly over each book. Errors are counted as the corpus's own scorer does.
"""

import argparse
import json
import runpy
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from PIL import Image
from rapidfuzz.distance import Levenshtein

from tocstream.pages.clean import clean
from tocstream.pages.files import PageFile
from tocstream.pages.images import load_master
from tocstream.pages.languages import check_languages
from tocstream.pages.ocr import read_lines
from tocstream.pages.tesseract import PyTessBaseAPI, load_engine

STOCK_MODES = (3, 6)


def measure(book: Path, count: int, fold: Callable[[str], str]) -> str:
    lang = json.loads((book / "book.json").read_text())["tess_lang"]
    engine = load_engine(lang, None)
    stock = PyTessBaseAPI(path=str(check_languages(lang, None)), lang=lang)
    scans = sorted((book / "pages").iterdir())
    errors: Counter[object] = Counter()
    seconds: Counter[object] = Counter()
    characters = 0
    for place in range(count):
        path = scans[int((place + 0.5) * len(scans) / count)]
        truth = fold((book / "truth" / f"{path.stem}.txt").read_text())
        characters += len(truth)
        for mode in STOCK_MODES:
            seconds[mode] -= time.process_time()
            stock.SetPageSegMode(mode)
            stock.SetImage(Image.open(path))
            errors[mode] += Levenshtein.distance(truth, fold(stock.GetUTF8Text()))
            seconds[mode] += time.process_time()
        master = load_master(PageFile(path), color=False)
        started = time.process_time()
        scan = clean(master, engine)
        seconds["clean"] += time.process_time() - started
        text = "\n".join(line.text for line in read_lines(scan, engine))
        seconds["ours"] += time.process_time() - started
        errors["ours"] += Levenshtein.distance(truth, fold(text))
    rates = min(errors[mode] for mode in STOCK_MODES), errors["ours"]
    cells = [
        book.name,
        *(f"{100 * rate / characters:.2f}" for rate in rates),
        *(f"{1000 * seconds[step] / count:.0f}" for step in (3, "ours", "clean")),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cleanup", description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("tools", type=Path, help="the folder of score.py")
    parser.add_argument("--pages", type=int, default=4, help="of each book")
    arguments = parser.parse_args()
    fold = runpy.run_path(str(arguments.tools / "score.py"))["fold_text"]
    print("| Book | Stock, % | Ours, % | Stock, ms | Ours, ms | Of which clean-up |")
    for book in sorted((arguments.corpus / "books").iterdir()):
        print(measure(book, arguments.pages, fold), flush=True)


if __name__ == "__main__":
    main()
