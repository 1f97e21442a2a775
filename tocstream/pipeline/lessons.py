"""The labelled pages that the page tree is regrown from, and the test that a new tree must pass."""

import random
from collections.abc import Iterable, Sequence

from msgspec import Struct

from tocstream.models.page_kind import FEATURES, PageTree, Sample, shipped_samples, shipped_tree
from tocstream.models.page_kind.features import is_entry_like
from tocstream.models.page_kind.graft import LEAF_COST, extend
from tocstream.models.page_kind.tree import LIKELY_CONTENTS

SHELF_PAGES = 250
CRITERIA = "hellinger", "info_gain"
"""Tried in turn. The first generalises better, but River scores a clean split by it as 0."""
ALLOWED_SETBACK = 0.005
"""The share of the fixed samples that a new tree may get wrong beyond the first tree's."""


class Lessons(Struct):
    """The newest pages of each kind. Rare kinds have shelves of their own, so they stay longer."""

    features: tuple[str, ...] = FEATURES
    shelves: dict[str, dict[str, tuple[tuple[float, ...], bool]]] = {}

    def __post_init__(self) -> None:
        if self.features != FEATURES:  # stored by a release that measured pages otherwise
            self.features, self.shelves = FEATURES, {}

    def add(self, name: str, sample: Sample, *, is_hard: bool) -> None:
        """`is_hard` says that the serving tree gets the page wrong."""
        features, is_contents = sample
        kind = "contents" if is_contents else "look-alike" if is_entry_like(features) else "plain"
        shelf = self.shelves.setdefault("hard" if is_hard else kind, {})
        shelf[name] = tuple(features[each] for each in FEATURES), is_contents
        if len(shelf) > SHELF_PAGES:
            del shelf[next(iter(shelf))]

    def remove(self, name: str) -> bool | None:
        """Returns the label that the page had, if it was here."""
        return next((it.pop(name)[1] for it in self.shelves.values() if name in it), None)

    def samples(self) -> list[Sample]:
        rows = (row for shelf in self.shelves.values() for row in shelf.values())
        return [Sample(dict(zip(FEATURES, row, strict=True)), kind) for row, kind in rows]


class Scores(Struct, frozen=True, kw_only=True):
    """A tree's size, and its errors on the fixed samples and on the lessons."""

    leaves: int
    fixed_errors: int
    fixed_samples: int
    learned_errors: int
    learned_samples: int

    @property
    def cost(self) -> float:
        return self.fixed_errors + self.learned_errors + LEAF_COST * self.leaves


class Candidate(Struct, frozen=True):
    tree: PageTree
    scores: Scores
    accepted: bool


class Syllabus(Struct, frozen=True):
    """What learning starts from: the samples that never change, and the tree that they grew."""

    fixed: Sequence[Sample]
    first: PageTree

    def score(self, tree: PageTree, learned: Sequence[Sample] = ()) -> Scores:
        return Scores(
            leaves=sum(node.feature is None for node in tree.nodes),
            fixed_errors=len(mistakes(tree, self.fixed)),
            fixed_samples=len(self.fixed),
            learned_errors=len(mistakes(tree, learned)),
            learned_samples=len(learned),
        )

    def regrow(self, lessons: Lessons, serving: PageTree) -> Candidate | None:
        """The tree fitted to all samples, or None if that is no better. Deterministic."""
        learned, rng = lessons.samples(), random.Random(repr(lessons))
        tree = serving
        for criterion in CRITERIA:
            tree = extend(tree, [*self.fixed, *learned], rng, criterion)
            if not mistakes(tree, learned):
                break
        scores = self.score(tree, learned)
        if scores.cost >= self.score(serving, learned).cost:
            return None
        setback = scores.fixed_errors - self.score(self.first).fixed_errors
        return Candidate(tree, scores, accepted=setback <= ALLOWED_SETBACK * len(self.fixed))


def is_wrong(tree: PageTree, sample: Sample) -> bool:
    return (tree.probability(sample.features) >= LIKELY_CONTENTS) != sample.is_contents


def mistakes(tree: PageTree, samples: Iterable[Sample]) -> list[Sample]:
    return [sample for sample in samples if is_wrong(tree, sample)]


def shipped_syllabus() -> Syllabus:
    return Syllabus(shipped_samples(), shipped_tree())
