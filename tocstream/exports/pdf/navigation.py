"""A PDF's bookmarks and page labels."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pymupdf

from tocstream.exports.pdf.objects import add_object, numbers, page_reference, string
from tocstream.toc.numerals import parse_label

NUMBERED = re.compile(r"(.*?)([1-9][0-9]{0,8})", re.DOTALL)
SAME_PLACE_POINTS = 12
"""A heading read from our hidden text lies a little off where OCR saw it."""
NO_POINT = -1000.0


@dataclass(frozen=True)
class Bookmark:
    """`index` counts pages from 0, and `point` is in that page's own coordinates."""

    title: str
    index: int | None
    point: tuple[float, float] | None
    children: Sequence["Bookmark"]


def set_bookmarks(document: pymupdf.Document, bookmarks: Sequence[Bookmark]) -> None:
    """Replace the outline by one whose first level shows. With no bookmarks it stays."""
    if bookmarks:
        root = add_object(document)
        links = _add_children(document, root, bookmarks)
        document.update_object(root, f"<</Type/Outlines{links}/Count {len(bookmarks)}>>")
        document.xref_set_key(document.pdf_catalog(), "Outlines", f"{root} 0 R")


def set_labels(document: pymupdf.Document, labels: Sequence[str | None]) -> None:
    """Replace the page labels, unless none is known. A page without one gets an empty label."""
    if any(labels):
        ranges = add_object(document, f"<</Nums[{' '.join(_label_ranges(labels))}]>>")
        document.xref_set_key(document.pdf_catalog(), "PageLabels", f"{ranges} 0 R")


@dataclass(frozen=True)
class Navigation:
    """The labels and bookmarks as a viewer finds them."""

    labels: list[object]
    bookmarks: list[tuple[int, str, int]]
    points: list[tuple[float, float]]

    def is_like(self, other: "Navigation") -> bool:
        if (self.labels, self.bookmarks) != (other.labels, other.bookmarks):
            return False
        distances = map(math.dist, self.points, other.points)
        return not any(distance > SAME_PLACE_POINTS for distance in distances)


def read_navigation(document: pymupdf.Document) -> Navigation:
    found = Navigation(document.get_page_labels(), [], [])
    waiting = [(document.outline, 1)]
    while waiting:
        item, level = waiting.pop()
        if item and item.this.m_internal:
            found.bookmarks.append((level, item.title, item.page))
            x, y = (NO_POINT if math.isnan(value) else value for value in (item.x, item.y))
            found.points.append((x, y))
            waiting += [(item.next, level), (item.down, level + 1)]
    return found


def _add_children(document: pymupdf.Document, parent: int, children: Sequence[Bookmark]) -> str:
    items = [document.get_new_xref() for _ in children]
    for place, (item, bookmark) in enumerate(zip(items, children, strict=True)):
        keys = f"/Title{string(bookmark.title)}/Parent {parent} 0 R"
        if place > 0:
            keys += f"/Prev {items[place - 1]} 0 R"
        if place + 1 < len(items):
            keys += f"/Next {items[place + 1]} 0 R"
        if bookmark.index is not None:
            view = f"/XYZ {numbers(*bookmark.point)} null" if bookmark.point else "/Fit"
            keys += f"/Dest[{page_reference(document, bookmark.index)}{view}]"
        if bookmark.children:
            keys += _add_children(document, item, bookmark.children)
            keys += f"/Count {-len(bookmark.children)}"
        document.update_object(item, f"<<{keys}>>")
    return f"/First {items[0]} 0 R/Last {items[-1]} 0 R"


def _label_ranges(labels: Sequence[str | None]) -> Iterator[str]:
    """A rule for each page whose label does not follow from the one before."""
    expected = None
    for index, label in enumerate(labels):
        prefix, style, number = _split_label(label or "")
        if (prefix, style, number) != expected:
            counting = f"/S/{style}/St {number}" if style else ""
            yield f"{index}<<{'/P' + string(prefix) if prefix else ''}{counting}>>"
        expected = prefix, style, number + bool(style)


def _split_label(label: str) -> tuple[str, str, int]:
    """A label as PDF sees it: a prefix, the letter of a numbering style, and a number."""
    if match := NUMBERED.fullmatch(label):
        return match[1], "D", int(match[2])
    roman = parse_label(label)
    if roman and roman.sequence == "i" and label in (str(roman), str(roman).upper()):
        return "", "r" if label.islower() else "R", roman.value
    return label, "", 0
