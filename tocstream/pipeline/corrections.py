"""Operators' corrections, applied to the entries of each new analysis of a book.

A correction names pages by id, and says how its entry read at the time. So it holds when pages
are rescanned, inserted or moved, and when another model finds other entries.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace
from rapidfuzz import fuzz

from tocstream.pages.geometry import holds, in_points
from tocstream.pipeline.ledger import Ledger
from tocstream.pipeline.locate import locate_entry
from tocstream.pipeline.store import digest
from tocstream.schemas.events import EntryCorrected
from tocstream.schemas.layout import Layout
from tocstream.schemas.record import Entry, PageInfo
from tocstream.toc.numerals import parse_number
from tocstream.toc.text import fold

EDITED = "edited"
"""In the evidence of an entry that a person has vouched for."""
MAX_LEVEL = 32
"""The deepest that a person may put an entry."""
SAME_TITLE_RATIO = 100
RESCANNED_TITLE_RATIO = 75


@dataclass
class _Edit:
    """All that operators have said of one entry."""

    id: str
    steps: list[EntryCorrected] = field(default_factory=list)
    """Oldest first, without those that were undone."""
    sightings: list[tuple[str, str | None]] = field(default_factory=list)
    """Each title and page id that it has had."""

    @property
    def is_added(self) -> bool:
        return self.steps[0].action == "add"

    @property
    def is_removed(self) -> bool:
        return self.steps[-1].action == "remove"

    def apply(self, entry: Entry, numbers: dict[str, int]) -> Entry:
        new = replace(entry, id=self.id, confidence=1.0, evidence=[*entry.evidence, EDITED])
        for step in self.steps:
            new.title, new.level = step.title or new.title, max(1, step.level or new.level)
            new.page = numbers.get(step.page_id or "", new.page)
        if new.title != entry.title:
            new.number = number_in(new.title)
        if new.page != entry.page:
            new.box = None
        return new

    def make(self, numbers: dict[str, int]) -> Entry | None:
        """The entry from the operators' word alone, if that puts it on a page of the book."""
        if self.is_removed or not self.sightings:
            return None
        title, page_id = self.sightings[0]
        level = self.steps[0].was_level or 1
        seen = Entry(id=self.id, level=level, title=title, page=numbers.get(page_id or ""))
        entry = self.apply(seen, numbers)
        entry.number = number_in(entry.title)
        return entry if entry.page else None


def correct_entries(
    entries: Sequence[Entry],
    ledger: Ledger,
    pages: Sequence[PageInfo],
    layouts: Sequence[Layout | None],
) -> list[Entry]:
    """The entries as operators want them. One that they vouched for stays while its page does."""
    edits, numbers = _fold(ledger.entry_corrections), ledger.numbers
    found = _find(edits.values(), entries, numbers)
    edit_at = {index: edits[edit_id] for edit_id, index in found.items()}
    result: list[Entry] = []
    moved: list[tuple[Entry, int | None]] = []
    for index, entry in enumerate(entries):
        if (edit := edit_at.get(index)) is None:
            is_id_taken = entry.id in edits  # it has passed to this entry from a corrected one
            result.append(replace(entry, id=digest(entry.id)[:8]) if is_id_taken else entry)
        elif not edit.is_removed:
            new = _locate(edit.apply(entry, numbers), pages, layouts)
            if new.page == entry.page:
                result.append(new)
            else:
                moved.append((new, len(result) + len(moved)))
    for edit in edits.values():
        if edit.id not in found and (new_entry := edit.make(numbers)):
            moved.append((_locate(new_entry, pages, layouts), None))
    for entry, place in moved:
        result.insert(_place(entry, result, layouts, place), entry)
    return result


def number_in(title: str) -> str | None:
    return number.text if (number := parse_number(title)) else None


def _fold(corrections: Iterable[EntryCorrected]) -> dict[str, _Edit]:
    edits: dict[str, _Edit] = {}
    for step in corrections:
        edit = edits.setdefault(step.entry_id, _Edit(step.entry_id))
        if step.was_title:
            edit.sightings.append((step.was_title, step.was_page_id))
        if step.action == "undo":
            del edit.steps[-1:]
        else:
            edit.steps.append(step)
        if step.action == "add" and step.title:
            edit.sightings.append((step.title, step.page_id))
    return {edit.id: edit for edit in edits.values() if edit.steps}


def _find(
    edits: Iterable[_Edit], entries: Sequence[Entry], numbers: dict[str, int]
) -> dict[str, int]:
    """The index of the entry that each edit is about, by its id, if the analysis still has it."""
    by_id = {entry.id: index for index, entry in enumerate(entries)}
    on_page = defaultdict(list)
    for index, entry in enumerate(entries):
        on_page[entry.page].append(index)
    pairs = []
    for edit in edits:
        least = SAME_TITLE_RATIO if edit.is_added else RESCANNED_TITLE_RATIO
        seen = {(fold(title), numbers.get(page_id or "")) for title, page_id in edit.sightings}
        for title, page in seen:
            for index in on_page[page]:
                ratio = fuzz.ratio(title, fold(entries[index].title))
                if ratio >= (least if page else SAME_TITLE_RATIO):
                    pairs.append((entries[index].id == edit.id, ratio, edit.id, index))
        if (same := by_id.get(edit.id)) is not None:
            # Titles recur, so on another page the id may be a namesake's: never remove that.
            pages = {page for _, page in seen}
            is_in_place = entries[same].page in (*pages, None) or pages <= {None}
            if is_in_place or not edit.is_removed:
                pairs.append((is_in_place, 0, edit.id, same))
    found: dict[str, int] = {}
    taken = set()
    for *_, edit_id, index in sorted(pairs, reverse=True):
        if edit_id not in found and index not in taken:
            found[edit_id] = index
            taken.add(index)
    return found


def _locate(entry: Entry, pages: Sequence[PageInfo], layouts: Sequence[Layout | None]) -> Entry:
    if entry.page is None or entry.box is not None:
        return entry
    page, layout = pages[entry.page - 1], layouts[entry.page - 1]
    entry = replace(entry, page_label=page.label)
    return locate_entry(entry, layout, page.furniture) if layout else entry


def _place(
    entry: Entry, others: Sequence[Entry], layouts: Sequence[Layout | None], was: int | None
) -> int:
    """Its index in reading order. Given a choice, it stays as it was or heads its subsections."""
    assert entry.page is not None
    page, layout = entry.page, layouts[entry.page - 1]
    own_line = _line_of(entry, layout)

    def side(other: Entry) -> int:
        """Negative if the other stands before, positive if after, and 0 if nothing tells."""
        if other.page != page:
            return (other.page or page) - page
        line = _line_of(other, layout)
        return 0 if line is None or own_line is None else line - own_line

    sides = [side(other) for other in others]
    last = next((place for place, value in enumerate(sides) if value > 0), len(others))
    first = next((place for place in range(last, 0, -1) if sides[place - 1] < 0), 0)
    if was is not None:
        return min(max(was, first), last)
    choices = (place for place in range(first, last) if others[place].page)
    return next((place for place in choices if others[place].level > entry.level), last)


def _line_of(entry: Entry, layout: Layout | None) -> int | None:
    """The place of its heading among the page's lines."""
    if entry.box is None or layout is None:
        return None
    box = in_points(entry.box, layout)
    return next((place for place, line in enumerate(layout.lines) if holds(box, line.box)), None)
