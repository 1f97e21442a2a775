"""Faults in the scanning of a book, found while it is still on the cradle.

One wrong reading must not raise an alert, and books number their pages in many ways. So a page is
missing only when the numbers on both sides agree, repeated only when its content is the same, and
out of order only when its number fills a gap.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import StatisticsError, correlation, median
from typing import NamedTuple

from rapidfuzz import fuzz

from tocstream.schemas.layout import Layout, Quality
from tocstream.toc.numbering import Folio, best_path
from tocstream.toc.numerals import Label
from tocstream.toc.page import StudiedPage

MIN_RUN_PAGES = 2
"""Numbered pages that must agree after a gap."""
SMALL_GAP_PAGES, LARGEST_GAP_PAGES = 4, 32
"""More than the first needs a longer run on each side; more than the second is a new numbering."""
SAME_PLACE = 0.03
"""Of the page's height: how far a number may stand from where the others do."""
OPENING_SIZE, OPENING_DROP = 1.25, 0.06
"""A chapter opens with type this many times the usual, or this share of the page lower."""

REPEAT_REACH_PAGES = 4
MIN_TEXT_CHARACTERS, SAMPLE_CHARACTERS = 80, 200
SAME_SAMPLE_PERCENT, SAME_TEXT_PERCENT = 70, 85
SAME_PICTURE_CORRELATION = 0.95

BLUR_CONTEXT_PAGES, MIN_BLUR_CONTEXT_PAGES = 10, 2
BLURRED_SHARPNESS, BLURRED_CONFIDENCE = 0.7, 0.5
"""Shares of what the pages around it have."""
LEGIBLE_CONFIDENCE = 0.85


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
    def run(self) -> tuple[str, int]:
        """The same for pages that follow each other with none left out or put in."""
        return self.label.sequence, self.label.value - self.page


_Pages = dict[int, StudiedPage]


def find_faults(pages: Sequence[StudiedPage | None], first: int = 1) -> list[Fault]:
    """The faults among consecutive pages, from physical page `first`. None is not read yet."""
    read = {number: page for number, page in enumerate(pages, first) if page}
    path = best_path([page.folios if page and page.layout.gutter is None else [] for page in pages])
    folios = {number: folio for number, folio in enumerate(path, first) if folio}
    labels = _own_labels(read, folios)
    late = dict(_late_pages(labels))
    in_order = [_Numbered(page, folio.label) for page, folio in folios.items() if page not in late]
    return [
        *_missing(in_order, read, {labels[page] for page in late}),
        *_repeated(read, labels),
        *late.values(),
        *_blurred(read),
    ]


def _own_labels(pages: _Pages, folios: dict[int, Folio]) -> dict[int, Label]:
    """Each page's number, even if it does not fit, provided that it stands where numbers do."""
    places = {round(_place(pages[number], folio) / SAME_PLACE) for number, folio in folios.items()}
    labels = {}
    for number, page in pages.items():
        placed = (f for f in page.folios if round(_place(page, f) / SAME_PLACE) in places)
        if folio := folios.get(number) or max(placed, key=lambda f: f.weight, default=None):
            labels[number] = folio.label
    return labels


def _place(page: StudiedPage, folio: Folio) -> float:
    return folio.row.baseline / page.height if folio.row else -1


def _missing(numbered: list[_Numbered], pages: _Pages, found: set[Label]) -> Iterator[Fault]:
    runs = [list(run) for _, run in groupby(numbered, key=lambda page: page.run)]
    for earlier, later in pairwise(runs):
        before, after = earlier[-1], later[0]
        count = after.run[1] - before.run[1]
        if before.label.sequence != after.label.sequence or not 0 < count <= LARGEST_GAP_PAGES:
            continue
        least = (1, MIN_RUN_PAGES) if count <= SMALL_GAP_PAGES else (MIN_RUN_PAGES + 1,) * 2
        between = [
            before.label._replace(value=v) for v in range(before.label.value + 1, after.label.value)
        ]
        if (
            len(earlier) >= least[0]
            and len(later) >= least[1]
            and len(found.intersection(between)) < count
            and not (count == 1 and _lacks_blank_verso(before, after, pages))
        ):
            what = "A page is" if count == 1 else f"{count} pages are"
            message = f"{what} missing between those numbered {before.label} and {after.label}."
            yield Fault("missing-page", (before.page, after.page), message)


