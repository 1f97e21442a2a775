"""Books built by hand, so that these tests depend on neither OCR nor the finding of headings."""

import math
import subprocess
from functools import cache

import pymupdf
from PIL import Image, ImageDraw

from tocstream.exports.write import export_book
from tocstream.pages.files import PageFile
from tocstream.pages.read import read_page
from tocstream.pipeline.finished import Book
from tocstream.pipeline.links import link_entries
from tocstream.pipeline.locate import locate_entry
from tocstream.schemas.layout import LAYOUT_VERSION, Layout, Line, Span
from tocstream.schemas.record import Entry, PageInfo, Record
from tocstream.schemas.settings import Settings

WIDTH, HEIGHT = 400, 600
SCAN_SCALE = 2
HEAD = (0.0, 0.0, 1.0, 0.07)


def make_book(layouts, masters, entries=(), *, ids=None, labels=None, book_id="book"):
    """`entries` are (level, title, page). Each gets the box of its title, where that is printed."""
    count = len(layouts)
    labels, made = labels or [None] * count, []
    for number, (level, title, page) in enumerate(entries):
        layout = layouts[page - 1] if page else None
        label = page and labels[page - 1]
        entry = Entry(id=f"e{number}", level=level, title=title, page=page, page_label=label)
        made.append(locate_entry(entry, layout, [HEAD]) if layout else entry)
    ids = ids or [str(number + 1) for number in range(count)]
    pages = [
        PageInfo(page=number, id=page_id, label=label, furniture=[HEAD])
        for number, (page_id, label) in enumerate(zip(ids, labels, strict=True), 1)
    ]
    record = Record(
        book_id=book_id,
        revision=1,
        status="final",
        page_count=count,
        toc_pages=[],
        needs_review=False,
        entries=made,
        pages=pages,
    )
    return Book(link_entries(record), lambda n: layouts[n - 1], lambda n: masters[n - 1])


def write_pdf(path, pages):
    """Each page is a list of (x, y, text), drawn in that order."""
    with pymupdf.open() as document:
        for texts in pages:
            page = document.new_page(width=WIDTH, height=HEIGHT)
            for x, y, text in texts:
                page.insert_text((x, y), text, fontsize=10)
        document.save(path)
    return path


def pdf_book(path, entries=(), **details):
    with pymupdf.open(path) as document:
        masters = [PageFile(path, index) for index in range(len(document))]
    layouts = [read_page(master, "eng", Settings(ocr=False)) for master in masters]
    return make_book(layouts, masters, entries, **details)


def column(x, y, text):
    return [(x, y + 12 * row, line) for row, line in enumerate(text.split("\n"))]


def story(folder, book_id="story"):
    """Five pages: a title page, two chapters, and sections that start in the middle of a page."""
    head = (150, 30, "THE RUNNING HEAD")
    pages = [
        [(40, 200, "A Title Page")],
        [head, (40, 80, "1 Paper"), (40, 110, "Made of rags."), (40, 300, "1.1 Rags")],
        [head, (40, 80, "Sorted by hand."), (40, 300, "1.2 Vats"), (40, 330, "Filled at dawn.")],
        [head, (40, 80, "2 Ink"), (40, 110, "Made of soot.")],
        [head, (40, 80, "Ground in oil.")],
    ]
    entries = [(1, "1 Paper", 2), (2, "1.1 Rags", 2), (2, "1.2 Vats", 3), (1, "2 Ink", 4)]
    path = write_pdf(folder / f"{book_id}.pdf", pages)
    return pdf_book(path, entries, labels=["i", "1", "2", "3", "4"], book_id=book_id)


def ocr_layout(text, *, degrees=0.0, scale=SCAN_SCALE):
    """As OCR would give `text`, on a master that is turned clockwise about its middle."""
    lines = []
    for number, row in enumerate(text.split("\n")):
        baseline, left, spans = 80 + 14 * number, 40, []
        words = row.split()
        is_right_to_left = "\u0590" <= row[0] <= "\u06ff"
        for word in reversed(words) if is_right_to_left else words:
            box = left, baseline - 8, left + 5 * len(word), baseline + 2
            spans.append(Span(f"{word} ", box, 10, confidence=0.87))
            left = box[2] + 3
        spans = spans[::-1] if is_right_to_left else spans
        lines.append(Line(spans, (40, baseline - 8, left - 3, baseline + 2), baseline))
    size = (HEIGHT, WIDTH) if round(degrees / 90) % 2 else (WIDTH, HEIGHT)
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    matrix = pymupdf.Matrix(1, 0, 0, 1, -WIDTH / 2, -HEIGHT / 2)
    matrix *= (cos, sin, -sin, cos, size[0] / 2, size[1] / 2)
    return Layout(
        format_version=LAYOUT_VERSION,
        width=WIDTH,
        height=HEIGHT,
        origin="ocr",
        lines=lines,
        master_size=(size[0] * scale, size[1] * scale),
        to_master=tuple(matrix * pymupdf.Matrix(scale, scale)),
    )


@cache
def picture():
    """White, with a dark patch in the top left quarter that shows which way up it is."""
    image = Image.new("RGB", (WIDTH * SCAN_SCALE, HEIGHT * SCAN_SCALE), "white")
    ImageDraw.Draw(image).rectangle((40, 40, 360, 560), fill=(40, 0, 0))
    return image


def scanned_book(folder, texts, entries=(), **details):
    paths = [folder / f"scan {number}.jpg" for number in range(1, len(texts) + 1)]
    for path in paths:
        picture().save(path)
    layouts = [text if isinstance(text, Layout | None) else ocr_layout(text) for text in texts]
    details.setdefault("ids", [path.name for path in paths])
    return make_book(layouts, [PageFile(path) for path in paths], entries, **details)


def export(book, folder, name, options=None):
    return export_book(book, folder / "out", [name], options)[0]


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def pdftotext(path):
    """The lines of each page, without the marks that Poppler puts around right-to-left text."""
    text = run("pdftotext", path, "-").translate(dict.fromkeys(range(0x202A, 0x202F)))
    return [[line for line in page.split("\n") if line] for page in text.split("\f")[:-1]]


def outline(path):
    with pymupdf.open(path) as document:
        return [tuple(item) for item in document.get_toc()]
