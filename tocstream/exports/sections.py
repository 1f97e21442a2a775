"""`sections.jsonl`: a line of JSON for each section, with its text and its place in the book."""

from pathlib import Path

import orjson

from tocstream.exports.body import read_sections
from tocstream.exports.formats import ExportOptions
from tocstream.pipeline.finished import Book
from tocstream.schemas.record import SCHEMA_VERSION


def write(book: Book, path: Path, options: ExportOptions) -> None:
    with path.open("wb") as file:
        for section in read_sections(book):
            entry = section.entry
            fields = {
                "schema_version": SCHEMA_VERSION,
                "book_id": book.record.book_id,
                "id": entry.id,
                "parent": entry.parent,
                "level": entry.level,
                "title": entry.title,
                "ancestors": [ancestor.title for ancestor in section.ancestors],
                "author": entry.author,
                "page": entry.page,
                "end_page": entry.end_page,
                "page_label": entry.page_label,
                "text": "\n\n".join(section.paragraphs),
            }
            file.write(orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE))
