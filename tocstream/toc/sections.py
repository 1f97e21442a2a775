"""Sections: printed entries and body headings merged into one list, in reading order."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from tocstream.toc.body import Body, Heading
from tocstream.toc.contents import PrintedEntry
from tocstream.toc.linking import FOUND, SURE, Place
from tocstream.toc.numerals import Number, parse_number
from tocstream.toc.rows import Row
from tocstream.toc.text import fold, tidy
from tocstream.toc.vocabulary import CONTENTS_TITLE, NUMBER_WORDS, standard_kind
from tocstream.toc.witnesses import Contents, Linked, Run

_EXCEPTIONS = 0.1  # of the printed entries
_ILLEGIBLE, _MUCH_SURER = 0.5, 0.2  # OCR confidence
_STRAY_LETTERS = 3
_WORD = re.compile(r"[A-Za-z]{3}|[^\x00-\x7f]")


@dataclass(eq=False)
class Section:
    """An entry of our table of contents while it is being built. `page` counts from 0."""

    title: str
    number: Number | None
    page: int | None
    position: tuple[int, float]
    """Its page and its order on it. An entry without a place follows the one before it."""
    heading: Heading | None = None
    printed: PrintedEntry | None = None
    place: Place | None = None
    run: int | None = None
    """Which of the book's printed contents lists it."""
    probability: float = 0.0
    """That the heading is one, by its looks alone."""
    style_probability: float = 0.0
    in_listed_style: bool = False
    """Most headings that look like this one are in the printed contents."""
    above_listed: bool = False
    """It is set larger than the headings that the printed contents list."""
    bookmark_level: int | None = None
    level: int = 1
    confidence: float = 0.0

    @property
    def standard(self) -> int:
        return standard_kind(fold(self.title))


def listed_sections(body: Body, contents: Contents) -> list[Section]:
    """The entries of all the printed contents, each section once."""
    sections: list[Section] = []
    seen: set[object] = set()
    for index, run in enumerate(contents.runs):
        if index and _is_index(run):
            continue
        fresh = [
            section
            for section in _sections_of(body, run.entries, index)
            if seen.isdisjoint(_identities(section)) and (index == 0 or _is_certain(section))
        ]
        seen.update(identity for section in fresh for identity in _identities(section))
        sections += fresh
    return sections


def _is_index(run: Run) -> bool:
    """An index has titles and pages too, but it points back, and its entries are not numbered."""
    back = sum(
        bool(linked.place and linked.place.page < run.pages[0] and not linked.entry.number)
        for linked in run.entries
    )
    return back > len(run.entries) / 2


def _is_certain(section: Section) -> bool:
    heading, place = section.heading, section.place
    return bool(heading and place and heading.stands_out and place.similarity > FOUND)


def _identities(section: Section) -> list[object]:
    rows = section.heading.rows if section.heading else []
    return [(section.page, fold(section.title)), *map(id, rows)]


def _legible(body: Body, entries: list[Linked]) -> list[Linked]:
    """Leave out what OCR made of print too pale to read. Its headings are found on their own."""
    if not any(linked.found and _WORD.search(linked.entry.title) for linked in entries):
        return entries
    return [
        linked
        for linked in entries
        if linked.found
        or not body.pages[linked.source].scanned
        or (
            _WORD.search(linked.entry.title)
            and max(row.confidence for row in linked.entry.rows) > _ILLEGIBLE
        )
    ]


def _sections_of(body: Body, entries: list[Linked], run: int) -> Iterable[Section]:
    position = (-1, 0.0)
    numbered = sum(linked.entry.label is not None for linked in entries) > len(entries) / 4
    for linked in _legible(body, entries):
        entry, place = linked.entry, linked.place
        if not (place or entry.label or entry.number or not numbered):
            continue
        if CONTENTS_TITLE.fullmatch(fold(entry.title)):
            continue
        heading = place.heading if place else None
        if heading:
            position = (heading.page, heading.order)
        elif place and place.page != position[0]:
            position = (place.page, -1.0)

        title = _title(entry, place, body.pages[linked.source].scanned)
        yield Section(
            tidy(title), parse_number(title), place.page if place else None, position, heading,
            entry, place, run,
        )  # fmt: skip


