"""Small PDF books, drawn row by row, for the tests of the table of contents."""

import random
from functools import cache

import pymupdf
from msgspec.structs import replace

from tocstream.pages.text_layer import read_text_layer
from tocstream.pipeline.analysis import analyse_book, load_models, study_page

WIDTH, HEIGHT, LEFT, RIGHT = 460, 680, 60, 400
PLAIN, BOLD, ITALIC = "tiro", "tibo", "tiit"
TITLES = ["The Harbour", "Winter Work", "Salt and Rope", "A Long Crossing", "New Charts", "Home"]
WORDS = [
    "the",
    "tide",
    "of",
    "a",
    "boat",
    "and",
    "men",
    "with",
    "nets",
    "were",
    "slowly",
    "hauled",
    "in",
    "over",
    "grey",
    "water",
    "at",
    "dawn",
]


@cache
def _advance(letter, font):
    return pymupdf.get_text_length(letter, font, 1)


def width(text, font, size):
    return size * sum(_advance(letter, font) for letter in text)


class Book:
    def __init__(self, size=10):
        self.pdf = pymupdf.open()
        self.size = size
        self.random = random.Random(1)

    def new_page(self, label=None, head=None):
        self.page = self.pdf.new_page(width=WIDTH, height=HEIGHT)
        self.y = 90
        if label is not None:
            self.put(str(label), WIDTH / 2, HEIGHT - 36)
        if head:
            self.put(head, 190, 44, size=9, font=ITALIC)
        return self

    def put(self, text, x, y, size=None, font=PLAIN):
        size = size or self.size
        self.page.insert_text((x, y), text, fontsize=size, fontname=font)
        return x + width(text, font, size)

    def row(self, text, x=LEFT, size=None, font=PLAIN, before=0):
        self.y += before + 1.25 * (size or self.size)
        return self.put(text, x, self.y, size, font)

    def heading(self, text, size=16, font=BOLD):
        self.row(text, size=size, font=font, before=16)
        self.y += 6
        return self

    def prose(self, rows=8):
        lines = []
        for _ in range(rows - 1):
            line = self.random.choice(WORDS)
            while width(line, PLAIN, self.size) < RIGHT - LEFT - 2 * self.size:
                line += " " + self.random.choice(WORDS)
            lines.append(line)
        top, self.y = self.y + 1.25 * self.size, self.y + 1.25 * self.size * rows
        lines.append("and so the day went by.")
        self.page.insert_text(
            (LEFT, top), lines, fontsize=self.size, fontname=PLAIN, lineheight=1.25
        )
        return self

    def entry(self, title, label, x=LEFT, right=RIGHT, leaders=True, font=PLAIN):
        end = self.row(title, x, font=font, before=4)
        start = right - width(str(label), PLAIN, self.size)
        if leaders:
            self.put("." * int((start - end - 8) / (self.size / 4)), end + 3, self.y)
        self.put(str(label), start, self.y)

    def contents(self, titles=TITLES, **options):
        self.new_page().heading("Contents")
        for n, title in enumerate(titles):
            self.entry(title, 2 * n + 1, **options)
        return self

    def chapters(self, titles=TITLES, heads=False):
        """Two pages each, numbered from 1."""
        for n, title in enumerate(titles):
            self.new_page(2 * n + 1).heading(title).prose(12).prose(14)
            self.new_page(2 * n + 2, head=title if heads else None).prose(15).prose(12)
        return self

    def pages(self):
        pdf = pymupdf.open("pdf", self.pdf.tobytes())
        return [study_page(read_text_layer(page)) for page in pdf]

    def scans(self, doubted=()):
        """As if OCR had read the pages, with little confidence in the spans of `doubted`."""

        def read(line):
            spans = [replace(s, confidence=0.3) if s.text in doubted else s for s in line.spans]
            return replace(line, spans=spans)

        layouts = [page.layout for page in self.pages()]
        return [study_page(replace(x, origin="ocr", lines=[*map(read, x.lines)])) for x in layouts]

    def analyse(self, corrections=None):
        return analyse_book(self.pages(), load_models(None), corrections or {})


def placed(analysis):
    return [(entry.title, entry.page) for entry in analysis.entries]


def nested(analysis):
    return [(entry.level, entry.title) for entry in analysis.entries]


def expected(first_page=2, titles=TITLES):
    return [(title, first_page + 2 * n) for n, title in enumerate(titles)]
