"""Linking: one order-preserving alignment of printed entries to the headings in the body."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel

from tocstream.toc.body import LONGEST_HEADING, Body, Heading
from tocstream.toc.contents import PrintedEntry
from tocstream.toc.numerals import Number, parse_number
from tocstream.toc.text import fold, join_rows

SURE = 0.9
"""Titles this similar are the same title."""
FOUND = 0.8
"""This similar is enough on any page, and counts as finding the entry in the body."""
_LIKELY = 0.68
"""This similar is enough on the page that the label names."""
_PARTIAL, _SAME_NUMBER = 0.85, 0.72
"""What it counts for when one title only starts the other, or only the numbers agree."""
_SHORTEST_PARTIAL = 6  # letters
_MOST_NAMESAKES = 40

# What a place is worth to the alignment, on top of the similarity of the titles.
_ON_LABELLED_PAGE, _NEAR_LABELLED_PAGE, _OFF_LABELLED_PAGE = 0.5, 0.1, -0.35
_STANDS_OUT, _FURNITURE, _RUN_IN = 0.25, -0.55, -0.05
_PER_BODY_SIZE = 0.1
_LABEL_ALONE = 0.55


class Place(NamedTuple):
    """Where an entry might point. Without a heading, only its page label speaks for it."""

    score: float
    page: int
    heading: Heading | None
    similarity: float
    labelled: bool
    """The entry's label, or a PDF link, names this page."""


class Title(NamedTuple):
    """A folded title, with and without its number."""

    key: str
    bare: str
    number: Number | None

    @classmethod
    def of(cls, text: str, number: Number | None) -> "Title":
        key = fold(text)
        return cls(key, fold(text[number.end :]) if number else key, number)


def _bare_key(heading: Heading) -> str:
    return fold(heading.text[heading.number.end :]) if heading.number else heading.key


def similarity(title: Title, key: str, bare: str, number: Number | None) -> float:
    """How surely two titles name the same section, from 0 to 1."""
    if title.key == key:
        return 1.0
    best = Indel.normalized_similarity(title.key, key)
    ours = title.number
    agree = bool(ours and number and ours.path == number.path)
    if title.bare and bare:
        if ours or number:
            best = max(best, Indel.normalized_similarity(title.bare, bare) - 0.02)
        shared = min(len(title.bare), len(bare))
        if best < _PARTIAL and shared >= (3 if agree else _SHORTEST_PARTIAL):
            start = Indel.normalized_similarity(title.bare[:shared], bare[:shared])
            covered = shared / max(len(title.bare), len(bare))
            best = max(best, start * (_PARTIAL - (0 if agree else 0.15 * (1 - covered))))
    if ours and number:
        if not agree:
            return best - 0.12
        if ours.division and ours.division == number.division:
            return max(best, _PARTIAL)
        return max(best, _SAME_NUMBER if len(ours.path) > 1 or not bare else 0)
    return best


