"""Write the sample book as DIR/sample.pdf, and its scans into DIR/sample-scans/."""

import argparse
from pathlib import Path

from samples.book import write_pdf
from samples.scans import write_scans


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m samples.make", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--chapters", type=int, default=4)
    arguments = parser.parse_args()
    pdf = arguments.folder / "sample.pdf"
    write_pdf(pdf, arguments.chapters)
    write_scans(pdf, arguments.folder / "sample-scans")


if __name__ == "__main__":
    main()
