"""Extending a page tree where it errs, and cutting it back where it no longer pays.

A Hoeffding tree splits on what is common, so three odd pages among thousands never earn a split.
Here River splits each leaf that errs, shown the two classes in it equally often.
"""

from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from tocstream.models.page_kind.features import FEATURES
from tocstream.models.page_kind.tree import LIKELY_CONTENTS, Node, PageTree, Sample

LEAF_COST = 0.65
"""In errors: what a leaf must save to be kept."""
DOUBT_PAGES = 1.5
"""Counted against contents in each leaf, so that one label, perhaps a wrong one, makes no rule."""
MAX_DEPTH = 12
NESTED_GRAFTS = 6
"""How many splits may be added below one another before any has to pay."""
GRAFT_SAMPLES = 150
"""Of each class."""
BLUR = 0.15
"""Noise on each feature, in its standard deviations, so that a split keeps clear of the pages."""


class _Branch(NamedTuple):
    node: Node
    cost: float
    children: tuple["_Branch", ...] = ()


def extend(
    tree: PageTree, samples: Sequence[Sample], rng: Random, criterion: str = "hellinger"
) -> PageTree:
    """The tree grafted, counted afresh and pruned. Errors and leaves together never cost more."""
    noise = {f: BLUR * float(np.std([s.features.get(f, 0) for s in samples])) for f in FEATURES}

    def fit(tree: PageTree, index: int, own: Sequence[Sample], depth: int, grafts: int) -> _Branch:
        """The cheapest form of the branch at `index`, for the samples that reach it."""
        contents = [sample for sample in own if sample.is_contents]
        others = [sample for sample in own if not sample.is_contents]
        counted = Node(round(len(contents) / (len(own) + DOUBT_PAGES), 4), len(own))
        leaf = _Branch(
            counted, len(others if counted.probability >= LIKELY_CONTENTS else contents) + LEAF_COST
        )
        node = tree.nodes[index]
        if len(contents) < DOUBT_PAGES or not others or depth == MAX_DEPTH:
            return leaf
        if (feature := node.feature) is None:
            if not grafts:
                return leaf
            stream = rng.choices(contents, k=GRAFT_SAMPLES) + rng.choices(others, k=GRAFT_SAMPLES)
            return fit(_stump(stream, noise, rng, criterion), 0, own, depth, grafts - 1)
        lower = [sample for sample in own if sample.features.get(feature, 0) <= node.threshold]
        higher = [sample for sample in own if sample.features.get(feature, 0) > node.threshold]
        if not lower or not higher:
            return fit(tree, node.low if lower else node.high, own, depth, grafts)
        low = fit(tree, node.low, lower, depth + 1, grafts)
        high = fit(tree, node.high, higher, depth + 1, grafts)
        test = replace(counted, feature=feature, threshold=node.threshold)
        return min(leaf, _Branch(test, low.cost + high.cost, (low, high)), key=lambda it: it.cost)

    return PageTree(list(_flatten(fit(tree, 0, samples, 0, NESTED_GRAFTS), 0)))


def _stump(
    stream: Sequence[Sample], noise: Mapping[str, float], rng: Random, criterion: str
) -> PageTree:
    """The one split that a Hoeffding tree makes after these samples, if any, without counts."""
    from river.tree import HoeffdingTreeClassifier
    from river.tree.splitter import GaussianSplitter

    learner = HoeffdingTreeClassifier(
        grace_period=len(stream),
        split_criterion=criterion,
        tau=1,
        leaf_prediction="mc",
        splitter=GaussianSplitter(n_splits=20),
        remove_poor_attrs=True,  # River's native backend lacks this, and does not show its nodes
    )
    for features, is_contents in stream:
        blurred = {f: rng.gauss(features.get(f, 0.0), sigma) for f, sigma in noise.items()}
        learner.learn_one(blurred, is_contents)
    root: Any = learner._root
    leaf = Node(0, 0)
    if not hasattr(root, "children"):
        return PageTree([leaf])
    return PageTree([Node(0, 0, root.feature, float(root.threshold), low=1, high=1), leaf])


def _flatten(branch: _Branch, index: int) -> Iterator[Node]:
    if not branch.children:
        yield branch.node
        return
    low = list(_flatten(branch.children[0], index + 1))
    yield replace(branch.node, low=index + 1, high=index + 1 + len(low))
    yield from low
    yield from _flatten(branch.children[1], index + 1 + len(low))
