"""The lines of a page in the order in which they are read.

OCR gives that order. A PDF may draw its text in any, so its page is cut along the white space
between columns and between bands of lines. What no cut divides keeps the order of drawing, which
is the best guide to tables and formulas.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from tocstream.schemas.layout import Layout, Line

MIN_GUTTER_POINTS = 5
OVERLAP_SHARE = 0.25
"""Boxes overlap their neighbours above and below by up to this share of their height."""
TURNS_PER_LINE = 0.5
"""Sides between which the drawing turns this often, per line of the shorter, are a table..."""
PROSE_LINES, PROSE_CHARACTERS, FULL_SHARE = 4, 20, 0.75
"""...unless each has this many lines, and most are this long and fill this share of its width."""
RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

Drawn = tuple[int, Line]
"""A line after its place in the order of drawing."""
Extent = tuple[float, float]


def order_lines(layout: Layout, lines: list[Line]) -> list[Line]:
    """Put some of a layout's lines in order. Those that run up or down the page come last."""
    level = [(place, line) for place, line in enumerate(lines) if line.horizontal]
    if layout.origin == "ocr" or 2 * len(level) <= len(lines):
        return lines
    mirrored = 2 * sum(bool(RIGHT_TO_LEFT.search(ln.spans[0].text)) for ln in lines) > len(lines)
    ordered = [line for _, line in _order(level, mirrored)]
    return ordered + [line for line in lines if not line.horizontal]


def _order(lines: list[Drawn], mirrored: bool) -> list[Drawn]:
    if len(lines) == 1:
        return lines
    for (_, gutter), _ in pairwise(_cover(lines)):
        left = [drawn for drawn in lines if drawn[1].box[0] <= gutter]
        right = [drawn for drawn in lines if drawn[1].box[0] > gutter]
        if _are_columns(left, right):
            first, second = (right, left) if mirrored else (left, right)
            return _order(first, mirrored) + _order(second, mirrored)
    # Grouped upwards as well, since one column may start higher than the other.
    regions = list(_group(reversed(list(_group(_bands(lines))))))[::-1]
    if len(regions) > 1:
        return [drawn for region in regions for drawn in _order(region, mirrored)]
    if len({round(line.baseline) for _, line in lines}) == 1:
        return sorted(lines, key=lambda drawn: drawn[1].box[0], reverse=mirrored)
    return sorted(lines, key=lambda drawn: drawn[0])


def _group(bands: Iterable[list[Drawn]]) -> Iterator[list[Drawn]]:
    """Join each band to those before it for as long as a gutter runs through them all."""
    region: list[Drawn] = []
    covered: list[Extent] = []
    for band in bands:
        covered = _cover(band, covered)
        if region and len(covered) == 1:
            yield region
            region, covered = [], _cover(band)
        region += band
    yield region


def _bands(lines: list[Drawn]) -> list[list[Drawn]]:
    bands: list[list[Drawn]] = []
    floor = float("-inf")
    for drawn in sorted(lines, key=lambda drawn: drawn[1].box[1]):
        _, top, _, bottom = drawn[1].box
        overlap = OVERLAP_SHARE * (bottom - top)
        if top + overlap > floor or not bands:
            bands.append([])
        bands[-1].append(drawn)
        floor = max(floor, bottom - overlap)
    return bands


def _cover(lines: list[Drawn], covered: list[Extent] | None = None) -> list[Extent]:
    """The stretches of the page's width that hold print, from the left."""
    extents = sorted([(line.box[0], line.box[2]) for _, line in lines] + (covered or []))
    merged = extents[:1]
    for left, right in extents:
        if left > merged[-1][1] + MIN_GUTTER_POINTS:
            merged.append((left, right))
        elif right > merged[-1][1]:
            merged[-1] = merged[-1][0], right
    return merged


def _are_columns(left: list[Drawn], right: list[Drawn]) -> bool:
    sides = sorted([(place, 0) for place, _ in left] + [(place, 1) for place, _ in right])
    turns = sum(one[1] != other[1] for one, other in pairwise(sides))
    is_table = turns >= TURNS_PER_LINE * min(len(left), len(right))
    return bool(left and right) and (not is_table or (_is_prose(left) and _is_prose(right)))


def _is_prose(lines: list[Drawn]) -> bool:
    widths = [line.box[2] - line.box[0] for _, line in lines]
    least = FULL_SHARE * max(widths)
    full = sum(
        width >= least and len(line.text) >= PROSE_CHARACTERS
        for width, (_, line) in zip(widths, lines, strict=True)
    )
    return len(lines) >= PROSE_LINES and 2 * full > len(lines)
