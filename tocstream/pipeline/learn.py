"""The learn stage: it tests the page tree on each label, keeps the label, and regrows the tree."""

import logging
import time
from collections.abc import Sequence
from time import monotonic

from msgspec import Struct, field

from tocstream.models.page_kind import FEATURES, PageTree, Sample, shipped_tree
from tocstream.pipeline.child import Child, CrashError
from tocstream.pipeline.journal import Journal, Mark
from tocstream.pipeline.lessons import Candidate, Lessons, is_wrong, shipped_syllabus
from tocstream.pipeline.stage import Owns, Publish, Stage
from tocstream.pipeline.store import Store, digest
from tocstream.pipeline.trees import PREFIX, Choice, Trees
from tocstream.schemas.errors import InputError
from tocstream.schemas.events import PageLabelled
from tocstream.schemas.topics import Event

log = logging.getLogger(__name__)

STATE_KEY = f"{PREFIX}/state"
KEPT_TALLIES = 400
RANK_FIELDS = 2
NO_COUNTS = (0,) * 5
SETTLE_SECONDS = 0.5  # for the rest of a book's labels
REST = 2  # seconds between regrowings, for each second that one takes
REGROW_TIMEOUT_SECONDS = 300
CHILD_IDLE_SECONDS = 20
RETRY_SECONDS = 60


class Tally(Struct, frozen=True, array_like=True):
    """Running totals over the labelled pages, each judged before it was learned from."""

    time: float = 0
    version: int = 0
    pages: int = 0
    errors: int = 0
    shipped_errors: int = 0
    contents: int = 0
    missed: int = 0
    """Contents pages that were taken for others."""

    @property
    def counts(self) -> list[int]:
        return [self.pages, self.errors, self.shipped_errors, self.contents, self.missed]


class _State(Struct):
    lessons: Lessons = field(default_factory=Lessons)
    tallies: list[Tally] = field(default_factory=lambda: [Tally()])
    is_stale: bool = False
    """Whether a label has come that the serving tree does not account for."""
    rollback: str = ""


class Learner(Stage):
    name, topic = "learn", "labels"

    def __init__(self, store: Store) -> None:
        self._journal = Journal(store, STATE_KEY, _State)
        self._trees = Trees(store)
        self._child = Child()
        self._is_owner = False
        self._due_at: float | None = None
        self._rested_at = 0.0

    def handle(self, events: Sequence[PageLabelled]) -> list[Event]:
        with self._journal.change() as state:
            self._obey_rollback(state)
            version = self._trees.serving()
            counts = state.tallies[-1].counts
            for label in events:
                mark, before = _mark(label), self._journal.recall(label.book_id, label.page_id)
                if before is None or mark[:RANK_FIELDS] > before[:RANK_FIELDS]:
                    self._journal.mark(label.book_id, label.page_id, mark)
                    self._keep(state, label, self._trees.tree(version))
                    counts = _recount(counts, before, mark)
            _add_tally(state.tallies, Tally(time.time(), version, *counts))
        return []

    def tick(self, publish: Publish) -> None:
        if self._is_owner and self._journal.state.is_stale:
            self._due_at = self._due_at or max(monotonic() + SETTLE_SECONDS, self._rested_at)
            if monotonic() >= self._due_at:
                self._regrow()
                self._due_at = None
        elif monotonic() > self._rested_at + CHILD_IDLE_SECONDS:
            self._child.stop()

    def assign(self, owns: Owns) -> None:
        self._journal.forget()
        self._is_owner = owns("")  # there is one partition, so any key tells

    def close(self) -> None:
        self._child.close()

    def _keep(self, state: _State, label: PageLabelled, tree: PageTree) -> None:
        name = digest(label.book_id, label.page_id)
        was_contents = state.lessons.remove(name)
        state.is_stale |= was_contents not in (None, label.is_contents)
        if label.is_contents is not None:
            sample = Sample(label.features, label.is_contents)
            is_news = is_wrong(tree, sample)
            state.lessons.add(name, sample, is_hard=is_news)
            state.is_stale |= is_news

    def _obey_rollback(self, state: _State) -> None:
        order = self._trees.last_rollback()
        if order.rollback != state.rollback:
            state.lessons, state.is_stale = self._trees.lessons(order.version), False
            state.rollback = order.rollback

    def _regrow(self) -> None:
        started = monotonic()
        try:
            with self._journal.change() as state:
                self._obey_rollback(state)
                if state.is_stale:
                    self._offer(state, self._trees.tree(self._trees.serving()))
                state.is_stale = False
            self._rested_at = monotonic() + REST * (monotonic() - started)
        except CrashError as error:
            log.warning("the page tree was not regrown: %s", error)
            self._rested_at = monotonic() + RETRY_SECONDS

    def _offer(self, state: _State, serving: PageTree) -> None:
        lessons, timeout = state.lessons, REGROW_TIMEOUT_SECONDS
        if candidate := self._child.call(_regrow_shipped, lessons, serving, timeout=timeout):
            version = self._trees.add(candidate, lessons, state.tallies[-1].pages)
            if candidate.accepted:
                self._trees.serve(Choice(version, state.rollback))


def accuracy(store: Store) -> list[Tally]:
    """The running totals over time, from zero. Thinned evenly to `KEPT_TALLIES`."""
    return Journal(store, STATE_KEY, _State).peek().tallies


def _regrow_shipped(lessons: Lessons, serving: PageTree) -> Candidate | None:
    return shipped_syllabus().regrow(lessons, serving)


def _mark(label: PageLabelled) -> Mark:
    """The label's rank, then what it adds to each count of a `Tally`."""
    rank = label.by_operator, label.revision
    if label.is_contents is None:
        return *map(int, rank), *NO_COUNTS
    if missing := set(FEATURES) - label.features.keys():
        raise InputError(f"the label lacks the feature {min(missing)}")
    is_error = label.predicted != label.is_contents
    is_shipped_error = is_wrong(shipped_tree(), Sample(label.features, label.is_contents))
    counts = 1, is_error, is_shipped_error, label.is_contents, label.is_contents and is_error
    return tuple(map(int, (*rank, *counts)))


def _recount(counts: Sequence[int], before: Mark | None, after: Mark) -> list[int]:
    """A page counts once: its new label takes back what its old one added."""
    old = before[RANK_FIELDS:] if before else NO_COUNTS
    return [n - a + b for n, a, b in zip(counts, old, after[RANK_FIELDS:], strict=True)]


def _add_tally(tallies: list[Tally], tally: Tally) -> None:
    if tally.counts != tallies[-1].counts:
        tallies.append(tally)
    if len(tallies) > KEPT_TALLIES:
        closest = min(
            range(1, KEPT_TALLIES), key=lambda n: tallies[n + 1].pages - tallies[n - 1].pages
        )
        del tallies[closest]
