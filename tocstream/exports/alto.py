"""`alto/NNNN.xml`: each page's words, with their boxes on the master and their confidence.

The XML is formatted by hand, since a tree of elements costs more than reading the page did.
"""

import re
from collections.abc import Iterator
from html import escape
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from tocstream.exports.characters import one_line
from tocstream.exports.formats import ExportOptions
from tocstream.exports.masters import MasterName, find_master, name_masters
from tocstream.exports.names import page_file_name
from tocstream.pages.decode import decoding, open_pdf
from tocstream.pages.geometry import as_affine, holds, move_box, text_angle
from tocstream.pipeline.finished import Book
from tocstream.schemas.errors import InputError
from tocstream.schemas.layout import Box, Layout, Line
from tocstream.schemas.record import PageInfo

NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
DOCUMENT = f"""\
<?xml version="1.0" encoding="UTF-8"?>
<alto xmlns="{NAMESPACE}" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
 xsi:schemaLocation="{NAMESPACE} http://www.loc.gov/standards/alto/v4/alto-4-4.xsd">
<Description>
<MeasurementUnit>pixel</MeasurementUnit>
<sourceImageInformation><fileName>{{file}}</fileName></sourceImageInformation>
</Description>
<Layout>
<Page {{attributes}}>
{{content}}</Page>
</Layout>
</alto>
"""
UNITS = 'HPOS="%.1f" VPOS="%.1f" WIDTH="%.1f" HEIGHT="%.1f"'
STRING = f'<String {UNITS} WC="%.2f" CONTENT="%s"/>'
CERTAIN = (1.0,)

Word = tuple[float, float, float, float, str, int, int, float]
"""A box on the master, the text, the numbers of its block and its line, and its confidence."""


def write(book: Book, path: Path, options: ExportOptions) -> None:
    path.mkdir()
    for page, master in zip(book.record.pages, name_masters(book), strict=True):
        (path / page_file_name(page.page)).write_bytes(_document(book, page, master).encode())


def _document(book: Book, page: PageInfo, master: MasterName) -> str:
    attributes = f'ID="page_{page.page}" PHYSICAL_IMG_NR="{page.page}"'
    if page.label:
        attributes += f' PRINTED_IMG_NR="{_quote(page.label)}"'
    content = ""
    if layout := book.layout(page.page):
        width, height = layout.master_size
        attributes += f' WIDTH="{width:g}" HEIGHT="{height:g}"'
        blocks = "".join(_blocks(_words(book, page.page, layout), layout))
        content = f"<PrintSpace {UNITS % (0, 0, width, height)}>\n{blocks}</PrintSpace>\n"
    else:
        attributes += ' QUALITY="Damaged"'
    file = master.file + (f"#page={master.frame}" if master.frame else "")
    return DOCUMENT.format(file=_quote(file), attributes=attributes, content=content)


def _words(book: Book, page: int, layout: Layout) -> list[Word]:
    """A scan's spans are words already. Those of a text layer are runs, so it is read again."""
    if layout.origin == "text" and layout.lines:
        words = _text_layer_words(book, page)
        for line in layout.lines:
            if line.spans[0].confidence < 1:
                _respell(words, line, layout)
        return words
    sheet = 0, 0, *layout.master_size
    return [
        (*_clip(box, sheet), span.text.strip(), line.block, number, span.confidence)
        for number, line in enumerate(layout.lines)
        for span in line.spans
        for box in [move_box(span.box, layout.to_master)]
        if span.text.strip()
    ]


def _text_layer_words(book: Book, number: int) -> list[Word]:
    from pymupdf import TEXT_MEDIABOX_CLIP

    master = find_master(book, number)
    if master is None or (document := open_pdf(master)) is None:
        raise InputError(f"{book.record.book_id}, page {number}: its PDF is gone")
    with decoding("page"):
        page = document[master.index]
        words = page.get_textpage(flags=TEXT_MEDIABOX_CLIP).extractWORDS()
    if page.rotation:
        matrix = as_affine(page.rotation_matrix)
        words = [(*move_box(word[:4], matrix), *word[4:]) for word in words]
    return [word[:7] + CERTAIN for word in words]


def _respell(words: list[Word], line: Line, layout: Layout) -> None:
    """Put in a line that OCR read, as its font spells nonsense. Its words share its width."""
    on_master = move_box(line.box, layout.to_master)
    places = [place for place, word in enumerate(words) if holds(on_master, word[:4])]
    if places:
        left, top, right, bottom = line.box
        step, numbers = (right - left) / len(line.text), words[places[0]][5:7]
        for place in reversed(places):
            del words[place]
        words[places[0] : places[0]] = [
            (*move_box(box, layout.to_master), word[0], *numbers, line.spans[0].confidence)
            for word in re.finditer(r"\S+", line.text)
            for box in [(left + step * word.start(), top, left + step * word.end(), bottom)]
        ]


def _blocks(words: list[Word], layout: Layout) -> Iterator[str]:
    turn = -round(text_angle(layout), 1) % 360
    rotation = f' ROTATION="{turn:g}"' if turn else ""
    for serial, (_, group) in enumerate(groupby(words, itemgetter(5)), 1):
        block = list(group)
        yield f'<TextBlock ID="block_{serial}" {_extent(block)}{rotation}>\n'
        for _, members in groupby(block, itemgetter(6)):
            line = list(members)
            strings = [
                STRING % (left, top, right - left, bottom - top, confidence, _quote(text))
                for left, top, right, bottom, text, _, _, confidence in line
            ]
            yield f"<TextLine {_extent(line)}>{'<SP/>'.join(strings)}</TextLine>\n"
        yield "</TextBlock>\n"


def _extent(words: list[Word]) -> str:
    lefts, tops, rights, bottoms, *_ = zip(*words, strict=True)
    left, top = min(lefts), min(tops)
    return UNITS % (left, top, max(rights) - left, max(bottoms) - top)


def _clip(box: Box, sheet: Box) -> Box:
    return (
        max(box[0], sheet[0]),
        max(box[1], sheet[1]),
        min(box[2], sheet[2]),
        min(box[3], sheet[3]),
    )


def _quote(text: str) -> str:
    return text if text.isalnum() else escape(one_line(text))
