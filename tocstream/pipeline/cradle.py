"""Faults in the scanning of a book, found while it is still on the cradle.

One wrong reading must not raise an alert, and books number their pages in many ways. So a page is
missing only when the numbers on both sides agree, repeated only when its content is the same, and
out of order only when its number fills a gap.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import StatisticsError, correlation, fmean, median
from typing import NamedTuple

from rapidfuzz import fuzz

from tocstream.pipeline.chapter_breaks import UsualPage
from tocstream.schemas.layout import Layout
from tocstream.toc.numbering import Folio, best_path
from tocstream.toc.numerals import Label
from tocstream.toc.page import StudiedPage

CONTEXT_PAGES = 20
"""How far back a page is compared with others."""

LIKELY_FOLIO = 0.6
"""Of the weight of the page's best candidate."""
MIN_RUN_PAGES = 2
"""Numbered pages that must agree after a gap."""
SMALL_GAP_PAGES, LARGEST_GAP_PAGES = 4, 32
"""More than the first needs a longer run on each side; more than the second is a new numbering."""
SAME_PLACE = 0.025
"""Of the page's height: how far a number may stand from where its neighbour's does."""

REPEAT_REACH_PAGES = 4
MIN_TEXT_CHARACTERS, SAMPLE_CHARACTERS = 80, 200
SAME_SAMPLE_PERCENT, SAME_TEXT_PERCENT = 60, 85
SAME_PICTURE_CORRELATION = 0.95

MIN_BLUR_CONTEXT_PAGES = 2
BLURRED_SHARPNESS, BLURRED_CONFIDENCE, DOUBTFUL_CONFIDENCE = 0.7, 0.7, 0.92
"""Shares of what the pages around it have."""
LEGIBLE_CONFIDENCE = 0.8


@dataclass(frozen=True)
class Fault:
    """`signal` and `pages`, which are physical numbers, stay the same as more pages arrive."""

    signal: str
    pages: tuple[int, ...]
    message: str


class _Numbered(NamedTuple):
    page: int
    label: Label

    @property
    def offset(self) -> int:
        return self.label.value - self.page

    @property
    def run(self) -> tuple[str, int]:
        """The same for pages that follow each other with none left out or put in."""
        return self.label.sequence, self.offset

    def labels_until(self, later: Label) -> list[Label]:
        return [Label(later.sequence, value) for value in range(self.label.value + 1, later.value)]


_Pages = dict[int, StudiedPage]


def find_faults(
    pages: Sequence[StudiedPage | None], first: int = 1, *, closed: bool = False
) -> list[Fault]:
    """The faults among consecutive pages, from physical page `first`. None is not read yet.

    `closed` says that no more will come, so that a gap before the last number cannot be confirmed.
    """
    read = {number: page for number, page in enumerate(pages, first) if page}
    path = best_path([_likely_folios(page) for page in pages])
    folios = {number: folio for number, folio in enumerate(path, first) if folio}
    labels = _own_labels(read, folios)
    late = {fault.pages[0]: fault for fault in _out_of_order(labels)}
    # The path leaves out a lone number at either end, which is all there is beyond a gap there.
    start, end = min(folios, default=0), max(folios, default=0)
    ends = [page for page in labels if page < start][-1:]
    ends += [page for page in labels if page > end][:1]
    fitting = sorted({*folios, *ends} - late.keys())
    in_order = [_Numbered(page, labels[page]) for page in fitting]
    return [
        *_missing(in_order, read, {labels[page] for page in late}, closed=closed),
        *_repeated(read, labels),
        *late.values(),
        *_blurred(read),
    ]


def _likely_folios(page: StudiedPage | None) -> list[Folio]:
    """Without the weak candidates, one of which might happen to fit where a page is missing."""
    if not page or page.layout.gutter is not None:
        return []
    best = max((folio.weight for folio in page.folios), default=0)
    return [folio for folio in page.folios if folio.weight >= LIKELY_FOLIO * best]


def _own_labels(pages: _Pages, folios: dict[int, Folio]) -> dict[int, Label]:
    """Each page's number, even one that does not fit, if it stands where its neighbour's does."""

    def place(number: int, folio: Folio) -> float:
        return folio.row.baseline / pages[number].height if folio.row else -1

    labels = {}
    neighbour = next(iter(folios), None)
    for number, page in pages.items():
        if number in folios:
            labels[number], neighbour = folios[number].label, number
        elif neighbour is not None:
            model = folios[neighbour]
            placed = [
                folio.label
                for folio in page.folios
                if folio.label.sequence == model.label.sequence
                and abs(place(number, folio) - place(neighbour, model)) <= SAME_PLACE
            ]
            if placed:
                labels[number] = min(placed, key=lambda label: abs(label.value - model.label.value))
    return labels


def _missing(
    numbered: list[_Numbered], pages: _Pages, found: set[Label], *, closed: bool
) -> Iterator[Fault]:
    runs = [list(run) for _, run in groupby(numbered, key=lambda page: page.run)]
    for earlier, later in pairwise(runs):
        before, after = earlier[-1], later[0]
        count = after.offset - before.offset
        if before.label.sequence != after.label.sequence or not 0 < count <= LARGEST_GAP_PAGES:
            continue
        if count <= SMALL_GAP_PAGES:
            is_last = closed and later is runs[-1] and len(earlier) >= MIN_RUN_PAGES
            is_sure = len(later) >= MIN_RUN_PAGES or is_last
        else:
            is_sure = min(len(earlier), len(later)) > MIN_RUN_PAGES
        if (
            is_sure
            and len(found.intersection(before.labels_until(after.label))) < count
            and not (count == 1 and _may_lack_blank_verso(earlier, after, pages))
        ):
            what = "A page is" if count == 1 else f"{count} pages are"
            message = f"{what} missing between those numbered {before.label} and {after.label}."
            yield Fault("missing-page", (before.page, after.page), message)


