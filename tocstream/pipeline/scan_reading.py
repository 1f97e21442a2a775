"""Read a scan with the book's newest reader, and keep its lines for the next one to learn from."""

from functools import lru_cache
from pathlib import Path

from msgspec import msgpack

from tocstream.models.reader.page import recognize
from tocstream.models.reader.reading import Reader
from tocstream.models.reader.samples import LineSample, PageSamples, tally_of
from tocstream.models.reader.weights import (
    SHIPPED_SCRIPTS,
    read_weights,
    shipped_weights,
    unpack_weights,
)
from tocstream.pages.ocr import read_lines
from tocstream.pages.scan import Scan
from tocstream.pages.tesseract import load_engine
from tocstream.pages.typeset import make_layout
from tocstream.pages.word_list import load_word_lists
from tocstream.pipeline.adapt_state import Progress, load, reader_key
from tocstream.pipeline.store import Store, digest
from tocstream.schemas.events import Message, PageSent, SamplesVerified
from tocstream.schemas.layout import Layout
from tocstream.schemas.settings import Settings

MAX_MISSING_LETTERS = 3
"""Tesseract's alphabets hold a few letters that their languages hardly use."""
CLEAN_PAGE_DOUBT = 0.02
"""A page with a smaller share of doubtful words has nothing to teach, and is not read again."""


def read_scan(
    scan: Scan, sent: PageSent, store: Store, settings: Settings
) -> tuple[Layout, list[Message]]:
    """The layout of a scan, and the event that announces its samples."""
    engine = load_engine(sent.lang, settings.tessdata)
    if not settings.adapt or any(
        words.right_to_left for words in load_word_lists(sent.lang, settings.tessdata)
    ):
        return make_layout(scan, read_lines(scan, engine)), []
    progress = load(store, sent.book_id, Progress)
    reader = load_reader(store, progress.weights, sent.lang, settings)
    page = recognize(scan, reader, engine, fluent=is_fluent(reader, sent.lang, settings.tessdata))
    layout = make_layout(scan, page.lines, reader_words=page.reader_words)
    if sent.reread:
        return layout, []
    tally = tally_of([word for row in page.rows for word in row.readings])
    teaches = page.doubts > CLEAN_PAGE_DOUBT * tally.words
    lines = [LineSample.of(row.strip, row.hints, row.hinted) for row in page.rows if teaches]
    samples = PageSamples(
        version=progress.version,
        tally=tally,
        reader_words=page.reader_words,
        doubts=page.doubts,
        lines=lines,
    )
    key = reader_key(sent.book_id, "samples", digest(sent.page_id, sent.stamp, progress.version))
    store.write(key, msgpack.encode(samples))
    event = SamplesVerified(
        book_id=sent.book_id, sent=sent, samples=key, words=tally.words, verified=tally.verified
    )
    return layout, [event]


@lru_cache(maxsize=4)
def load_reader(store: Store, key: str | None, lang: str, settings: Settings) -> Reader:
    """The reader with the weights under a key or, without one, those that a book starts with."""
    if key is None:
        return starting_reader(lang, settings)
    return Reader.of(unpack_weights(store.read(key)), load_word_lists(lang, settings.tessdata))


def starting_reader(lang: str, settings: Settings) -> Reader:
    """Another volume's, or the shipped one for the first language. Other scripts build on Latin."""
    lists = load_word_lists(lang, settings.tessdata)
    if settings.reader:
        return Reader.of(read_weights(settings.reader), lists)
    return Reader.of(
        shipped_weights(lists[0].script if lists[0].script in SHIPPED_SCRIPTS else "latin"), lists
    )


def is_fluent(reader: Reader, lang: str, tessdata: Path | None) -> bool:
    """Whether the reader was pre-trained on these languages' script, and has their letters."""
    known = set("".join(reader.weights.alphabet))
    return all(
        words.script == reader.weights.script
        and sum(letter.isalpha() for letter in words.characters - known) <= MAX_MISSING_LETTERS
        for words in load_word_lists(lang, tessdata)
    )
