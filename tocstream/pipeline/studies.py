"""A bounded cache of pages that have been prepared for analysis."""

from collections import OrderedDict
from collections.abc import Sequence

from tocstream.pipeline.analysis import StudiedPage, study_page
from tocstream.pipeline.ledger import Ledger
from tocstream.pipeline.library import Library

CACHED_PAGES = 5000


class Studies:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._pages: OrderedDict[str, StudiedPage] = OrderedDict()

    def get(self, ledger: Ledger, page_ids: Sequence[str]) -> list[StudiedPage | None]:
        """The pages with these ids; None for one that failed or is still on its way."""
        keys = [reading and reading.layout for reading in map(ledger.reading, page_ids)]
        pages = [self._study(key) if key else None for key in keys]
        while len(self._pages) > CACHED_PAGES:
            self._pages.popitem(last=False)
        return pages

    def forget(self, ledger: Ledger) -> None:
        for reading in ledger.readings():
            self._pages.pop(reading.layout, None)

    def _study(self, key: str) -> StudiedPage:
        if key not in self._pages:
            self._pages[key] = study_page(self._library.layout(key))
        self._pages.move_to_end(key)
        return self._pages[key]