def _title(entry: PrintedEntry, place: Place | None, scanned: bool) -> str:
    """The heading's wording when the two agree, since it has no leaders to be misread."""
    heading = place.heading if place else None
    if not (place and heading) or heading.furniture or heading.run_in:
        return entry.title
    key = fold(entry.title)
    gain, ends_alike = len(heading.key) - len(key), heading.key.endswith(key)
    surer = min(row.confidence for row in heading.rows) - min(row.confidence for row in entry.rows)
    if surer < 0 and not (ends_alike and gain):
        return entry.title
    # Where OCR is surer of the heading, that serves unless it lost letters.
    least = -_STRAY_LETTERS if surer > _MUCH_SURER else 0
    if place.similarity <= SURE:
        serves = scanned and least <= gain < len(heading.key) / 2 and key not in heading.key
        return heading.text if serves else entry.title
    if entry.number and (not heading.number or heading.number.text.lower() in NUMBER_WORDS):
        return entry.title
    return heading.text if scanned or ends_alike else entry.title


def outside_contents(body: Body, contents: Contents) -> list[Heading]:
    """The headings that stand out, except in the printed contents themselves."""
    regions: dict[int, tuple[float, float]] = {}
    for run in contents.runs:
        for source, group in groupby(run.entries, key=lambda linked: linked.source):
            boxes = [linked.entry.box for linked in group]
            regions[source] = min(box[1] for box in boxes), max(box[3] for box in boxes)
    return [
        heading
        for index, headings in enumerate(body.headings)
        for top, bottom in [regions.get(index, (0.0, 0.0))]
        for heading in headings
        if heading.stands_out
        and not top < heading.rows[0].baseline <= bottom
        and not CONTENTS_TITLE.fullmatch(heading.key)
        and not (index in regions and heading.rows[0] is body.pages[index].listing.title)
    ]


def unlisted(headings: Iterable[Heading], listed: Sequence[Section]) -> list[Heading]:
    """The headings that neither are listed ones nor repeat them, as a running head does."""
    keys = {(s.heading.key, None if s.number else s.page) for s in listed if s.heading}
    headings = [h for h in headings if (h.key, None if h.number else h.page) not in keys]
    taken = {spot(s.heading, row) for s in listed if s.heading for row in s.heading.rows}
    return [h for h in headings if all(spot(h, row) not in taken for row in h.rows)]


def spot(heading: Heading, row: Row) -> tuple[int, float, float]:
    """Where a row starts, which its opening words share."""
    return heading.page, row.left, row.baseline


def heading_section(heading: Heading) -> Section:
    title = tidy(heading.text)
    if heading.run_in:
        title = title.rstrip(" .:—–-")
    position = (heading.page, heading.order)
    return Section(title, heading.number, heading.page, position, heading)


def in_reading_order(sections: list[Section]) -> list[Section]:
    """Sort by position, but on one page keep the main contents' own order."""
    ordered = sorted(sections, key=lambda section: section.position)
    main = sorted((s for s in sections if s.run == 0), key=lambda section: section.position[0])
    slots = iter(main)
    return [next(slots) if section.run == 0 else section for section in ordered]


def printed_levels(sections: Sequence[Section]) -> tuple[list[int], int]:
    """The level that each section would have in the main contents, and how deep those go but for
    a few exceptions, which is 0 without any."""
    levels: list[int] = []
    ancestors: list[Section] = []
    for section in sections:
        del ancestors[section.level - 1 :]
        levels.append(1 + sum(above.run == 0 for above in ancestors))
        ancestors.append(section)
    listed = sorted(n for n, section in zip(levels, sections, strict=True) if section.run == 0)
    return levels, listed[int(len(listed) * (1 - _EXCEPTIONS))] if listed else 0
