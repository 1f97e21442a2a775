"""Events, books and faulty stores for the tests of learning and drift."""

import random
import textwrap
from itertools import count

import pymupdf

from samples import words
from samples.book import HEIGHT, LEFT, LINE_CHARACTERS, WIDTH, write_pdf
from tocstream.models.page_kind import FEATURES
from tocstream.pipeline.store import Store
from tocstream.schemas.errors import UnavailableError
from tocstream.schemas.events import BookChecked, PageClassified, PageLabelled
from tocstream.schemas.layout import Quality

HEALTHY = {"sharpness": 0.6, "contrast": 0.7, "skew": 0.2, "engine_confidence": 0.9}
PLAIN = dict.fromkeys(FEATURES, 0.0) | {"title_position": 1.0, "page": 40.0}
UNKNOWN_LAYOUT = PLAIN | {"section_terms": 0.9, "starts_with_number": 0.9}
"""Contents at the back of the book, with no title and no page numbers."""


def scans(book_id, numbers, station="north", **quality):
    noise = random.Random(f"{book_id}{numbers}")
    return [
        PageClassified(
            book_id=book_id,
            page_id=f"{number}.tif",
            stamp=1,
            page=number,
            station=station,
            is_contents=False,
            probability=0,
            tree_version=0,
            features={},
            quality=Quality(
                **{k: v and v * noise.uniform(0.95, 1.05) for k, v in (HEALTHY | quality).items()}
            ),
        )
        for number in numbers
    ]


def checked(book_id, **findings):
    return BookChecked(book_id=book_id, station="north", tree_version=0, **findings)


def label(page_id, is_contents, features=PLAIN, *, book_id="book", revision=1, **more):
    return PageLabelled(
        book_id=book_id,
        page_id=str(page_id),
        revision=revision,
        is_contents=is_contents,
        features=features,
        **more,
    )


def write_odd_book(path, chapters):
    """Contents on the last page, untitled, with a summary under each chapter. Returns that page."""
    entries = write_pdf(path, chapters, contents=False)
    rows = []
    for entry in entries:
        if entry.level == 1:
            summary = textwrap.wrap(words.paragraph(random.Random(-entry.page)), LINE_CHARACTERS)
            rows += [f"{entry.title}     {entry.label}", *summary[:3], ""]
    with pymupdf.open(path) as document:
        page = document.new_page(width=WIDTH, height=HEIGHT)
        page.insert_text((LEFT, LEFT), rows, fontname="tiro", fontsize=9)
        document.saveIncr()
        return len(document)


class FailingStore(Store):
    """Refuses one write, which to the store is as if the writer had been killed before it."""

    def __init__(self, folder, fatal_write):
        super().__init__(str(folder), durable=False)
        self._writes, self._fatal_write = count(), fatal_write
        self.has_failed = False

    def write(self, key, data):
        if next(self._writes) == self._fatal_write:
            self.has_failed = True
            raise UnavailableError("the store is away")
        super().write(key, data)
