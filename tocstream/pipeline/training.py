"""Growing the heading model from books whose tables of contents are known."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tocstream.models.headings import features, keeping
from tocstream.models.headings.forest import Forest, Matrix
from tocstream.models.headings.model import HeadingModel
from tocstream.models.headings.nesting import Nesting
from tocstream.pipeline.outline import Evidence, choose
from tocstream.toc.body import Heading
from tocstream.toc.scores import Item, depths, pair_on_pages
from tocstream.toc.sections import Section, heading_section, in_reading_order, unlisted


class Examples(NamedTuple):
    samples: Matrix
    labels: NDArray[np.bool_]
    weights: NDArray[np.float64]


class Growth(NamedTuple):
    trees: int
    depth: int
    leaf: int
    """The fewest examples in a leaf."""
    choice: float
    """The share of the features that each split may choose from."""


_FLAWS = ("caption", "continued", "run_in", "starts_symbol", "beside", "ends_open", "ends_stop")
_UNJUDGED_WEIGHT = 0.3

LOOKS = Growth(trees=128, depth=18, leaf=4, choice=0.08)
NESTS = Growth(trees=20, depth=12, leaf=4, choice=0.3)
KEEPS = Growth(trees=40, depth=10, leaf=20, choice=0.35)


@dataclass(frozen=True)
class Lesson:
    """A book, and the table of contents that it should yield."""

    evidence: Evidence
    reference: Sequence[Item]

    @cached_property
    def levels(self) -> dict[Heading, int]:
        """The true level of each heading that the reference names."""
        listed = self.evidence.listed
        others = [heading_section(h) for h in unlisted(self.evidence.headings, listed)]
        sections = listed + sorted(others, key=lambda s: -s.heading.style.size if s.heading else 0)
        true = depths(self.reference)
        pairs = pair_on_pages(self.reference, as_items(sections))
        return {h: true[wanted] for n, wanted in pairs.items() if (h := sections[n].heading)}

    @property
    def is_usable(self) -> bool:
        return bool(self.looks.labels.any() and len(self.nests.labels))

    @cached_property
    def looks(self) -> Examples:
        """A heading is one that the reference or the printed contents name, or is `presumed`."""
        headings = self.evidence.headings
        named = {s.heading for s in self.evidence.listed if s.run == 0} | set(self.levels)
        known = np.array([heading in named for heading in headings], bool)
        presumed = np.array([heading in self.presumed for heading in headings], bool) & ~known
        weights = _even_weights(len(known), known.sum() + presumed.sum() / 2)
        labels = known | presumed
        styles = features.style_groups(headings)
        doubtful = ~labels & (np.bincount(styles, presumed) > np.bincount(styles) / 3)[styles]
        complete = (known.sum() + 1) / (labels.sum() + 1)
        weights *= np.where(presumed, 0.5, np.where(doubtful, 0.1, np.where(known, 1, complete)))
        return Examples(self.evidence.features, labels, weights)

    @cached_property
    def presumed(self) -> set[Heading]:
        """References stop at some depth. Calling the plain headings below it "no heading" would
        teach the forest to miss them, so they are presumed to be headings, at half weight."""
        f = dict(zip(features.FEATURES, self.evidence.features.T, strict=True))
        displayed = (f["bold"] > 0) | (f["size"] > 1.08) | (f["parent"] > 0)
        titular = (f["length"] < 100) & (f["letters"] > 0.5) & (f["width"] < 0.98)
        flawed = sum(f[name] for name in _FLAWS) > 0
        habitual = (f["style_count"] > 1) & (f["style_per_page"] < 6) & (f["style_ends_stop"] < 0.3)
        over_text = (f["style_prose_distance"] < 1.5) & (f["prose_distance"] < 3)
        spaced = (f["above"] > 1.25) & (f["style_beside"] < 0.2) & (f["page"] > 0)
        chosen = displayed & titular & ~flawed & habitual & over_text & spaced
        return set(compress(self.evidence.headings, chosen))

    @cached_property
    def nests(self) -> Examples:
        """The pairs that nesting meets: with the printed contents, with their top, and without."""
        listed = [s for s in self.evidence.listed if s.heading in self.levels]
        top = min((self.levels[s.heading] for s in listed if s.heading), default=0)
        variants = [listed, [s for s in listed if s.heading and self.levels[s.heading] == top], []]
        return join(self._pairs(variant) for variant in (variants if listed else [[], []]))

    def _pairs(self, listed: list[Section]) -> Examples:
        taken = {section.heading for section in listed}
        others = [heading_section(h) for h in self.levels if h not in taken]
        sections = in_reading_order(listed + others)
        levels = [self.levels[section.heading] for section in sections if section.heading]
        pairs = Nesting(self.evidence.body, sections)
        counts: Counter[tuple[float, ...]] = Counter()
        open_sections: list[int] = []
        for n, level in enumerate(levels):
            counts.update((*pairs.features(a, n), levels[a] < level) for a in open_sections)
            open_sections = [*(a for a in open_sections if levels[a] < level), n]
        table = np.array(list(counts), np.float32).reshape(len(counts), -1 if counts else 1)
        weights = _even_weights(len(counts), len(levels)) * np.array(list(counts.values()))
        return Examples(table[:, :-1], table[:, -1] > 0, weights)

    def keeps(self, looks: Forest, nests: Forest) -> Examples:
        """Sections below the depth of the reference are judged by their looks, at less weight."""
        both = (self.evidence, self.evidence.without_contents())
        return join(self._keeps(evidence, looks, nests) for evidence in both)

    def _keeps(self, evidence: Evidence, looks: Forest, nests: Forest) -> Examples:
        sections = choose(evidence, looks, nests)
        pairs = pair_on_pages(self.reference, as_items(sections))
        true = depths(self.reference)
        shifts = Counter(sections[n].level - true[wanted] for n, wanted in pairs.items())
        deepest = max(true, default=0) + max(shifts, key=shifts.__getitem__, default=0)
        judged = [s.level <= deepest or n in pairs for n, s in enumerate(sections)]
        labels = [
            n in pairs
            if judged[n]
            else s.run == 0 or s.heading in self.presumed or s.probability > 0.6
            for n, s in enumerate(sections)
        ]
        weights = _even_weights(len(sections), len(self.reference))
        if self.evidence.listed and not evidence.listed:
            weights *= _UNJUDGED_WEIGHT
        return Examples(
            keeping.keeping_features(sections),
            np.array(labels, bool),
            np.where(judged, weights, weights * _UNJUDGED_WEIGHT),
        )


def as_items(sections: Iterable[Section]) -> list[Item]:
    return [Item(s.title, s.level, None if s.page is None else s.page + 1) for s in sections]


def _even_weights(count: int, headings: int) -> NDArray[np.float64]:
    """A book with many headings says more than one with few, but not in proportion."""
    return np.full(count, (headings + 10.0) ** -0.7)


def join(parts: Iterable[Examples]) -> Examples:
    filled = [part for part in parts if len(part.labels)]
    if not filled:
        return Examples(np.zeros((0, 0), np.float32), np.zeros(0, bool), np.zeros(0))
    return Examples(*map(np.concatenate, zip(*filled, strict=True)))


def grow_forest(examples: Examples, growth: Growth) -> Forest:
    from sklearn.ensemble import RandomForestClassifier

    estimator = RandomForestClassifier(
        n_estimators=growth.trees,
        max_depth=growth.depth,
        min_samples_leaf=growth.leaf,
        max_features=growth.choice,
        criterion="entropy",
        random_state=0,
    )
    return Forest.from_estimator(estimator.fit(*examples))


def grow_model(lessons: Sequence[Lesson], folds: Sequence[int]) -> HeadingModel:
    """Confidence is learned from what forests say of books that they have not seen: those of
    the same fold are left out."""
    keeps = []
    for fold in sorted(set(folds)):
        seen = [lesson for lesson, own in zip(lessons, folds, strict=True) if own != fold]
        forests = _grow_pair(seen, LOOKS._replace(trees=LOOKS.trees // 4))
        keeps += [x.keeps(*forests) for x, own in zip(lessons, folds, strict=True) if own == fold]
    return HeadingModel(*_grow_pair(lessons, LOOKS), grow_forest(join(keeps), KEEPS))


def _grow_pair(lessons: Sequence[Lesson], looks: Growth) -> tuple[Forest, Forest]:
    return (
        grow_forest(join(lesson.looks for lesson in lessons), looks),
        grow_forest(join(lesson.nests for lesson in lessons), NESTS),
    )
