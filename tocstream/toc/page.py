"""All that can be worked out from one page alone."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from tocstream.models.page_kind.features import own_features
from tocstream.schemas.layout import LAYOUT_VERSION, Layout
from tocstream.toc.contents import Listing, read_listing
from tocstream.toc.numbering import Folio, folio_candidates
from tocstream.toc.passages import Passage, find_passages, usual_spacing
from tocstream.toc.rows import Row, Style, find_bands, reading_order

PLAIN = Style(10.0, False, False, "", 0)


@dataclass(frozen=True)
class StudiedPage:
    layout: Layout
    width: float
    height: float
    scanned: bool
    bands: list[list[Row]]
    passages: list[Passage]
    characters: Counter[Style]
    """How much text is set in each style."""
    spacing: float
    """Between the baselines of running text, in ems."""
    folios: list[Folio]
    """What might be the page's printed number."""
    features: dict[str, float]
    """Those of the page tree's features that depend on this page alone."""

    @cached_property
    def listing(self) -> Listing:
        """The page read as if it were contents."""
        return read_listing(self.bands, self.scanned)


def study_page(layout: Layout) -> StudiedPage:
    """Rebuild a page's rows and passages."""
    scanned = layout.origin == "ocr"
    bands = find_bands(layout)
    rows = reading_order(bands, layout.width)
    characters: Counter[Style] = Counter()
    for row in rows:
        characters[row.style] += len(row.text)
    spacing = usual_spacing(rows)
    body = max(characters, key=characters.__getitem__, default=PLAIN)
    return StudiedPage(
        layout=layout,
        width=layout.width or 1.0,
        height=layout.height or 1.0,
        scanned=scanned,
        bands=bands,
        passages=find_passages(rows, body, spacing, scanned),
        characters=characters,
        spacing=spacing,
        folios=folio_candidates(bands, layout.declared_label),
        features=own_features(bands, body),
    )


BLANK = study_page(
    Layout(
        format_version=LAYOUT_VERSION,
        width=1,
        height=1,
        origin="text",
        lines=[],
        master_size=(1, 1),
    )
)
"""Stands in for a page that is unread or failed."""
