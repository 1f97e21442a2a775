"""The text layer of a PDF page as a layout, with the PDF's own bookmarks, links and label."""

import gc
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import Any

import pymupdf

from tocstream.pages.limits import MAX_PAGES
from tocstream.schemas.layout import LAYOUT_VERSION, Bookmark, Layout, Line, Link, Span

# Ligatures come apart into letters, and a glyph without a known character becomes U+FFFD.
_FLAGS = pymupdf.TEXT_PRESERVE_WHITESPACE | pymupdf.TEXT_MEDIABOX_CLIP
_FILLED_AND_STROKED = 48  # how word processors embolden a font that has no bold face
_BOLD_NAME = re.compile(
    r"bold|black|heavy|demi|semibd|medi(?!a)|[-,]bd|[-.]b$|^(cm|sf|ec|lm)(ss)?[bs]x|^cmb\d|w[6-9]$"
    r"|(libertine|biolinum)[a-z]?b",
    re.IGNORECASE,
)
_ITALIC_NAME = re.compile(r"ital|obli|-it$|\.b?i$|^(cm|sf|ec)(ti|sl|bxti|bi)\d", re.IGNORECASE)
_QUARTER_TURNS = {(1, 0): 0, (0, -1): 90, (-1, 0): 180, (0, 1): 270}
_LETTER_SPACED = re.compile(r"(?:[A-Za-zÀ-ž] ){3}(?:\S{1,2} +)+\S{1,2} *")
_WORD_SPACE = 0.15  # ems
_LEVEL_COSINE = 0.98
_LINKED_END_PAGES = 40
"""Links are slow to resolve, so they are read only this near to either end, where contents are."""

_START = itemgetter("startpage")
_Raw = dict[str, Any]


@dataclass(frozen=True)
class _Navigation:
    bookmarks: dict[int, list[Bookmark]]
    label_rules: list[_Raw]
    """By their first page. PyMuPDF's `get_label` fails where two start on the same one."""

    def label(self, index: int) -> str | None:
        started = bisect_right(self.label_rules, index, key=_START)
        if not started:
            return None
        rule = self.label_rules[started - 1]
        style = rule.get("style", "")
        value = index - rule["startpage"] + rule["firstpagenum"] - (style in ("a", "A"))
        return pymupdf.utils.construct_label(style, rule["prefix"], min(value, MAX_PAGES)) or None


def read_text_layer(page: pymupdf.Page) -> Layout:
    """Read a page, turned so that most of its text runs from left to right."""
    text = page.get_textpage(flags=_FLAGS)
    blocks = text.extractDICT()["blocks"]
    _close_letter_spacing(blocks, text)
    turn = pymupdf.Matrix(_upright_angle(blocks, page.rotation))
    sheet = page.rect * page.derotation_matrix * turn
    upright = turn * pymupdf.Matrix(1, 0, 0, 1, -sheet.x0, -sheet.y0)
    if upright != pymupdf.Identity:
        _transform(blocks, upright)
    to_master = ~upright * page.rotation_matrix
    navigation = _navigation_of(page.parent)
    return Layout(
        format_version=LAYOUT_VERSION,
        width=sheet.width,
        height=sheet.height,
        origin="text",
        lines=_lines(blocks),
        master_size=(page.rect.width, page.rect.height),
        to_master=tuple(to_master),
        declared_label=navigation.label(page.number),
        bookmarks=navigation.bookmarks.get(page.number, []),
        links=_links(page, ~to_master),
    )


def _close_letter_spacing(blocks: list[_Raw], text: pymupdf.TextPage) -> None:
    """MuPDF takes wide letter spacing for spaces. Only the gaps tell where the words end."""
    letters = None
    for b, block in enumerate(blocks):
        for n, line in enumerate(block["lines"]):
            spans = line["spans"]
            if spans and spans[0]["text"][1:2] in " " and _LETTER_SPACED.fullmatch(_text(spans)):
                letters = letters or text.extractRAWDICT()["blocks"]
                chars = [c for s in letters[b]["lines"][n]["spans"] for c in s["chars"]]
                spans[0]["text"] = _words([c for c in chars if c["c"].strip()], spans[0]["size"])
                spans[0]["bbox"] = line["bbox"]
                del spans[1:]


