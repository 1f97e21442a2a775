"""Tell from the shapes of two pages whether one chapter ends and another begins between them."""

from collections import Counter
from statistics import median
from typing import NamedTuple, Self

from tocstream.toc.page import StudiedPage

EDGE_BANDS = 3
"""A page's extent is measured this many rows in, past any running head or foot."""
LARGE_TYPE = 1.3
"""Times the usual size."""
BLANK_SPACE = 0.06
"""Of the page's height, above or below the text, beyond what is usual."""
SENTENCE_ENDS = '.!?”’"»。।॥'


class UsualPage(NamedTuple):
    """The type size, and where the text begins and ends as shares of the height."""

    size: float
    top: float
    bottom: float

    @classmethod
    def of(cls, pages: list[StudiedPage]) -> Self:
        full = [page for page in pages if len(page.bands) > 2 * EDGE_BANDS]
        if not full:
            return cls(0, 0, 1)
        sizes: Counter[int] = Counter()
        for page in full:
            for style, characters in page.characters.items():
                sizes[round(style.size)] += characters
        tops, bottoms = zip(*map(_extent, full), strict=True)
        return cls(sizes.most_common(1)[0][0], median(tops), median(bottoms))

    def is_chapter_break(self, before: StudiedPage, after: StudiedPage) -> bool:
        """Two of three signs: a short page, and then a sunken start or large type."""
        if min(len(before.bands), len(after.bands)) <= EDGE_BANDS:
            return True
        is_short = _extent(before)[1] < self.bottom - BLANK_SPACE
        is_sunk = _extent(after)[0] > self.top + BLANK_SPACE
        largest = max(row.style.size for band in after.bands[:EDGE_BANDS] for row in band)
        has_ended = any(band[-1].text[-1] in SENTENCE_ENDS for band in before.bands[-EDGE_BANDS:])
        is_large = largest > LARGE_TYPE * self.size
        return (is_short or has_ended) and is_short + is_sunk + is_large >= 2


def _extent(page: StudiedPage) -> tuple[float, float]:
    first, last = page.bands[EDGE_BANDS - 1][0], page.bands[-EDGE_BANDS][0]
    return first.top / page.height, last.bottom / page.height
