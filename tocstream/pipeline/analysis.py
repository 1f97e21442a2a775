"""A book's pages in, its table of contents out. Deterministic, and about linear in pages."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from pathlib import Path

from tocstream.models.headings.model import HeadingModel, decode_model, shipped_model
from tocstream.models.page_kind.tree import PageTree, shipped_tree
from tocstream.pipeline.outline import Evidence, classify_page, decide, gather, nest
from tocstream.schemas.errors import InputError, UsageError
from tocstream.schemas.layout import Box
from tocstream.schemas.record import Entry
from tocstream.toc.body import Body
from tocstream.toc.bookmarks import believed_bookmarks, is_our_own, with_bookmarks
from tocstream.toc.page import BLANK, StudiedPage, study_page
from tocstream.toc.rows import Row
from tocstream.toc.sections import Section
from tocstream.toc.text import fold

__all__ = [
    "Analysis",
    "Models",
    "StudiedPage",
    "analyse_book",
    "classify_page",
    "load_models",
    "study_page",
]

_SURE_CONFIDENCE = 0.8
_DOUBTFUL_SHARE_GUESSED = 0.4
_DOUBTFUL_SHARE_FOUND = 0.7
_DOUBTFUL_SHARE_UNPLACED = 0.1
_PAGES_WITHOUT_HEADINGS = 4  # a book this short may well have none


@dataclass(frozen=True)
class Models:
    tree: PageTree
    headings: HeadingModel


@dataclass(frozen=True)
class Analysis:
    """Pages count from 1, and boxes are in fractions of the page."""

    entries: list[Entry]
    toc_pages: list[int]
    labels: list[str | None]
    furniture: list[list[Box]]
    review_reasons: list[str]
    verified: dict[int, bool]
    """Pages that the body has shown to be contents, or not to be."""
    confirmed_share: float | None = None
    """Of the printed entries, those found as headings. None without printed contents."""


@cache
def load_models(path: Path | None) -> Models:
    """The shipped models, or with `path` the heading model that `tocstream train` wrote there."""
    if path is None:
        return Models(shipped_tree(), shipped_model())
    try:
        return Models(shipped_tree(), decode_model(path.read_bytes()))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def analyse_book(
    pages: Sequence[StudiedPage | None], models: Models, corrections: Mapping[int, bool]
) -> Analysis:
    """None stands for a page that is unread or failed. `corrections` say which are contents."""
    evidence = gather([page or BLANK for page in pages], models.tree, corrections)
    sections = decide(evidence, models.headings)
    if bookmarks := believed_bookmarks(evidence.finder):
        sections = with_bookmarks(sections, bookmarks, evidence.finder)
        nest(evidence.body, sections, models.headings.nests)
    return report(evidence, sections)


def report(evidence: Evidence, sections: Sequence[Section]) -> Analysis:
    body, contents = evidence.body, evidence.contents
    entries = [
        _entry(section, identity, body)
        for section, identity in zip(sections, _identities(sections), strict=True)
    ]
    return Analysis(
        entries=entries,
        toc_pages=sorted(
            index + 1 for run in contents.runs if not run.local for index in run.pages
        ),
        labels=[
            str(label) if label and not is_our_own(body) else page.layout.declared_label
            for page, label in zip(body.pages, body.labels, strict=True)
        ],
        furniture=[
            [_outline([row], page) for row in rows]
            for page, rows in zip(body.pages, body.furniture, strict=True)
        ],
        review_reasons=_doubts(evidence, entries),
        verified={index + 1: kind for index, kind in sorted(contents.verified.items())},
        confirmed_share=contents.confirmed_share if contents.runs else None,
    )


def _identities(sections: Sequence[Section]) -> list[str]:
    """Ids come from the titles, and not from pages or levels, which later pages may change.

    A title that recurs is told apart by the title before it.
    """
    uses: Counter[str] = Counter()
    identities, previous = [], ""
    for section in sections:
        name = title = fold(section.printed.title if section.printed else section.title)
        if uses[name]:
            name = f"{previous}/{name}"
        uses[name] += 1
        identities.append(blake2b(f"{name}/{uses[name]}".encode(), digest_size=6).hexdigest())
        previous = title
    return identities


def _entry(section: Section, identity: str, body: Body) -> Entry:
    page, heading, printed = section.page, section.heading, section.printed
    label = (body.labels[page] if page is not None else None) or (printed and printed.label)
    witnesses = {
        "contents": printed is not None,
        "heading": heading is not None,
        "page_number": section.place is not None and section.place.labelled,
        "bookmark": section.bookmark_level is not None,
    }
    return Entry(
        id=identity,
        level=section.level,
        title=section.title,
        number=section.number.text if section.number else None,
        author=printed.author if printed else None,
        page=None if page is None else page + 1,
        page_label=str(label) if label else None,
        box=_outline(heading.rows, body.pages[heading.page]) if heading else None,
        confidence=round(section.confidence, 2),
        evidence=[name for name, speaks in witnesses.items() if speaks],
    )


def _outline(rows: Sequence[Row], page: StudiedPage) -> Box:
    def share(value: float, whole: float) -> float:
        return round(min(max(value / whole, 0.0), 1.0), 4)

    return (
        share(min(row.left for row in rows), page.width),
        share(min(row.top for row in rows), page.height),
        share(max(row.right for row in rows), page.width),
        share(max(row.bottom for row in rows), page.height),
    )


def _doubts(evidence: Evidence, entries: Sequence[Entry]) -> list[str]:
    if not entries:
        long = len(evidence.body.pages) > _PAGES_WITHOUT_HEADINGS
        return ["no contents or headings were found"] if long else []
    reasons = []
    unplaced = sum(entry.page is None for entry in entries)
    if unplaced > _DOUBTFUL_SHARE_UNPLACED * len(entries):
        reasons.append(f"{unplaced} of the printed entries could not be placed on a page")
    elif evidence.contents.runs and evidence.contents.confirmed_share < _DOUBTFUL_SHARE_FOUND:
        share = evidence.contents.confirmed_share
        reasons.append(f"only {share:.0%} of the printed entries were found as headings")
    guessed = sum(
        entry.evidence == ["heading"] and not entry.number and entry.confidence < _SURE_CONFIDENCE
        for entry in entries
    )
    if guessed > _DOUBTFUL_SHARE_GUESSED * len(entries):
        reasons.append(f"{guessed} of the {len(entries)} entries rest on their type alone")
    return reasons
