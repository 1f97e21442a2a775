"""The printed contents and the body, checked against each other.

A page is contents when its entries are found, in order, as headings. The page tree's guess decides
only where the body cannot: while the pages pointed to are still to come, for instance.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from tocstream.models.page_kind.tree import LIKELY_CONTENTS
from tocstream.toc.body import Body
from tocstream.toc.contents import Listing, PrintedEntry
from tocstream.toc.linking import FOUND, SURE, Finder, Place, Title, align
from tocstream.toc.text import fold
from tocstream.toc.vocabulary import CAPTION

_CONFIRMED_SHARE = 0.4
_CONFIRMED_SHARE_UNNUMBERED = 0.55
_FEWEST_CONFIRMED = 3
_INDEX_ENTRIES, _INDEX_ORDER = 12, 0.72
"""So many entries, with this share in alphabetical order, are an index."""
_RISING = 0.7  # of the steps from one label to the next
_POINTED = 0.8  # of the entries, whose labels name pages of the book in order
_PAGES_TO_WAIT = 5  # for the first heading of untitled contents
_LINKED_WELL = 0.7  # of the entries found as headings


@dataclass(frozen=True)
class Guess:
    """What is known of a page before its entries are looked for."""

    probability: float
    entry_like: bool


@dataclass
class Linked:
    entry: PrintedEntry
    source: int
    """The page that prints the entry."""
    options: list[Place]
    place: Place | None = None

    @property
    def found(self) -> bool:
        heading = self.place and self.place.heading
        return bool(self.place and heading and self.place.similarity > FOUND)


@dataclass
class Run:
    """One printed table of contents, on consecutive pages."""

    pages: list[int] = field(default_factory=list)
    entries: list[Linked] = field(default_factory=list)
    local: bool = False
    """It lists one chapter only, so its pages are neither reported nor learned from."""

    @property
    def found(self) -> int:
        return sum(linked.found for linked in self.entries)


@dataclass(frozen=True)
class Contents:
    runs: list[Run]
    """The main contents come first. A chapter's own, or a second volume's, may follow."""
    verified: dict[int, bool]

    @property
    def confirmed_share(self) -> float:
        return self.runs[0].found / max(1, len(self.runs[0].entries)) if self.runs else 0.0


def find_contents(
    finder: Finder, guesses: Sequence[Guess], corrections: Mapping[int, bool]
) -> Contents:
    """Try every page that might be contents. `corrections` are by page, from 0."""
    body = finder.body
    runs: list[Run] = []
    verified: dict[int, bool] = {}
    for index, (page, guess) in enumerate(zip(body.pages, guesses, strict=True)):
        after = runs[-1].pages[-1] if runs else -3
        adjacent = after == index - 1 or (after == index - 2 and not body.pages[index - 1].bands)
        likely = guess.probability >= LIKELY_CONTENTS
        if not corrections.get(index, likely or guess.entry_like or adjacent):
            continue
        listing = page.listing
        titled = _title_term(body, index)
        entries = _link_page(finder, index, listing, far=likely or adjacent or titled > 0)
        continues = adjacent and _follows_on(runs[-1], listing, entries, body)
        verdict = _verdict(listing, entries, titled, continues)
        if verdict is None:
            likely = _is_likely(body, index, entries, likely, titled)
        if verdict and index not in corrections:
            verified[index] = True
        if corrections.get(index, likely if verdict is None else verdict):
            if not continues:
                runs.append(Run())
            runs[-1].pages.append(index)
            runs[-1].entries += entries
    for run in runs:
        _link_run(finder, run)
    if any(verified.values()):  # once the body has spoken, the tree's guess alone is not enough
        runs = [run for run in runs if any(n in verified or n in corrections for n in run.pages)]
    runs.sort(key=lambda run: (-run.found, -len(run.entries)))
    for run in runs[1:]:
        if _title_term(body, run.pages[0]) < 1 and run.pages[0] not in corrections:
            run.local = True
            for index in run.pages:
                verified.pop(index, None)
    contents = Contents(runs, verified)
    if contents.confirmed_share >= _LINKED_WELL:
        in_runs = {index for run in runs for index in run.pages}
        for index, page in enumerate(body.pages):
            if page.bands and index not in in_runs and index not in corrections:
                verified[index] = False
    return contents


def _link_page(finder: Finder, index: int, listing: Listing, far: bool) -> list[Linked]:
    """Link one page's entries, and leave out the text that shares the page with them."""
    if not listing.numbered and not far:
        return []
    furniture = {row.baseline for row in finder.body.furniture[index]}
    entries = [
        Linked(entry, index, finder.places(entry, index, _expected(finder.body, index, entry), far))
        for entry in listing.entries
        if entry.rows[-1].leaders or entry.rows[0].baseline not in furniture
    ]
    _choose(entries)
    sure = [n for n, linked in enumerate(entries) if _is_entry(linked, listing)]
    if not sure:
        return entries if listing.title else []
    start = sure[0]
    while start and (entries[start - 1].found or entries[start - 1].entry.number):
        start -= 1
    return entries[start : sure[-1] + 1]