def _lacks_blank_verso(before: _Numbered, after: _Numbered, pages: _Pages) -> bool:
    """Whether the gap may be the blank left-hand page before a chapter, or is not known yet."""
    for number in range(before.page + 1, after.page + 1):
        if number not in pages:
            return True
        if (number + after.run[1]) % 2 and _may_follow_blank(number, pages):
            return True
    return False


def _may_follow_blank(number: int, pages: _Pages) -> bool:
    page = pages[number]
    nearby = [pages[n] for n in range(number - BLUR_CONTEXT_PAGES, number + 3) if n in pages]
    return _opens_chapter(page, nearby)


def _opens_chapter(page: StudiedPage, nearby: list[StudiedPage]) -> bool:
    printed = [other for other in nearby if len(other.bands) > 2]
    if len(page.bands) <= 2 or not printed:
        return True
    size = median(other.characters.most_common(1)[0][0].size for other in printed)
    top = median(other.bands[1][0].top / other.height for other in printed)
    is_large = max(row.style.size for band in page.bands[:3] for row in band) > OPENING_SIZE * size
    return is_large or page.bands[1][0].top / page.height > top + OPENING_DROP


def _late_pages(labels: dict[int, Label]) -> Iterator[tuple[int, Fault]]:
    """The pages whose number was skipped earlier, and is on no other page."""
    gaps: dict[Label, _Numbered] = {}
    seen: set[Label] = set()
    previous: list[_Numbered] = []
    for current in map(_Numbered._make, labels.items()):
        label = current.label
        if (before := gaps.get(label)) and label not in seen:
            message = f"The page numbered {label} belongs after the one numbered {before.label}."
            yield current.page, Fault("out-of-order", (current.page,), message)
        elif len(previous) > 1 and previous[-2].run == (last := previous[-1]).run:
            skipped = range(last.label.value + 1, label.value)
            is_gap = current.page == last.page + 1 and len(skipped) <= SMALL_GAP_PAGES
            if is_gap and label.sequence == last.label.sequence:
                gaps |= {label._replace(value=value): last for value in skipped}
        seen.add(label)
        previous.append(current)


def _repeated(pages: _Pages, labels: dict[int, Label]) -> Iterator[Fault]:
    texts = {
        number: " ".join([row.text for band in page.bands for row in band])
        for number, page in pages.items()
    }
    for number, page in pages.items():
        for earlier in range(number - 1, number - 1 - REPEAT_REACH_PAGES, -1):
            if earlier not in pages:
                continue
            own = labels.get(number), labels.get(earlier)
            if all(own) and own[0] != own[1]:
                continue
            if min(len(texts[number]), len(texts[earlier])) >= MIN_TEXT_CHARACTERS:
                is_same = _same_text(texts[number], texts[earlier])
            else:
                is_same = texts[number] == texts[earlier] and _same_picture(page, pages[earlier])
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


def _same_picture(one: StudiedPage, other: StudiedPage) -> bool:
    try:
        return (
            correlation(one.layout.fingerprint, other.layout.fingerprint)
            >= SAME_PICTURE_CORRELATION
        )
    except StatisticsError:  # a blank page has no fingerprint
        return False


def _blurred(pages: _Pages) -> Iterator[Fault]:
    """Bilevel images always have sharp edges, so there blur shows only in how badly they read."""
    measured = [
        (number, quality.sharpness, _confidence(page.layout, quality))
        for number, page in pages.items()
        if (quality := page.layout.quality) and quality.sharpness
    ]
    for index, (number, sharpness, confidence) in enumerate(measured):
        start = max(0, index - BLUR_CONTEXT_PAGES)
        others = measured[start:index] + measured[index + 1 : index + 3]
        if len(others) < MIN_BLUR_CONTEXT_PAGES:
            continue
        usual_sharpness, usual_confidence = (median(row[k] for row in others) for k in (1, 2))
        is_illegible = (
            usual_confidence >= LEGIBLE_CONFIDENCE
            and confidence < BLURRED_CONFIDENCE * usual_confidence
        )
        if sharpness < BLURRED_SHARPNESS * usual_sharpness or is_illegible:
            yield Fault("blurred-page", (number,), f"Page {number} is blurred.")


def _confidence(layout: Layout, quality: Quality) -> float:
    """The engine's on its few strips, unless that is low by chance and the whole page reads."""
    strips = quality.engine_confidence or 0
    if strips >= LEGIBLE_CONFIDENCE or not layout.lines:
        return strips
    return max(strips, median(span.confidence for line in layout.lines for span in line.spans))
