"""Growing the heading model from books whose tables of contents are known."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tocstream.models.headings.forest import Forest, Matrix
from tocstream.models.headings.keeping import keeping_features
from tocstream.models.headings.nesting import Nesting
from tocstream.pipeline.outline import Evidence, nest, propose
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
    features: float
    """The share of the features that each split may choose from."""


LOOKS = Growth(trees=48, depth=18, leaf=4, features=0.15)
NESTS = Growth(trees=20, depth=12, leaf=4, features=0.3)
KEEPS = Growth(trees=40, depth=9, leaf=25, features=0.35)


@dataclass(frozen=True)
class Lesson:
    """A book, and the table of contents that it should yield."""

    evidence: Evidence
    reference: Sequence[Item]

    @cached_property
    def levels(self) -> dict[Heading, int]:
        """The true level of each heading that the reference names."""
        listed = self.evidence.listed
        others = [heading_section(h, 0.0) for h in unlisted(self.evidence.headings, listed)]
        sections = listed + sorted(others, key=lambda s: -s.heading.style.size if s.heading else 0)
        true = depths(self.reference)
        pairs = pair_on_pages(self.reference, as_items(sections))
        return {h: true[wanted] for n, wanted in pairs.items() if (h := sections[n].heading)}

    @cached_property
    def looks(self) -> Examples:
        """A heading is one that the reference or the printed contents name."""
        headings = self.evidence.headings
        named = {section.heading for section in self.evidence.listed} | set(self.levels)
        labels = np.array([heading in named for heading in headings], bool)
        return Examples(self.evidence.features, labels, _even_weights(len(labels), labels.sum()))

    @cached_property
    def nests(self) -> Examples:
        """The pairs that nesting meets: with the printed contents, with their top, and without."""
        listed = [s for s in self.evidence.listed if s.heading in self.levels]
        top = min((self.levels[s.heading] for s in listed if s.heading), default=0)
        variants = [listed, [s for s in listed if s.heading and self.levels[s.heading] == top], []]
        return join(self._pairs(variant) for variant in (variants if listed else [[], []]))

    def _pairs(self, listed: list[Section]) -> Examples:
        taken = {section.heading for section in listed}
        others = [heading_section(h, 0.0) for h in self.levels if h not in taken]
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
        """Sections below the depth of the reference say nothing, and are left out."""
        sections = propose(self.evidence, looks)
        nest(self.evidence.body, sections, nests)
        pairs = pair_on_pages(self.reference, as_items(sections))
        true = depths(self.reference)
        shifts = Counter(sections[n].level - true[wanted] for n, wanted in pairs.items())
        deepest = max(true, default=0) + max(shifts, key=shifts.__getitem__, default=0)
        judged = [n for n, s in enumerate(sections) if s.level <= deepest or n in pairs]
        return Examples(
            keeping_features(sections, self.evidence.contents)[judged],
            np.array([n in pairs for n in judged], bool),
            _even_weights(len(judged), len(self.reference)),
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
        max_features=growth.features,
        criterion="entropy",
        random_state=0,
    )
    return Forest.from_estimator(estimator.fit(*examples))