def _is_entry(linked: Linked, listing: Listing) -> bool:
    pointed = linked.entry.label is not None or (linked.place is not None and linked.place.labelled)
    return pointed or (linked.found and not listing.numbered)


def _expected(body: Body, index: int, entry: PrintedEntry) -> list[int]:
    """The pages that an entry's link or label names."""
    left, top, right, bottom = entry.box
    for (x0, y0, x1, y1), ahead in (
        (link.box, link.pages_ahead) for link in body.pages[index].layout.links
    ):
        over = top < (y0 + y1) / 2 < bottom and x0 < right and left < x1
        if over and 0 <= index + ahead < len(body.pages):
            return [index + ahead]
    return body.pages_labelled.get(entry.label, [])[:8] if entry.label else []


def _choose(entries: list[Linked]) -> None:
    for linked, place in zip(entries, align([e.options for e in entries]), strict=True):
        linked.place = place


def _verdict(
    listing: Listing, entries: list[Linked], titled: float, continues: bool
) -> bool | None:
    """Whether the body shows a page to be contents; None when it cannot tell."""
    labelled = [linked for linked in entries if linked.entry.label] if listing.numbered else entries
    captions = sum(_is_caption(linked) for linked in labelled)
    if captions > len(labelled) * 0.6 or (listing.other_list and not labelled):
        return False
    if titled < 1 and not continues and _is_alphabetical(labelled):
        return False
    headings = sum(
        linked.found and not _is_caption(linked) and _is_displayed(linked) for linked in labelled
    )
    fewest = 1 if continues and listing.numbered else _FEWEST_CONFIRMED
    share = _CONFIRMED_SHARE if listing.numbered else _CONFIRMED_SHARE_UNNUMBERED
    if headings >= max(fewest, share * (len(labelled) - captions)):
        return True if listing.numbered or titled or continues else None
    checked = sum(bool(linked.options) for linked in labelled)
    if checked >= max(_FEWEST_CONFIRMED, len(labelled) / 2) and headings < 0.15 * checked:
        return None if titled == 1 else False
    return None


def _is_likely(body: Body, index: int, entries: list[Linked], guessed: bool, titled: float) -> bool:
    """For a page that the body neither confirms nor refutes: the tree's guess, checked against
    the parsed entries, which the tree does not see."""
    labels = [linked.entry.label for linked in entries if linked.entry.label]
    values = [label.value for label in labels if label.sequence != "i"]
    rising = sum(a <= b for a, b in pairwise(values)) / max(1, len(values) - 1)
    if titled == 1:
        return bool(entries) and (guessed or rising >= _RISING)
    overdue = len(body.pages) - index > _PAGES_TO_WAIT and not any(e.found for e in entries)
    led = sum(any(row.leaders for row in linked.entry.rows) for linked in entries)
    pointed = sum(bool(linked.place and linked.place.labelled) for linked in entries)
    found = sum(linked.found for linked in entries) if pointed > _POINTED * len(entries) else 0
    parsed = max(led, found) >= _FEWEST_CONFIRMED and rising >= _RISING
    is_table = len(values) >= _INDEX_ENTRIES and rising < _RISING
    return (guessed or parsed) and not is_table and bool(entries) and not overdue