def _may_lack_blank_verso(earlier: list[_Numbered], after: _Numbered, pages: _Pages) -> bool:
    """Whether the gap may be the blank left-hand page between two chapters."""
    before = earlier[-1]
    gap = range(before.page + 1, after.page + 1)
    if any(number not in pages for number in gap):
        return True
    nearby = [pages[n] for n in range(after.page - CONTEXT_PAGES, after.page + 2) if n in pages]
    usual = UsualPage.of(nearby)

    def breaks_before(number: int) -> bool:
        return number - 1 in pages and usual.is_chapter_break(pages[number - 1], pages[number])

    # A book whose chapters open on either side has no blank pages to leave out.
    versos = [page for page, label in earlier[-CONTEXT_PAGES:] if label.value % 2 == 0]
    if sum(map(breaks_before, versos)) >= MIN_RUN_PAGES:
        return False
    return any((number + after.offset) % 2 and breaks_before(number) for number in gap)


def _out_of_order(labels: dict[int, Label]) -> Iterator[Fault]:
    """The pages whose number was skipped earlier, and is on no page before them."""
    gaps: dict[Label, _Numbered] = {}
    seen: set[Label] = set()
    runs: Counter[tuple[str, int]] = Counter()
    last = None
    for current in map(_Numbered._make, labels.items()):
        label = current.label
        before = gaps.get(label)
        # A page that stands where its number says is in order: the jump was a misreading.
        if before and label not in seen and current.run != before.run:
            message = f"The page numbered {label} belongs after the one numbered {before.label}."
            yield Fault("out-of-order", (current.page,), message)
        elif last and last.label.sequence == label.sequence:
            # A misread number makes no gap: only one that is first, or fits others, is believed.
            is_believed = len(seen) == 1 or runs[last.run] >= MIN_RUN_PAGES
            if is_believed and 0 < current.offset - last.offset <= SMALL_GAP_PAGES:
                gaps |= dict.fromkeys(last.labels_until(label), last)
        seen.add(label)
        runs[current.run] += 1
        last = current


def _repeated(pages: _Pages, labels: dict[int, Label]) -> Iterator[Fault]:
    texts = {
        number: " ".join([row.text for band in page.bands for row in band])
        for number, page in pages.items()
    }
    for number, page in pages.items():
        for earlier in range(number - 1, number - 1 - REPEAT_REACH_PAGES, -1):
            own = labels.get(number), labels.get(earlier)
            if earlier not in pages or (all(own) and own[0] != own[1]):
                continue
            if min(len(texts[number]), len(texts[earlier])) >= MIN_TEXT_CHARACTERS:
                is_same = _same_text(texts[number], texts[earlier])
            else:
                is_same = _same_picture(page.layout, pages[earlier].layout)
            if is_same:
                message = f"Page {number} shows the same as page {earlier}."
                yield Fault("repeated-page", (earlier, number), message)
                break


def _same_text(one: str, other: str) -> bool:
    samples = one[:SAMPLE_CHARACTERS], other[:SAMPLE_CHARACTERS]
    return bool(
        fuzz.ratio(*samples, score_cutoff=SAME_SAMPLE_PERCENT)
        and fuzz.ratio(one, other, score_cutoff=SAME_TEXT_PERCENT)
    )


def _same_picture(one: Layout, other: Layout) -> bool:
    try:
        return correlation(one.fingerprint, other.fingerprint) >= SAME_PICTURE_CORRELATION
    except StatisticsError:  # a blank page has no fingerprint
        return False


def _blurred(pages: _Pages) -> Iterator[Fault]:
    """Bilevel images always have sharp edges, so there blur shows only in how badly they read."""
    measured = [
        (number, quality.sharpness, _confidence(page.layout), quality.engine_confidence or 1)
        for number, page in pages.items()
        if (quality := page.layout.quality) and quality.sharpness
    ]
    for index, (number, *own) in enumerate(measured):
        others = measured[max(0, index - CONTEXT_PAGES) : index] + measured[index + 1 : index + 3]
        if len(others) < MIN_BLUR_CONTEXT_PAGES:
            continue
        usual = [median(row[k] for row in others) for k in (1, 2, 3)]
        sharpness, words, engine = (
            mine / max(theirs, 1e-6) for mine, theirs in zip(own, usual, strict=True)
        )
        # The reader drops the lines that it cannot read, so its confidence falls only a little.
        both_fell = words < DOUBTFUL_CONFIDENCE and engine < BLURRED_CONFIDENCE
        is_illegible = (words < BLURRED_CONFIDENCE or both_fell) and usual[1] >= LEGIBLE_CONFIDENCE
        if sharpness < BLURRED_SHARPNESS or is_illegible:
            yield Fault("blurred-page", (number,), f"Page {number} is blurred.")


def _confidence(layout: Layout) -> float:
    """Over all the words: the engine's few strips are too much a matter of luck for one page.

    A page without words is a plate, and has nothing that could be misread.
    """
    return fmean([span.confidence for line in layout.lines for span in line.spans] or [1])
