"""`tocstream find`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from tocstream.cli.options import Json, Lang, ReadingOptions
from tocstream.cli.terminal import say, say_json
from tocstream.schemas.errors import TocstreamError


def find(
    book: Annotated[
        Path, Argument(readable=False, help="An input, or a result folder with toc.json.")
    ],
    text: Annotated[list[str], Argument(help="Words of a title, or an author.")],
    reading: ReadingOptions,
    json: Json = False,
    lang: Lang = "eng",
) -> None:
    """Look a topic up in a book's table of contents, and give its page."""
    from msgspec.structs import asdict

    from tocstream.exports.results import read_record
    from tocstream.exports.search import find_entries
    from tocstream.schemas.topics import encode

    record = read_record(book)
    if record is None:
        from tocstream.api import extract

        record = extract(book, lang=lang, settings=reading.settings())
    topic = " ".join(text)
    matches = find_entries(record, topic)
    if not matches:
        raise TocstreamError(f"{record.book_id}: no entry matches {topic!r}")
    for match in matches:
        entry, ancestors = match.entry, [ancestor.title for ancestor in match.ancestors]
        if json:
            say_json(encode(asdict(entry) | {"ancestors": ancestors}))
        else:
            page = str(entry.page or "?")
            printed = "" if entry.page_label in (None, page) else f" (p. {entry.page_label})"
            say(f"page {page}{printed}: {' > '.join([*ancestors, entry.title])}")