def _text(spans: list[_Raw]) -> str:
    return "".join([span["text"] for span in spans])


def _words(chars: list[_Raw], size: float) -> str:
    gaps = [after["bbox"][0] - char["bbox"][2] for char, after in pairwise(chars)]
    word_gap = min(gaps) + _WORD_SPACE * size
    spaces = [" " * (gap > word_gap) for gap in gaps]
    return "".join(char["c"] + space for char, space in zip(chars, [*spaces, ""], strict=True))


def _lines(blocks: list[_Raw]) -> list[Line]:
    lines = []
    for index, block in enumerate(blocks):
        for line in block["lines"]:
            spans: list[Span] = []
            baseline, largest, style = 0.0, -1.0, None
            for span in line["spans"]:
                text, size, box = span["text"], span["size"], span["bbox"]
                blank = not text or text.isspace()
                own = (span["font"], span["flags"], span["char_flags"] & _FILLED_AND_STROKED)
                if spans and (blank or (own, size, span["color"]) == style):
                    last = spans[-1]  # TeX's spaces would each be a span
                    last.text += text
                    last.box = (*last.box[:2], max(box[2], last.box[2]), last.box[3])
                else:
                    spans.append(Span(text, box, size, own[0], *_face(*own), span["color"]))
                    style = (own, size, span["color"])
                if size > largest and not blank:
                    baseline, largest = span["origin"][1], size
            if largest >= 0:
                horizontal = line["dir"][0] > _LEVEL_COSINE
                lines.append(Line(spans, line["bbox"], baseline, index, horizontal))
    return lines


@lru_cache(maxsize=1024)
def _face(font: str, flags: int, char_flags: int) -> tuple[bool, bool]:
    """Whether a font is bold and italic. Many PDFs say so only in the font's name."""
    stroked = char_flags & _FILLED_AND_STROKED == _FILLED_AND_STROKED
    return (
        bool(flags & pymupdf.TEXT_FONT_BOLD or stroked or _BOLD_NAME.search(font)),
        bool(flags & pymupdf.TEXT_FONT_ITALIC or _ITALIC_NAME.search(font)),
    )


def _upright_angle(blocks: list[_Raw], rotation: int) -> int:
    lines = [line for block in blocks for line in block["lines"]]
    if rotation == 0 and all(line["dir"][0] > _LEVEL_COSINE for line in lines):
        return 0
    characters = Counter({rotation: 0})
    for line in lines:
        angle = _QUARTER_TURNS.get((round(line["dir"][0]), round(line["dir"][1])))
        if angle is not None:
            # Vertical writing runs down a page that is upright already.
            characters[rotation if line["wmode"] else angle] += sum(
                len(span["text"]) for span in line["spans"]
            )
    return characters.most_common(1)[0][0]


def _transform(blocks: list[_Raw], matrix: pymupdf.Matrix) -> None:
    a, b, c, d, e, f = matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f

    def move(x: float, y: float) -> tuple[float, float]:
        return a * x + c * y + e, b * x + d * y + f

    for block in blocks:
        for line in block["lines"]:
            x, y = line["dir"]
            line["dir"] = (a * x + c * y, b * x + d * y)
            for part in (line, *line["spans"]):
                (x0, y0), (x1, y1) = move(*part["bbox"][:2]), move(*part["bbox"][2:])
                part["bbox"] = (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
            for span in line["spans"]:
                span["origin"] = move(*span["origin"])


@lru_cache(maxsize=4)
def _navigation_of(document: pymupdf.Document) -> _Navigation:
    bookmarks = defaultdict(list)
    for level, title, number in document.get_toc():
        bookmarks[number - 1].append(Bookmark(title, level))
    gc.collect(1)  # `get_toc` leaves a cycle that would keep the document and its fonts in memory
    return _Navigation(bookmarks, sorted(document.get_page_labels(), key=_START))


def _links(page: pymupdf.Page, from_master: pymupdf.Matrix) -> list[Link]:
    document = page.parent
    if _LINKED_END_PAGES <= page.number < document.page_count - _LINKED_END_PAGES:
        return []
    links = []
    link = page.first_link
    while link:
        if not link.is_external and (target := document.resolve_link(link.uri)[0]) >= 0:
            links.append(Link(tuple(link.rect * from_master), target - page.number))
        link = link.next
    return links
