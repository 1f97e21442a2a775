"""What the forest knows when it asks whether an open section contains a later one."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise
from math import log
from typing import NamedTuple

from tocstream.models.headings.features import DIVISION_RANKS, FORM_CODES
from tocstream.toc.body import Body
from tocstream.toc.sections import Section

FEATURES = (
    "depth", "depth_after", "deeper", "prefix", "same_scheme", "successor", "form", "form_after",
    "division", "division_after", "opens_count", "listed", "listed_after", "indent",
    "printed_size", "printed_bold", "printed_capitals", "printed_look", "unlabelled", "size",
    "bold", "italic", "capitals", "centred", "run_in", "left", "look", "same_style", "same_type",
    "page_top", "rarer", "leads", "earlier", "adjacent", "standard", "standard_after",
    "listed_style", "listed_style_after",
)  # fmt: skip


class _Look(NamedTuple):
    """How a section looks, in the body or in the contents. More of anything is more prominent."""

    size: float
    bold: float
    capitals: float
    upright: float = 0.0
    centred: float = 0.0
    displayed: float = 0.0
    outdent: float = 0.0

    @property
    def prominence(self) -> float:
        return (
            10 * self.size + 0.8 * self.bold + 0.5 * self.capitals + 0.2 * self.upright
            + 0.4 * self.centred + 2 * self.displayed
        )  # fmt: skip


class Nesting:
    """The features of pairs of one book's sections."""

    def __init__(self, body: Body, sections: Sequence[Section]) -> None:
        self._sections = sections
        self._looks = [_body_look(section, body) for section in sections]
        self._printed = [_printed_look(section) for section in sections]
        self._standard = [section.standard for section in sections]
        styles: dict[Hashable, int] = {}
        self._styles = [
            styles.setdefault(section.heading.kind if section.heading else n, len(styles))
            for n, section in enumerate(sections)
        ]
        self._counts = Counter(self._styles)
        self._tops: Counter[int] = Counter()
        self._listed: Counter[int] = Counter()
        for style, section in zip(self._styles, sections, strict=True):
            self._tops[style] += bool(section.heading and body.opens_page(section.heading))
            self._listed[style] += section.run == 0
        self._leads = Counter(
            (self._styles[n], self._styles[n + 1])
            for n, (above, below) in enumerate(pairwise(sections))
            if _adjacent(above, below)
        )

    def features(self, first: int, second: int) -> list[float]:
        above, below = self._sections[first], self._sections[second]
        a, b = self._styles[first], self._styles[second]
        counts = self._counts
        return [
            *_numbers(above, below),
            *self._in_contents(first, second),
            *self._in_body(first, second),
            a == b,
            bool(above.heading and below.heading and above.heading.style == below.heading.style),
            self._tops[a] / counts[a] - self._tops[b] / counts[b],
            log(counts[b] / counts[a]),
            (self._leads[a, b] - self._leads[b, a]) / (self._leads[a, b] + self._leads[b, a] + 1),
            (a < b) - (a > b),
            second == first + 1 and _adjacent(above, below),
            self._standard[first],
            self._standard[second],
            self._listed[a] / counts[a],
            self._listed[b] / counts[b],
        ]

    def _in_contents(self, first: int, second: int) -> tuple[float, ...]:
        above, below = self._sections[first], self._sections[second]
        listed = (_listed(above), _listed(below))
        a, b = self._printed[first], self._printed[second]
        if not (a and b and above.printed and below.printed and above.run == below.run):
            return (*listed, 0, 0, 0, 0, 0, 0)
        return (
            *listed,
            2.0 * (a.centred - b.centred) if a.centred or b.centred else a.outdent - b.outdent,
            a.size - b.size,
            a.bold - b.bold,
            a.capitals - b.capitals,
            a.prominence - b.prominence,
            (above.printed.label is None) - (below.printed.label is None),
        )

    def _in_body(self, first: int, second: int) -> tuple[float, ...]:
        a, b = self._looks[first], self._looks[second]
        if not (a and b):
            return (0,) * 8
        return (
            a.size - b.size,
            a.bold - b.bold,
            a.upright - b.upright,
            a.capitals - b.capitals,
            a.centred - b.centred,
            a.displayed - b.displayed,
            0 if a.centred or b.centred else a.outdent - b.outdent,
            a.prominence - b.prominence,
        )


def _listed(section: Section) -> int:
    return 0 if section.run is None else 1 if section.run else 2


def _numbers(above: Section, below: Section) -> tuple[float, ...]:
    a, b = above.number, below.number
    relation = (0, 0, 0, 0)
    if a and b:
        depth = len(a.path)
        same = (a.form, a.division, depth) == (b.form, b.division, len(b.path))
        relation = (
            len(b.path) - depth,
            len(b.path) > depth and b.path[:depth] == a.path,
            same,
            len(b.path) == depth and b.path == (*a.path[:-1], a.path[-1] + 1),
        )
    return (
        len(a.path) if a else 0,
        len(b.path) if b else 0,
        *relation,
        FORM_CODES[a.form] if a else 0,
        FORM_CODES[b.form] if b else 0,
        DIVISION_RANKS[a.division] if a else 0,
        DIVISION_RANKS[b.division] if b else 0,
        b is not None and b.path[-1] == 1,
    )


def _body_look(section: Section, body: Body) -> _Look | None:
    heading = section.heading
    if heading is None or heading.furniture:
        return None
    style = heading.style
    return _Look(
        size=log(style.size),
        bold=style.bold,
        capitals=heading.capitals,
        upright=not style.italic,
        centred=heading.centred,
        displayed=not heading.run_in,
        outdent=(heading.passage.margins[0] - heading.rows[0].left) / body.style.size,
    )


def _printed_look(section: Section) -> _Look | None:
    entry = section.printed
    if entry is None:
        return None
    return _Look(
        size=log(entry.style.size),
        bold=entry.style.bold,
        capitals=entry.capitals,
        upright=not entry.style.italic,
        centred=entry.centred,
        outdent=-entry.indent / 10,
    )


def _adjacent(above: Section, below: Section) -> bool:
    """Whether no text stands between the two headings."""
    a, b = above.heading, below.heading
    return bool(a and b and a.following and a.following.rows[0] is b.passage.rows[0])
