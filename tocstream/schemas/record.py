"""A book's table of contents: the result of `extract`, and the value of a `toc` event."""

from typing import ClassVar, Literal

from msgspec import Struct

from tocstream.schemas.layout import Box

SCHEMA_VERSION = 1

FailureKind = Literal["input", "setup", "crash"]
"""The page is bad; something such as language data is missing; or reading it crashed or hung."""


class Entry(Struct, kw_only=True):
    """One line of the table of contents.

    `page` counts physical pages from 1, and is null for an entry that could not be placed. `box`
    outlines the heading, in fractions of the upright page. `title` includes its numbering.
    `opens_page` is false if text of the previous section stands above the heading.
    """

    id: str
    parent: str | None = None
    level: int
    title: str
    number: str | None = None
    author: str | None = None
    page: int | None
    page_label: str | None = None
    end_page: int | None = None
    box: Box | None = None
    opens_page: bool = True
    confidence: float = 1.0
    evidence: list[str] = []


class PageInfo(Struct, kw_only=True):
    """A physical page: its place, its identity, its printed label and the entry that it is under.

    `furniture` outlines running heads, feet and page numbers, in fractions of the upright page.
    """

    page: int
    id: str
    label: str | None = None
    section: str | None = None
    furniture: list[Box] = []


class FailedPage(Struct, kw_only=True):
    """A page that could not be read. It keeps its place in the book."""

    page: int
    id: str
    cause: str
    kind: FailureKind = "input"


class Round(Struct, kw_only=True, frozen=True):
    """One round of the reader's training on a book. `version` names the weights that it made."""

    version: int
    samples_verified: int
    estimated_error: float
    share_without_tesseract: float
    kept: bool = True


class Record(Struct, kw_only=True):
    """A whole snapshot of a book. The highest `revision` is all that a consumer needs."""

    topic: ClassVar[str] = "toc"
    schema_version: int = SCHEMA_VERSION
    book_id: str
    revision: int
    status: Literal["provisional", "final"]
    page_count: int
    unread_pages: int = 0
    toc_pages: list[int]
    needs_review: bool
    review_reasons: list[str] = []
    station: str = ""
    tree_version: int = 0
    entries: list[Entry]
    pages: list[PageInfo] = []
    failed_pages: list[FailedPage] = []
    adaptation: list[Round] = []

    @property
    def key(self) -> str:
        return self.book_id
