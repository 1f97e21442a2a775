"""Applying a table of contents that a person has corrected."""

import dataclasses
import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace
from rapidfuzz import fuzz

from tocstream.exports.characters import one_line
from tocstream.exports.outline import EditedEntry, parse_outline
from tocstream.pages.limits import check_limit
from tocstream.pipeline.corrections import EDITED, MAX_LEVEL, number_in
from tocstream.pipeline.finished import Book
from tocstream.pipeline.links import link_entries
from tocstream.pipeline.locate import locate_entry
from tocstream.pipeline.store import digest
from tocstream.schemas.errors import InputError
from tocstream.schemas.record import Entry, Record

MAX_BYTES = 64 * 2**20
MAX_ENTRIES = 100_000
SAME_ENTRY_RATIO = 70
SAME_ID_RATIO = 101


def apply_toc(book: Book, file: Path) -> Book:
    """The book with the entries of an edited `toc.json` or `outline.txt` in place of its own.

    An entry that was left alone stays as it was. One that is new or has moved is looked for on
    its page, so that its bookmark still lands on the heading.
    """
    try:
        edits = list(islice(_read_edits(file, book.record), MAX_ENTRIES + 1))
        check_limit(len(edits), MAX_ENTRIES, "entries")
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    if not edits:
        raise InputError(f"{file}: it holds no entry")
    record = book.record
    reasons = record.review_reasons if record.failed_pages else []
    record = replace(
        record,
        entries=list(_merge(book, edits)),
        revision=record.revision + 1,
        needs_review=bool(reasons),
        review_reasons=reasons,
    )
    return dataclasses.replace(book, record=link_entries(record))


def _read_text(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
        check_limit(len(data), MAX_BYTES, "bytes")
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise InputError(str(error.strerror).lower()) from error
    except UnicodeDecodeError as error:
        raise InputError("it is not UTF-8 text: save it in that encoding") from error


def _read_edits(file: Path, record: Record) -> Iterator[EditedEntry]:
    text = _read_text(file)
    if file.suffix.lower() == ".json" or text.lstrip().removeprefix("[").lstrip().startswith("{"):
        unit, edits = "entry", _parse_json(text)
    else:
        labels = {page.label: page.page for page in reversed(record.pages) if page.label}
        unit, edits = "line", parse_outline(text, labels)
    for number, edit in edits:
        if edit.page is not None and not 1 <= edit.page <= record.page_count:
            limit = f"the book has pages 1 to {record.page_count}"
            raise InputError(f"{unit} {number}: there is no page {edit.page}, {limit}")
        if not 1 <= edit.level <= MAX_LEVEL:
            raise InputError(f"{unit} {number}: the level must be from 1 to {MAX_LEVEL}")
        yield edit


def _parse_json(text: str) -> Iterator[tuple[int, EditedEntry]]:
    try:
        value = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON: {error}") from error
    items = value.get("entries") if isinstance(value, dict) else value
    if not isinstance(items, list):
        raise InputError('it has no list of "entries"')
    for number, item in enumerate(items, 1):
        try:
            edit = msgspec.convert(item, EditedEntry, strict=False)
            msgspec.json.encode(edit)  # fails on half of a surrogate pair
        except ValueError as error:
            raise InputError(f"entry {number}: {error}") from error
        yield number, edit


def _merge(book: Book, edits: list[EditedEntry]) -> Iterator[Entry]:
    known = _pair(edits, book.record.entries)
    taken = {entry.id for entry in known.values()}
    for index, edit in enumerate(edits):
        old = known.get(index)
        if old is None:
            name = edit.id or digest(edit.title, edit.page)[:8]
            while name in taken:
                name = digest(name, index)[:8]
            taken.add(name)
            old = Entry(id=name, level=0, title="", page=None)
        yield _edit(book, old, edit)


def _pair(edits: list[EditedEntry], entries: list[Entry]) -> dict[int, Entry]:
    """The entry behind each edit's index: that of its page with its id, or the likest title."""
    on_page = defaultdict(list)
    for entry in entries:
        on_page[entry.page].append(entry)
    pairs = [
        (SAME_ID_RATIO if edit.id == entry.id else fuzz.ratio(edit.title, entry.title), n, entry)
        for n, edit in enumerate(edits)
        for entry in on_page[edit.page]
    ]
    known: dict[int, Entry] = {}
    used = set()
    for ratio, index, entry in sorted(pairs, key=lambda pair: -pair[0]):
        if ratio >= SAME_ENTRY_RATIO and index not in known and entry.id not in used:
            known[index] = entry
            used.add(entry.id)
    return known


def _edit(book: Book, old: Entry, edit: EditedEntry) -> Entry:
    is_renamed = one_line(edit.title).strip() != one_line(old.title).strip()
    author = edit.author if edit.id else edit.author or old.author
    if not is_renamed and (edit.level, edit.page, author) == (old.level, old.page, old.author):
        return old
    entry = replace(
        old,
        title=edit.title.strip(),
        number=number_in(edit.title) if is_renamed else old.number,
        author=author,
        level=edit.level,
        page=edit.page,
        page_label=book.record.pages[edit.page - 1].label if edit.page else old.page_label,
        confidence=1.0,
        evidence=[EDITED],
    )
    if entry.box is None and entry.page and (layout := book.layout(entry.page)):
        return locate_entry(entry, layout, book.record.pages[entry.page - 1].furniture)
    return entry