def _title_term(body: Body, index: int) -> float:
    """1 if a page is headed "Contents", and less for a vaguer word.

    Many reports head every page with a link back to their contents. That counts for nothing.
    """
    earlier = body.pages[max(0, index - 3) : index]
    if any(page.features["title_term"] for page in earlier):
        title = body.pages[index].listing.title
        if any(row is title for row in body.furniture[index]):
            return 0.0
    return body.pages[index].features["title_term"]


def _follows_on(run: Run, listing: Listing, entries: list[Linked], body: Body) -> bool:
    """Whether a page's entries take up where the run before it left off."""
    last = body.pages[run.pages[-1]].listing
    if last.other_list or last.numbered != listing.numbered:
        return False
    before = [linked.place.page for linked in run.entries if linked.place]
    after = [linked.place.page for linked in entries if linked.place]
    return not (before and after) or before[len(before) // 2] <= after[len(after) // 2]


def _is_displayed(linked: Linked) -> bool:
    heading = linked.place.heading if linked.place else None
    return heading is not None and (heading.stands_out or heading.number is not None)


def _is_caption(linked: Linked) -> bool:
    heading = linked.place.heading if linked.place and linked.found else None
    return bool(CAPTION.match(linked.entry.title) or (heading and CAPTION.match(heading.text)))


def _is_alphabetical(entries: list[Linked]) -> bool:
    keys = [fold(linked.entry.title) for linked in entries if not linked.entry.number]
    rising = sum(a <= b for a, b in pairwise(keys))
    return len(keys) >= _INDEX_ENTRIES and rising > _INDEX_ORDER * len(entries)


def _link_run(finder: Finder, run: Run) -> None:
    """Align a whole run, then look again where the entries that were found say to."""
    run.entries = [linked for linked in run.entries if not _is_caption(linked)]
    _choose(run.entries)
    anchors = [
        (n, linked.entry.label, linked.place.page)
        for n, linked in enumerate(run.entries)
        if linked.entry.label and linked.place and linked.place.similarity > SURE
    ]
    for n, linked in enumerate(run.entries):
        label = linked.entry.label
        if label and not linked.found:
            at = bisect_left(anchors, n, key=lambda anchor: anchor[0])
            pages = {
                page + label.value - near.value
                for _, near, page in anchors[max(0, at - 1) : at + 1]
                if near.sequence == label.sequence
            }
            known = {place.page for place in linked.options if place.labelled}
            fresh = sorted(page for page in pages - known if 0 <= page < len(finder.body.pages))
            places = finder.places(linked.entry, linked.source, fresh, far=False) if fresh else []
            agreed = len(pages) == 1 and not known
            linked.options += [
                p for p in places if (not p.heading.furniture if p.heading else agreed)
            ]
    for linked, after in pairwise(run.entries):
        if not linked.entry.label and not linked.found and after.place:
            title = Title.of(linked.entry.title, linked.entry.number)
            for page in range(max(linked.source + 1, after.place.page - 2), after.place.page + 1):
                places = finder.on_page(title, page)
                linked.options += [place._replace(labelled=False) for place in places]
    _choose(run.entries)
    taken = {linked.place.heading for linked in run.entries if linked.place}
    for linked in run.entries:
        if not linked.found:  # contents need not be in the order of the pages
            strays = [p for p in linked.options if p.labelled and p.similarity > SURE]
            best = max(strays, key=lambda place: place.score, default=None)
            if best and best.heading not in taken:
                linked.place = best
                taken.add(best.heading)
