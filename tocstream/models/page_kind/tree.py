"""River's Hoeffding tree, grown from samples and frozen into nodes that predict without River."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from tocstream.models.page_kind.features import FEATURES

FORMAT_VERSION = 1
LIKELY_CONTENTS = 0.5
"""From this probability on, a page is called contents."""
SAMPLES_FILE, TREE_FILE = "samples.json", "tree.json"


class Sample(NamedTuple):
    """A labelled page."""

    features: dict[str, float]
    is_contents: bool


class Node(Struct, frozen=True, omit_defaults=True):
    """A leaf, or a test: on to `nodes[low]` at or below the threshold, else to `nodes[high]`."""

    probability: float
    """The share of contents among the pages that came this way."""
    pages: float
    feature: str | None = None
    threshold: float = 0.0
    low: int = 0
    high: int = 0


class PageTree(Struct, frozen=True):
    """`nodes[0]` is the root."""

    nodes: list[Node]
    format_version: int = FORMAT_VERSION

    def path(self, features: Mapping[str, float]) -> list[Node]:
        """The nodes from the root to the leaf that decides."""
        path = [self.nodes[0]]
        while (node := path[-1]).feature is not None:
            low = features.get(node.feature, 0.0) <= node.threshold
            path.append(self.nodes[node.low if low else node.high])
        return path

    def probability(self, features: Mapping[str, float]) -> float:
        """That a page is contents."""
        return self.path(features)[-1].probability


class _SampleTable(Struct):
    format_version: int
    features: list[str]
    rows: list[tuple[list[float], bool]]


def grow(samples: Iterable[tuple[Mapping[str, float], bool]]) -> PageTree:
    """Learn from the samples one by one. The same samples in the same order give the same tree."""
    from river.tree import HoeffdingTreeClassifier
    from river.tree.splitter import GaussianSplitter

    learner = HoeffdingTreeClassifier(
        grace_period=50,
        max_depth=7,
        split_criterion="hellinger",
        delta=0.05,
        tau=0.1,
        leaf_prediction="mc",
        splitter=GaussianSplitter(n_splits=20),
        min_branch_fraction=0.002,
    )
    rows = [({name: row.get(name, 0.0) for name in FEATURES}, kind) for row, kind in samples]
    for features, is_contents in rows:
        learner.learn_one(features, is_contents)
    return PageTree(list(_freeze(learner._root, rows, 0, 0.0)))


def _freeze(
    node: Any, rows: list[tuple[dict[str, float], bool]], index: int, prior: float
) -> Iterator[Node]:
    """Counts are taken afresh, since River only estimates those from before a split."""
    probability = round((sum(label for _, label in rows) + prior) / (len(rows) + 1), 4)
    if not hasattr(node, "children"):
        yield Node(probability, len(rows))
        return
    feature, threshold = node.feature, float(node.threshold)
    lower = [row for row in rows if row[0][feature] <= threshold]
    higher = [row for row in rows if row[0][feature] > threshold]
    low = list(_freeze(node.children[0], lower, index + 1, probability))
    yield Node(probability, len(rows), feature, threshold, index + 1, index + 1 + len(low))
    yield from low
    yield from _freeze(node.children[1], higher, index + 1 + len(low), probability)


def encode_samples(samples: Iterable[Sample]) -> bytes:
    rows = [([s.features[name] for name in FEATURES], s.is_contents) for s in samples]
    return msgspec.json.encode(_SampleTable(FORMAT_VERSION, list(FEATURES), rows))


def shipped_samples() -> list[Sample]:
    """The samples that grow the shipped tree. Append to them to go on learning."""
    table = msgspec.json.decode(_shipped(SAMPLES_FILE), type=_SampleTable)
    return [Sample(dict(zip(table.features, row, strict=True)), kind) for row, kind in table.rows]


@cache
def shipped_tree() -> PageTree:
    """The tree that was grown and grafted from `shipped_samples()`. Loading it needs no River."""
    return msgspec.json.decode(_shipped(TREE_FILE), type=PageTree)


def _shipped(name: str) -> bytes:
    return files("tocstream.models.page_kind").joinpath(name).read_bytes()
