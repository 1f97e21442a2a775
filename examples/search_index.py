"""Keep a full-text index of every finished book's sections, in SQLite.

python examples/search_index.py BROKER STORE INDEX.db [--follow]
sqlite3 INDEX.db "SELECT book, title, page FROM sections WHERE sections MATCH 'ink'"
"""

import argparse
import asyncio
import json
import sqlite3
import tempfile
from pathlib import Path

import tocstream

SCHEMA = """
CREATE VIRTUAL TABLE IF NOT EXISTS sections USING fts5(book UNINDEXED, title, text, page UNINDEXED);
CREATE TABLE IF NOT EXISTS books (book TEXT PRIMARY KEY, revision INTEGER);
"""


def index_book(index: sqlite3.Connection, book: tocstream.Book) -> None:
    """Replace the book's sections in one transaction."""
    book_id = book.record.book_id
    with tempfile.TemporaryDirectory() as folder:
        (path,) = tocstream.export(book, folder, "sections")
        sections = [json.loads(line) for line in path.read_bytes().splitlines()]
    rows = [(book_id, section["title"], section["text"], section["page"]) for section in sections]
    with index:
        index.execute("DELETE FROM sections WHERE book = ?", [book_id])
        index.executemany("INSERT INTO sections VALUES (?, ?, ?, ?)", rows)
        index.execute("REPLACE INTO books VALUES (?, ?)", [book_id, book.record.revision])


async def main(broker: str, store: str, path: Path, follow: bool) -> None:
    index = sqlite3.connect(path)
    index.executescript(SCHEMA)
    indexed = dict(index.execute("SELECT book, revision FROM books"))
    async for record in tocstream.records(broker, final_only=True, follow=follow):
        if record.revision > indexed.get(record.book_id, 0):
            index_book(index, tocstream.stored_book(store, record.book_id))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("broker")
    parser.add_argument("store")
    parser.add_argument("path", type=Path)
    parser.add_argument("--follow", action="store_true", help="go on as books close")
    asyncio.run(main(**vars(parser.parse_args())))
