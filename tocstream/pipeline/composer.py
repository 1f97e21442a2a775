"""What assembly says about a book: the class of each page as it comes, and the record."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from tocstream.models.page_kind.tree import LIKELY_CONTENTS
from tocstream.pipeline.alarms import Alarms
from tocstream.pipeline.analysis import analyse_book, classify_page, load_models
from tocstream.pipeline.ledger import Ledger
from tocstream.pipeline.library import Library
from tocstream.pipeline.links import cut_depth
from tocstream.pipeline.record import build_record
from tocstream.pipeline.review import Review, publish_changes
from tocstream.pipeline.stage import Publish
from tocstream.pipeline.studies import Studies
from tocstream.pipeline.trees import Trees
from tocstream.schemas.errors import UnavailableError
from tocstream.schemas.events import PageClassified, PageRead
from tocstream.schemas.settings import Settings
from tocstream.schemas.topics import Event

log = logging.getLogger(__name__)

CACHED_PINS = 1000


class Composer:
    def __init__(self, library: Library, settings: Settings, *, live: bool) -> None:
        self._library, self._settings, self._live = library, settings, live
        self._models = load_models(settings.model)
        self._studies = Studies(library)
        self._learns = live and settings.learn
        self._trees = Trees(library.store)
        self._pin = lru_cache(CACHED_PINS)(self._trees.pin)
        self.alarms = Alarms(library.store, self._studies)

    def receive(self, ledger: Ledger, arrivals: Sequence[PageRead]) -> list[Event]:
        """Study the pages that have come, and tell of those that are the newest first readings."""
        current = [page for page in arrivals if ledger.reading(page.sent.page_id) == page]
        self._studies.get(ledger, [page.sent.page_id for page in current])
        if not self._live:
            return []
        self.alarms.note(ledger, current)
        return [self._classify(ledger, page) for page in current if not page.sent.reread]

    def publish(self, ledger: Ledger, publish: Publish, *, is_final: bool) -> None:
        faults = self.alarms.check_book(ledger, publish, is_final=is_final)
        review = self._analyse(ledger)
        review.analysis.review_reasons.extend(faults)
        layouts = [page.layout if page else None for page in review.pages]
        record = build_record(
            ledger, review.analysis, layouts, is_final=is_final, tree_version=review.tree_version
        )
        record = cut_depth(record, self._settings.depth)
        if not self._live:
            publish([record])
        elif self._library.save_record(record):
            publish([record])
            self._report(review, publish, is_final)
        if is_final:
            self._studies.forget(ledger)

    def _classify(self, ledger: Ledger, arrival: PageRead) -> PageClassified:
        sent = arrival.sent
        number = ledger.numbers[sent.page_id]
        *before, page = self._studies.get(ledger, ledger.order[max(0, number - 2) : number])
        assert page is not None
        previous = before[0] if before else None
        # An image among digital pages says nothing of a scanner.
        is_picture = previous is not None and previous.layout.quality is None
        version = self._tree_version(ledger)
        probability, features = classify_page(page, number, previous, self._trees.tree(version))
        return PageClassified(
            book_id=sent.book_id,
            page_id=sent.page_id,
            stamp=sent.stamp,
            page=number,
            station=sent.station,
            is_contents=probability >= LIKELY_CONTENTS,
            probability=probability,
            tree_version=version,
            features=features,
            quality=None if is_picture else page.layout.quality,
            verified_share=arrival.verified_share,
        )

    def _tree_version(self, ledger: Ledger) -> int:
        return self._pin(ledger.book_id) if self._learns else 0

    def _analyse(self, ledger: Ledger) -> Review:
        corrections = {
            ledger.numbers[page_id]: correction.is_contents
            for page_id, correction in ledger.page_corrections.items()
            if page_id in ledger.numbers
        }
        version = self._tree_version(ledger)
        models = replace(self._models, tree=self._trees.tree(version))
        try:
            pages = self._studies.get(ledger, ledger.order)
            analysis = analyse_book(pages, models, corrections)
        except UnavailableError:
            raise
        except Exception as error:  # one book must not stop the line
            log.exception("the contents of %r could not be built", ledger.book_id)
            pages = [None] * len(ledger.order)
            analysis = analyse_book(pages, models, {})
            analysis.review_reasons[:] = [f"the contents could not be built: {error!r}"]
        return Review(ledger, pages, analysis, models.tree, version)

    def _report(self, review: Review, publish: Publish, is_final: bool) -> None:
        """Tell the monitor and the learner what the book has shown."""
        labels = review.labels(is_final=is_final)
        if is_final:
            publish([review.summary(labels)])
        if self._learns and (labels or is_final):
            publish_changes(review, labels, self._library.store, publish, is_final=is_final)
