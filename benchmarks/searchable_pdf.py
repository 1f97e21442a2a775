"""Scans to searchable PDF, beside OCRmyPDF: CPU time, size, and errors in pdftotext's text."""

import argparse
import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.exports import cpu_seconds

PEER_OPTIONS = ["--output-type", "pdf", "--optimize", "0", "--jobs", "1", "--quiet"]
"""Its quickest settings that keep the images as they are, as we do."""
FIRST_PAGE = 10


def copy_pages(book: Path, folder: Path, count: int) -> None:
    for kind in ("pages", "truth"):
        (folder / kind).mkdir(parents=True)
        for path in sorted((book / kind).iterdir())[FIRST_PAGE : FIRST_PAGE + count]:
            shutil.copyfile(path, folder / kind / path.name)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.searchable_pdf", description=__doc__
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("tools", type=Path, help="the folder of score.py")
    parser.add_argument("peer", type=Path, help="the bin folder of OCRmyPDF's environment")
    parser.add_argument("--books", nargs="+", default=["en-highwaymen", "ml-genesis"])
    parser.add_argument("--pages", type=int, default=8)
    arguments = parser.parse_args()
    score_text = runpy.run_path(str(arguments.tools / "score.py"))["score_text"]
    for name in arguments.books:
        book = arguments.corpus / "books" / name
        lang = json.loads((book / "book.json").read_bytes())["tess_lang"]
        with TemporaryDirectory() as scratch:
            truth, results = Path(scratch, "books"), Path(scratch, "results")
            copy_pages(book, truth / name, arguments.pages)
            scans, pdf = Path(scratch, f"{name}.pdf"), results / name / "book.pdf"
            images = sorted((truth / name / "pages").iterdir())
            subprocess.run([arguments.peer / "img2pdf", *images, "-o", scans], check=True)
            ours = [Path(sys.executable).with_name("tocstream"), "extract", scans, "-o", results]
            commands = {
                "tocstream": [*ours, "--format", "pdf", "--lang", lang, "--jobs", "1"],
                "OCRmyPDF": [arguments.peer / "ocrmypdf", *PEER_OPTIONS, "-l", lang, scans, pdf],
            }
            for tool, command in commands.items():
                start = cpu_seconds()
                subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
                seconds = cpu_seconds() - start
                subprocess.run(["pdftotext", pdf, pdf.with_name("text.txt")], check=True)
                print(
                    f"{name:16}{tool:10}{seconds:5.1f} CPU s {pdf.stat().st_size / 1000:6.0f} kB "
                    f"{score_text(truth, results)[name]:6.2f}% errors"
                )


if __name__ == "__main__":
    main()
