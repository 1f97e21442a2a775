"""`text.txt`: all that is printed on each page, with a form feed between pages."""

from pathlib import Path

from tocstream.exports.formats import ExportOptions
from tocstream.exports.reading_order import order_lines
from tocstream.exports.rows import join_rows, split_furniture
from tocstream.pipeline.finished import Book
from tocstream.schemas.layout import Box, Layout, Line


def write(book: Book, path: Path, options: ExportOptions) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for page in book.record.pages:
            if page.page > 1:
                file.write("\f")
            if layout := book.layout(page.page):
                file.writelines(
                    f"{row.text}\n" for row in join_rows(_lines(layout, page.furniture))
                )


def _lines(layout: Layout, furniture: list[Box]) -> list[Line]:
    """Running heads come first and feet last, so that neither falls between two columns."""
    if layout.origin == "ocr":
        return layout.lines
    body, rest = split_furniture(layout, furniture)
    heads = [line for line in rest if line.baseline < layout.height / 2]
    feet = [line for line in rest if line.baseline >= layout.height / 2]
    return order_lines(layout, heads) + body + order_lines(layout, feet)