@dataclass
class Finder:
    """Looks for titles in the body."""

    body: Body

    def __post_init__(self) -> None:
        self._bare_keys: dict[int, list[str]] = {}

    @cached_property
    def _named(self) -> dict[str, list[Heading]]:
        named = defaultdict(list)
        for headings in self.body.headings:
            for heading in headings:
                if heading.stands_out:
                    named[_bare_key(heading) or heading.key].append(heading)
                    if heading.number and heading.number.division:
                        named[fold(heading.text[: heading.number.end])].append(heading)
        return dict(named)

    @cached_property
    def _names(self) -> list[str]:
        return list(self._named)

    def places(
        self, entry: PrintedEntry, source: int, expected: list[int], far: bool
    ) -> list[Place]:
        """Where an entry printed on page `source` might point, given the pages it should be on.

        With `far`, a title that is not there is looked for in other spellings throughout.
        """
        title = Title.of(entry.title, entry.number)
        below = entry.box[3]
        found = [place for page in expected for place in self.on_page(title, page)]
        if not any(p.similarity > SURE and p.heading and p.heading.stands_out for p in found):
            for heading in self._elsewhere(title, expected, far):
                alike = similarity(title, heading.key, _bare_key(heading), heading.number)
                if alike > FOUND and heading.page not in expected:
                    near = any(abs(heading.page - page) <= 2 for page in expected)
                    bonus = _NEAR_LABELLED_PAGE if near else _OFF_LABELLED_PAGE * bool(expected)
                    found.append(self._place(heading, alike, bonus))
        found = [
            p for p in found if p.page != source or (p.heading and p.heading.rows[0].top > below)
        ]
        return found + [Place(_LABEL_ALONE, page, None, 0.0, True) for page in expected]

    def on_page(self, title: Title, page: int) -> list[Place]:
        """The headings of one page that go by a title, or else the rows that do."""
        headings = self.body.headings[page]
        if page not in self._bare_keys:
            self._bare_keys[page] = [_bare_key(heading) for heading in headings]
        pairs = list(zip(headings, self._bare_keys[page], strict=True))
        same = [(h, bare) for h, bare in pairs if bare == title.bare and h.stands_out]
        alike = [(h, similarity(title, h.key, bare, h.number)) for h, bare in same]
        if not any(value > SURE for _, value in alike):
            alike = [(h, similarity(title, h.key, bare, h.number)) for h, bare in pairs]
        if not any(value > SURE and not h.furniture for h, value in alike):
            alike += self._among_rows(title, page)
        return [self._place(h, value, _ON_LABELLED_PAGE) for h, value in alike if value > _LIKELY]

    def _among_rows(self, title: Title, page: int) -> Iterator[tuple[Heading, float]]:
        """A heading that was cut in two, or taken for a part of a paragraph."""
        passages = self.body.pages[page].passages
        furniture = {id(row) for row in self.body.furniture[page]}
        rows = [
            (n, row) for n, p in enumerate(passages) for row in p.rows if id(row) not in furniture
        ]
        openings = (title.key[:3], title.bare[:3])
        for start, (order, first) in enumerate(rows):
            if fold(first.text[:12])[:3] not in openings:
                continue
            for end in range(start + 1, min(start + LONGEST_HEADING, len(rows)) + 1):
                taken = [row for _, row in rows[start:end]]
                text = join_rows(row.text for row in taken)
                number = parse_number(text)
                own = Title.of(text, number)
                if (alike := similarity(title, *own)) > _PARTIAL:
                    style = max(taken, key=lambda row: len(row.text)).style
                    heading = Heading(
                        page, order, text, own.key, number, taken, style, passages[order], None
                    )
                    heading.stands_out = style.bold or style.size > self.body.style.size
                    yield heading, alike
                if len(own.key) > len(title.key):
                    break

    def _elsewhere(self, title: Title, expected: list[int], far: bool) -> Iterator[Heading]:
        names = [title.bare or title.key]
        if title.number and title.number.division and title.bare:
            names.append(title.key.removesuffix(title.bare))
        if far and names[0] not in self._named:
            spellings = process.extract(
                names[0], self._names, scorer=Indel.normalized_similarity, score_cutoff=FOUND
            )
            names += [name for name, _, _ in spellings]
        for name in names:
            namesakes = self._named.get(name, [])
            middle = bisect_left(namesakes, expected[0], key=lambda h: h.page) if expected else 0
            start = max(0, middle - _MOST_NAMESAKES // 2)
            yield from namesakes[start : start + _MOST_NAMESAKES]

    def _place(self, heading: Heading, alike: float, bonus: float) -> Place:
        larger = min(heading.style.size / self.body.style.size - 1, 1)
        score = alike + bonus + _PER_BODY_SIZE * larger + _STANDS_OUT * heading.stands_out
        score += _FURNITURE * heading.furniture + _RUN_IN * heading.run_in
        return Place(score, heading.page, heading, alike, bonus == _ON_LABELLED_PAGE)


class _Chain(NamedTuple):
    score: float
    entry: int
    place: Place | None
    before: "_Chain | None"


def align(options: Sequence[Sequence[Place]]) -> list[Place | None]:
    """The best choice of at most one place for each entry, such that pages never go back."""
    pages, chains = [-1], [_Chain(0.0, -1, None, None)]  # the best chain that ends by each page
    for entry, places in enumerate(options):
        extended = []
        for place in places:
            before = chains[bisect_right(pages, place.page) - 1]
            reused = place.heading and before.place and before.place.heading is place.heading
            gain = min(place.score, _LABEL_ALONE) / 2 if reused else place.score
            extended.append((place.page, _Chain(before.score + gain, entry, place, before)))
        for page, chain in extended:
            at = bisect_right(pages, page)
            if chain.score > chains[at - 1].score:
                later = (chains[i].score for i in range(at, len(chains)))
                end = at + sum(1 for _ in takewhile(chain.score.__ge__, later))
                pages[at:end], chains[at:end] = [page], [chain]
    chosen: list[Place | None] = [None] * len(options)
    last = chains[-1]
    while last.before:
        chosen[last.entry], last = last.place, last.before
    return _share_out(options, chosen)


def _share_out(
    options: Sequence[Sequence[Place]], chosen: list[Place | None]
) -> list[Place | None]:
    """Give each heading to one entry only: the most similar, then the first."""
    claims = sorted(
        (-round(place.score, 2), entry, place.heading.order if place.heading else 0, n)
        for entry, (places, choice) in enumerate(zip(options, chosen, strict=True))
        for n, place in enumerate(places)
        if choice and place.page == choice.page
    )
    shared: list[Place | None] = [None] * len(options)
    taken: set[int] = set()
    for _, entry, _, n in claims:
        place = options[entry][n]
        row = id(place.heading.rows[0]) if place.heading else None
        if shared[entry] is None and row not in taken:
            shared[entry] = place
            if row:
                taken.add(row)
    return shared
