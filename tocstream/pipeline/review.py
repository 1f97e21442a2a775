"""What a book shows about the page tree: labels for the learner, and a summary for the monitor."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import msgspec

from tocstream.models.page_kind import FEATURES, PageTree, shipped_tree
from tocstream.models.page_kind.tree import LIKELY_CONTENTS
from tocstream.pipeline.analysis import Analysis, StudiedPage, classify_page
from tocstream.pipeline.ledger import Ledger
from tocstream.pipeline.stage import Publish
from tocstream.pipeline.store import Store, book_key, digest
from tocstream.schemas.events import BookChecked, PageLabelled

IN_DOUBT = ""
"""In place of a label's digest while it is being published."""


@dataclass(frozen=True)
class Review:
    """A book as one analysis saw it, with the tree that it was given."""

    ledger: Ledger
    pages: Sequence[StudiedPage | None]
    analysis: Analysis
    tree: PageTree
    tree_version: int

    def labels(self, *, is_final: bool) -> dict[str, PageLabelled]:
        """By page id. Until the book is final, only operators are believed."""
        ledger = self.ledger
        verified = self.analysis.verified if is_final else {}
        kinds = {ledger.order[number - 1]: kind for number, kind in verified.items()}
        kinds |= {page_id: said.is_contents for page_id, said in ledger.page_corrections.items()}
        verdicts = {page_id: self._classify(ledger.numbers.get(page_id)) for page_id in kinds}
        return {
            page_id: self._label(page_id, kinds[page_id], verdict[1], verdict[0] >= LIKELY_CONTENTS)
            for page_id, verdict in verdicts.items()
            if verdict
        }

    def withdrawal(self, page_id: str) -> PageLabelled:
        return self._label(page_id, None, {}, False)

    def summary(self, labels: Mapping[str, PageLabelled]) -> BookChecked:
        ledger, analysis = self.ledger, self.analysis
        mistakes = [page_id for page_id, it in labels.items() if it.predicted != it.is_contents]
        rows = [verdict[1] for verdict in map(self._classify, ledger.numbers.values()) if verdict]
        return BookChecked(
            book_id=ledger.book_id,
            station=ledger.station,
            tree_version=self.tree_version,
            tree_error=_error(self.tree, labels.values()),
            shipped_error=_error(shipped_tree(), labels.values()),
            mistakes=mistakes,
            overruled=[page_id for page_id in mistakes if labels[page_id].by_operator],
            confirmed_share=analysis.confirmed_share,
            features={name: fmean(row[name] for row in rows) for name in FEATURES if rows},
            samples=[ledger.order[number - 1] for number in analysis.toc_pages] or ledger.order[:1],
        )

    def _classify(self, number: int | None) -> tuple[float, dict[str, float]] | None:
        if number is None or (page := self.pages[number - 1]) is None:
            return None
        previous = self.pages[number - 2] if number > 1 else None
        return classify_page(page, number, previous, self.tree)

    def _label(
        self, page_id: str, is_contents: bool | None, features: dict[str, float], predicted: bool
    ) -> PageLabelled:
        return PageLabelled(
            book_id=self.ledger.book_id,
            page_id=page_id,
            revision=self.ledger.revision,
            is_contents=is_contents,
            by_operator=page_id in self.ledger.page_corrections,
            features=features,
            predicted=predicted,
            tree_version=self.tree_version,
        )


def publish_changes(
    review: Review,
    labels: Mapping[str, PageLabelled],
    store: Store,
    publish: Publish,
    *,
    is_final: bool,
) -> None:
    """Publish the labels that differ from those last published, and withdraw those now gone."""
    key = book_key(review.ledger.book_id, "labels.json")
    known = msgspec.json.decode(store.read(key), type=dict[str, str]) if store.exists(key) else {}
    digests = {i: digest(it.is_contents, it.by_operator, it.features) for i, it in labels.items()}
    wanted = digests if is_final else known | digests
    if changed := [
        page_id for page_id in wanted | known if wanted.get(page_id) != known.get(page_id)
    ]:
        store.write(key, msgspec.json.encode(known | dict.fromkeys(changed, IN_DOUBT)))
        publish([labels.get(page_id) or review.withdrawal(page_id) for page_id in changed])
        store.write(key, msgspec.json.encode(wanted))


def _error(tree: PageTree, labels: Iterable[PageLabelled]) -> float | None:
    """1 minus the F1 on contents pages. None if there are none, in truth or by the tree."""
    pairs = [
        (tree.probability(it.features) >= LIKELY_CONTENTS, bool(it.is_contents)) for it in labels
    ]
    claims = sum(said + truth for said, truth in pairs)
    return sum(said != truth for said, truth in pairs) / claims if claims else None
