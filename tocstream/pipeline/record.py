"""From a book's ledger and pages to its record."""

from collections.abc import Sequence

from msgspec.structs import replace

from tocstream.pipeline.analysis import Analysis
from tocstream.pipeline.corrections import correct_entries
from tocstream.pipeline.ledger import Ledger
from tocstream.pipeline.links import link_entries
from tocstream.pipeline.locate import opens_page
from tocstream.schemas.events import PageFailed
from tocstream.schemas.layout import Box, Layout
from tocstream.schemas.record import Entry, FailedPage, PageInfo, Record


def build_record(
    ledger: Ledger,
    analysis: Analysis,
    layouts: Sequence[Layout | None],
    *,
    is_final: bool,
    tree_version: int,
) -> Record:
    failed = [
        FailedPage(page=number, id=page_id, cause=outcome.cause, kind=outcome.kind)
        for page_id, number in ledger.numbers.items()
        if isinstance(outcome := ledger.outcome(page_id), PageFailed)
    ]
    adaptation = ledger.adaptation()
    reasons = list(analysis.review_reasons)
    if failed:
        reasons.append(f"{len(failed)} of {len(layouts)} pages could not be read")
    if adaptation and adaptation.gave_up:
        reasons.append(adaptation.gave_up)
    if ledger.is_approved:
        reasons = []
    described = zip(ledger.order, analysis.labels, analysis.furniture, strict=True)
    pages = [
        PageInfo(page=number, id=page_id, label=label, furniture=furniture)
        for number, (page_id, label, furniture) in enumerate(described, 1)
    ]
    return link_entries(
        Record(
            book_id=ledger.book_id,
            revision=ledger.revision,
            status="final" if is_final else "provisional",
            page_count=len(layouts),
            unread_pages=len(ledger.unread),
            toc_pages=analysis.toc_pages,
            needs_review=bool(reasons),
            review_reasons=reasons,
            station=ledger.station,
            tree_version=tree_version,
            entries=[
                replace(entry, opens_page=_opens_page(entry, layouts, analysis.furniture))
                for entry in correct_entries(analysis.entries, ledger, pages, layouts)
            ],
            pages=pages,
            failed_pages=failed,
            adaptation=adaptation.rounds if adaptation else [],
        )
    )


def _opens_page(
    entry: Entry, layouts: Sequence[Layout | None], furniture: Sequence[Sequence[Box]]
) -> bool:
    layout = layouts[entry.page - 1] if entry.page else None
    if entry.page is None or layout is None:
        return True
    return opens_page(entry.box, layout, furniture[entry.page - 1])
