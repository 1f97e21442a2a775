"""Page numbering: the best path through the numbers printed at the edges of the pages.

A book may hold several sequences (roman, arabic, "3-12"), and the offset between a sequence and
the physical pages changes wherever a plate is not counted or a blank page was not scanned.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tocstream.toc.numerals import LABEL, Label, parse_label
from tocstream.toc.rows import Row

EDGE_BANDS = 3
"""How many bands at the top and at the bottom of a page may hold furniture."""

_DECORATED = re.compile(rf"[-–—\[(|•·\s]*({LABEL})[-–—\])|•·.\s]*")
_NAMED = re.compile(
    rf"(?i:\b(?:page|seite|p[aá]g(?:ina)?\.?|p\.))\s*({LABEL})\b|(?<![\d/.])(\d+)\s*(?:/|of|sur|von|de)\s*\d+$"
)
_ALONE, _IN_A_ROW, _DECLARED = 1.0, 0.7, 0.5
_INNER_BAND = 0.75
"""What is left of a candidate's weight for each band between it and the edge."""
_NEW_SEQUENCE_COST = 1.2
_SHIFT_COST = 0.8
"""Of a small change of offset within a sequence. A lone number between two shifts is ignored."""
_SMALL_SHIFT = 8  # pages
_LONGEST_GAP = 30  # pages without a number, within one run


class Folio(NamedTuple):
    """A candidate for a page's printed number. `row` is None if only the PDF declares it."""

    label: Label
    weight: float
    row: Row | None


def folio_candidates(bands: list[list[Row]], declared: str | None = None) -> list[Folio]:
    """Numbers that stand alone, or at one end of a row, near the top or bottom of a page."""
    found: dict[Label, Folio] = {}
    for depth in range(min(EDGE_BANDS, len(bands))):
        for row in (*bands[depth][:4], *bands[-1 - depth][-4:]):
            for text, weight in _numbers_in(row.text):
                label, weight = parse_label(text), weight * _INNER_BAND**depth
                if label and (label not in found or found[label].weight < weight):
                    found[label] = Folio(label, weight, row)
    if label := parse_label(declared or ""):
        printed = found.get(label, Folio(label, 0.0, None))
        found[label] = printed._replace(weight=printed.weight + _DECLARED)
    return list(found.values())


def _numbers_in(text: str) -> list[tuple[str, float]]:
    if len(text) < 16 and (match := _DECORATED.fullmatch(text)):
        return [(match[1], _ALONE)]
    if len(text) < 80 and (match := _NAMED.search(text)):
        return [(match[1] or match[2], _ALONE)]
    words = text.split()
    return [(word.strip("[]|"), _IN_A_ROW) for word in words[:1] + words[-1:] if len(word) < 9]


class _Step(NamedTuple):
    score: float
    page: int
    folio: Folio | None
    before: "_Step | None"


def best_path(candidates: Sequence[Sequence[Folio]]) -> list[Folio | None]:
    """Each page's printed number, or None where it shows none that fits its neighbours."""
    best = _Step(0.0, -1, None, None)
    runs: dict[tuple[str, int], _Step] = {}
    for index, folios in enumerate(candidates):
        steps = {}
        for folio in folios:
            sequence, offset = run = folio.label.sequence, folio.label.value - index
            score, before = best.score - _NEW_SEQUENCE_COST, best
            last = runs.get(run)
            if last and index - last.page <= _LONGEST_GAP and last.score >= score:
                score, before = last.score, last
            if best.folio and best.folio.label.sequence == sequence:
                shift = abs(best.folio.label.value - best.page - offset)
                if shift <= _SMALL_SHIFT and best.score - _SHIFT_COST > score:
                    score, before = best.score - _SHIFT_COST, best
            steps[run] = _Step(score + folio.weight, index, folio, before)
        runs.update(steps)
        best = max((best, *steps.values()), key=lambda step: step.score)
    path: list[Folio | None] = [None] * len(candidates)
    while best.before:
        path[best.page], best = best.folio, best.before
    return path


def fill_labels(path: Sequence[Folio | None]) -> list[Label | None]:
    """Give labels to the pages that are counted but print no number, such as chapter openings."""
    labels = [folio.label if folio else None for folio in path]
    known = [(index, label) for index, label in enumerate(labels) if label]
    previous_index, previous = -1, None
    for index, label in known:
        # Count back from a numbered page, as far as the numbers are free.
        same = previous is not None and previous.sequence == label.sequence
        floor = previous.value if previous and same and previous.value < label.value else 0
        start = max(previous_index + 1, index - (label.value - floor - 1))
        for gap in range(start, index):
            labels[gap] = Label(label.sequence, label.value - (index - gap))
        if previous and not floor:
            _count_on(labels, previous_index, previous, start)
        previous_index, previous = index, label
    if previous:
        _count_on(labels, previous_index, previous, len(labels))
    return labels


def _count_on(labels: list[Label | None], index: int, label: Label, end: int) -> None:
    for gap in range(index + 1, min(end, index + _SMALL_SHIFT)):
        labels[gap] = Label(label.sequence, label.value + gap - index)
