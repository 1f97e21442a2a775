"""`text.txt`: all that is printed on each page, with a form feed between pages."""

from pathlib import Path

from tocstream.exports.formats import ExportOptions
from tocstream.pipeline.finished import Book


def write(book: Book, path: Path, options: ExportOptions) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for page in range(1, book.record.page_count + 1):
            if page > 1:
                file.write("\f")
            if layout := book.layout(page):
                file.writelines(" ".join(line.text.split()) + "\n" for line in layout.lines)
