"""Set the sample book as a PDF: title, contents, then numbered chapters and sections."""

import random
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pymupdf

from samples import words

# All in points.
WIDTH, HEIGHT = 396, 612
LEFT, RIGHT, TOP, BOTTOM = 54, 342, 84, 540
HEAD, FOOT = 48, 572
BODY, LEADING, INDENT = 11, 15, 16
LINE_CHARACTERS = 60
CONTENTS_ROWS = 18
ROMAN, BOLD, ITALIC = "tiro", "tibo", "tiit"
NUMERALS = ("ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")


@dataclass(frozen=True)
class SampleEntry:
    """What a right table of contents says. `page` is physical, and `label` is printed."""

    level: int
    title: str
    page: int
    label: str


def write_pdf(path: Path, chapters: int = 4, *, contents: bool = True) -> list[SampleEntry]:
    """Write the book, the same every time, and return its true entries.

    Four chapters make 12 pages, with the contents on page 2. Two more chapters add five pages.
    """
    rows = sum(len(words.titles(number)) for number in range(1, chapters + 1))
    front = 1 + (-(-rows // CONTENTS_ROWS) if contents else 0)
    with pymupdf.open() as document:
        for _ in range(front):
            document.new_page(width=WIDTH, height=HEIGHT)
        _write(document[0], words.TITLE, 220, BOLD, 22, align=0.5)
        _write(document[0], words.SUBTITLE, 256, ITALIC, 13, align=0.5)
        body = _Body(document, front)
        for number in range(1, chapters + 1):
            body.add_chapter(number)
        for index in range(1, front):
            _write_contents(document[index], body.entries[(index - 1) * CONTENTS_ROWS :])
        path.parent.mkdir(parents=True, exist_ok=True)
        document.save(path, garbage=3, deflate=True, clean=True, no_new_id=True)
    return body.entries


class _Body:
    """Flows chapters onto pages that have running heads and numbers."""

    def __init__(self, document: pymupdf.Document, front: int) -> None:
        self.document, self.front = document, front
        self.entries: list[SampleEntry] = []
        self.y = TOP

    def add_chapter(self, number: int) -> None:
        rng = random.Random(number)
        title, *sections = words.titles(number)
        self._turn_page(head=None)
        self._add_heading(1, f"{number} {title}", size=18, space=48)
        self._add_text(rng, title, lines=8)
        for place, section in enumerate(sections, 1):
            if self.y > BOTTOM - 5 * LEADING:
                self._turn_page(title)
            self._add_heading(2, f"{number}.{place} {section}", size=13, space=LEADING)
            self._add_text(rng, title, lines=26 if number % 2 else 16)

    def _add_heading(self, level: int, title: str, size: int, space: int) -> None:
        self.y += space
        _write(self.document[-1], title, self.y, BOLD, size)
        self.y += round(1.7 * size)
        page = len(self.document)
        self.entries.append(SampleEntry(level, title, page, str(page - self.front)))

    def _add_text(self, rng: random.Random, chapter: str, lines: int) -> None:
        while lines > 2:
            rows = textwrap.wrap(words.paragraph(rng), LINE_CHARACTERS, initial_indent="    ")
            for row in rows:
                if self.y > BOTTOM:
                    self._turn_page(chapter)
                _write(self.document[-1], row.strip(), self.y, indent=INDENT * (row[0] == " "))
                self.y += LEADING
            lines -= len(rows)

    def _turn_page(self, head: str | None) -> None:
        page = self.document.new_page(width=WIDTH, height=HEIGHT)
        number = len(self.document) - self.front
        if head:
            _write(page, head if number % 2 else words.TITLE, HEAD, ITALIC, 9, align=0.5)
        _write(page, str(number), FOOT, size=10, align=0.5)
        self.y = TOP


def _write_contents(page: pymupdf.Page, entries: list[SampleEntry]) -> None:
    if page.number == 1:
        _write(page, "Contents", TOP + 24, BOLD, 18)
    y = TOP + 44
    for entry in entries[:CONTENTS_ROWS]:
        font, indent, space = (BOLD, 0, 26) if entry.level == 1 else (ROMAN, INDENT, 17)
        y += space
        end = _write(page, entry.title, y, font, indent=indent)
        dots = int((RIGHT - 26 - end) / pymupdf.get_text_length(" .", ROMAN, BODY))
        _write(page, " ." * dots, y, indent=-20, align=1)
        _write(page, entry.label, y, font, align=1)
    if page.number <= len(NUMERALS):
        _write(page, NUMERALS[page.number - 1], FOOT, size=10, align=0.5)


def _write(
    page: pymupdf.Page,
    text: str,
    y: float,
    font: str = ROMAN,
    size: float = BODY,
    *,
    indent: float = 0,
    align: float = 0,
) -> float:
    """Set a line flush left (`align` 0), centred (0.5) or flush right (1); return its right end."""
    width = pymupdf.get_text_length(text, font, size)
    x = LEFT + indent + align * (RIGHT - LEFT - width)
    page.insert_text((x, y), text, fontname=font, fontsize=size)
    return float(x + width)
