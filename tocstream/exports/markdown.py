"""`book.md`: the running text under its headings, in CommonMark."""

import re
from pathlib import Path

from tocstream.exports.body import read_sections
from tocstream.exports.characters import one_line
from tocstream.exports.formats import ExportOptions
from tocstream.pipeline.finished import Book

DEEPEST_HEADING = 6
ENTITY_START = re.compile(r"&(?=#?\w+;)")
INLINE_MARK = re.compile(r"[\\`*~]|\](?=[(:])|(?<![^\W_])_|_(?![^\W_])")
BLOCK_MARK = re.compile(r"^(\d*)((?<=\d)[.)](?=\s|$)|(?<!\d)[#>+-])")


def write(book: Book, path: Path, options: ExportOptions) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for section in read_sections(book):
            if level := min(section.entry.level, DEEPEST_HEADING):
                title = _escape(one_line(section.entry.title).strip())
                # Signs at its end would be taken for the heading's closing marks.
                title = title[:-1] + r"\#" if title.endswith("#") else title
                file.write(f"{'#' * level} {title}\n\n")
            for paragraph in section.paragraphs:
                file.write(BLOCK_MARK.sub(r"\1\\\2", _escape(paragraph), count=1) + "\n\n")


def _escape(text: str) -> str:
    """So that no link, image, emphasis or HTML comes out of a book's text."""
    text = ENTITY_START.sub("&amp;", text).replace("<", "&lt;")
    return INLINE_MARK.sub(r"\\\g<0>", text)
