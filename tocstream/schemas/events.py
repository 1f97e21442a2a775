"""Everything that travels between stages, except the `toc` topic's `Record`.

Events hold references into the store, never images. Each may arrive twice, late or out of order:
a `stamp` (the sender's clock, in microseconds) decides which of two statements is the newer.
"""

from typing import ClassVar, Literal

from msgspec import Struct

from tocstream.schemas.layout import Quality
from tocstream.schemas.record import SCHEMA_VERSION, FailureKind, Round


class Message(Struct, kw_only=True, frozen=True, tag_field="type", tag=True):
    topic: ClassVar[str]
    schema_version: int = SCHEMA_VERSION
    book_id: str

    @property
    def key(self) -> str:
        return self.book_id


class Source(Struct, frozen=True, kw_only=True):
    """A page's master: a file in the store, and the page's index in that file, from 0."""

    key: str
    sha256: str
    index: int = 0


class PageSent(Message, kw_only=True, frozen=True):
    """A page to read. Pages stand in the natural order of their ids until they are moved."""

    topic = "pages"
    page_id: str
    stamp: int
    source: Source
    station: str = ""
    lang: str = "eng"
    expected_pages: int | None = None
    """The length of the book, if the sender knows it."""
    reread: int = 0
    """0 for a first reading; else the version of the reader's weights to read it again with."""

    @property
    def key(self) -> str:
        return f"{self.book_id}/{self.page_id}"


class BookMessage(Message, kw_only=True, frozen=True):
    topic = "book-events"


class PagesAnnounced(BookMessage, kw_only=True, frozen=True):
    """Pages are on their way, so a gap that they leave is no fault. Stamps by page id."""

    pages: dict[str, int]
    station: str = ""


class PageRead(BookMessage, kw_only=True, frozen=True):
    """A page was read, and its layout is in the store."""

    sent: PageSent
    layout: str
    scanned: bool
    verified_share: float | None = None


class PageFailed(BookMessage, kw_only=True, frozen=True):
    """A page could not be read."""

    sent: PageSent
    cause: str
    kind: FailureKind = "input"


class PageRemoved(BookMessage, kw_only=True, frozen=True):
    """A page left the book."""

    page_id: str
    stamp: int


class PageMoved(BookMessage, kw_only=True, frozen=True):
    """A page belongs after another one, or first if `after` is null."""

    page_id: str
    after: str | None
    stamp: int


class BookClosed(BookMessage, kw_only=True, frozen=True):
    """The book is complete. `manifest` gives the stamp of each of its pages, by page id."""

    manifest: dict[str, int]
    stamp: int


class PageCorrected(BookMessage, kw_only=True, frozen=True):
    """An operator says whether a page is a contents page."""

    page_id: str
    is_contents: bool
    stamp: int


class EntryCorrected(BookMessage, kw_only=True, frozen=True):
    """An operator adds, changes or removes an entry. Fields that are null stay as they are.

    "undo" takes back the entry's latest correction. The `was_` fields say how the entry read, to
    find it again if a rescan gives it another id, or to restore it if a rescan loses it.
    """

    action: Literal["add", "change", "remove", "undo"]
    entry_id: str
    stamp: int
    title: str | None = None
    level: int | None = None
    page_id: str | None = None
    was_title: str | None = None
    was_level: int | None = None
    was_page_id: str | None = None


class BookApproved(BookMessage, kw_only=True, frozen=True):
    """An operator has checked the book. It needs no review until a newer page comes."""

    stamp: int


class AdaptationDone(BookMessage, kw_only=True, frozen=True):
    """The answer to `FinishAdapting`: the pages to read again with the weights of `version`.

    `gave_up` says why there is no real answer: training failed, or took too long.
    """

    request: str
    version: int = 0
    rereads: list[str] = []
    rounds: list[Round] = []
    gave_up: str | None = None


class SamplesVerified(Message, kw_only=True, frozen=True):
    """The words of one scan, cut out and judged by the verifier, are in the store."""

    topic = "ocr-samples"
    sent: PageSent
    samples: str
    words: int
    verified: int


class FinishAdapting(Message, kw_only=True, frozen=True):
    """All pages of a closed book are read. `pages` gives the stamp of each scan, by page id."""

    topic = "ocr-samples"
    request: str
    pages: dict[str, int]


class ModelUpdated(Message, kw_only=True, frozen=True):
    """A round of training ended. `weights` is the store key of the book's reader from now on."""

    topic = "model-updates"
    station: str
    weights: str
    round: Round


class PageClassified(Message, kw_only=True, frozen=True):
    """The page tree's verdict on a page, with the measures that the monitor watches."""

    topic = "page-classes"
    page_id: str
    stamp: int
    page: int
    station: str
    is_contents: bool
    probability: float
    tree_version: int
    features: dict[str, float]
    quality: Quality | None = None
    verified_share: float | None = None

    @property
    def key(self) -> str:
        return self.station


class BookChecked(Message, kw_only=True, frozen=True):
    """How a finished book bore out what was said of its pages as they came.

    `tree_error` is 1 minus the F1 on contents pages, and `shipped_error` the same for the shipped
    tree. `mistakes` are the pages that the tree got wrong, and `overruled` those of them that an
    operator corrected. `confirmed_share` is the share of the printed entries found as headings,
    `features` holds means over the pages, and `samples` are pages to look at.
    """

    topic = "page-classes"
    station: str
    tree_version: int
    tree_error: float | None = None
    shipped_error: float | None = None
    mistakes: list[str] = []
    overruled: list[str] = []
    confirmed_share: float | None = None
    features: dict[str, float] = {}
    samples: list[str] = []

    @property
    def key(self) -> str:
        return self.station


class PageLabelled(Message, kw_only=True, frozen=True):
    """What a page truly is, by the book's body or by an operator. Null withdraws the label.

    An operator's label outranks the body's; otherwise the book's higher `revision` stands.
    `predicted` is what the tree of `tree_version` said.
    """

    topic = "labels"
    page_id: str
    revision: int
    is_contents: bool | None
    by_operator: bool = False
    features: dict[str, float] = {}
    predicted: bool = False
    tree_version: int = 0

    @property
    def key(self) -> str:
        return f"{self.book_id}/{self.page_id}"


class Alert(Message, kw_only=True, frozen=True):
    """Something needs a person. The same `id` comes again with `active` false when it clears."""

    topic = "alerts"
    id: str
    signal: str
    station: str
    message: str
    page_ids: list[str]
    change: float | None = None
    active: bool = True

    @property
    def key(self) -> str:
        return self.id


class DeadLetter(Message, kw_only=True, frozen=True):
    """An event that a stage gave up on: where it came from, its text and the cause.

    The same `id` comes again as `resolved` once it is replayed, or its page rescanned or removed.
    """

    topic = "dead-letters"
    id: str
    source_topic: str
    page_id: str | None = None
    payload: str
    cause: str
    resolved: bool = False

    @property
    def key(self) -> str:
        return self.id
