"""Extending a page tree where it errs, and cutting it back where it no longer pays.

A Hoeffding tree splits on what is common, so three odd pages among thousands never earn a split.
Here each leaf that errs gets a Hoeffding tree of its own, shown both classes equally often.
"""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from tocstream.models.page_kind.tree import Node, PageTree, Sample, grow

LEAF_COST = 0.9
"""In errors: what a leaf must save to be kept."""
MAX_DEPTH = 12
NESTED_GRAFTS = 3
GRAFT_SAMPLES = 150
"""Of each class."""


class _Branch(NamedTuple):
    node: Node
    cost: float
    children: tuple["_Branch", ...] = ()


def extend(tree: PageTree, samples: Sequence[Sample], rng: Random) -> PageTree:
    """The tree grafted, counted afresh and pruned. Errors and leaves together never cost more."""

    def fit(tree: PageTree, index: int, own: Sequence[Sample], depth: int, grafts: int) -> _Branch:
        """The cheapest form of the branch at `index`, for the samples that reach it."""
        contents = [sample for sample in own if sample.is_contents]
        others = [sample for sample in own if not sample.is_contents]
        counted = Node(round(len(contents) / (len(own) + 0.5), 4), len(own))
        leaf = _Branch(counted, min(len(contents), len(others)) + LEAF_COST)
        node = tree.nodes[index]
        if not contents or not others or depth == MAX_DEPTH or not (node.feature or grafts):
            return leaf
        if (feature := node.feature) is None:
            stream = rng.choices(contents, k=GRAFT_SAMPLES) + rng.choices(others, k=GRAFT_SAMPLES)
            rng.shuffle(stream)
            return fit(grow(stream), 0, own, depth, grafts - 1)
        lower = [sample for sample in own if sample.features.get(feature, 0) <= node.threshold]
        higher = [sample for sample in own if sample.features.get(feature, 0) > node.threshold]
        if not lower or not higher:
            return fit(tree, node.low if lower else node.high, own, depth, grafts)
        low = fit(tree, node.low, lower, depth + 1, grafts)
        high = fit(tree, node.high, higher, depth + 1, grafts)
        test = replace(counted, feature=feature, threshold=node.threshold)
        return min(leaf, _Branch(test, low.cost + high.cost, (low, high)), key=lambda it: it.cost)

    return PageTree(list(_flatten(fit(tree, 0, samples, 0, NESTED_GRAFTS), 0)))


def _flatten(branch: _Branch, index: int) -> Iterator[Node]:
    if not branch.children:
        yield branch.node
        return
    low = list(_flatten(branch.children[0], index + 1))
    yield replace(branch.node, low=index + 1, high=index + 1 + len(low))
    yield from low
    yield from _flatten(branch.children[1], index + 1 + len(low))
