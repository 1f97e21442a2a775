"""A random forest as plain arrays. scikit-learn grows it; NumPy or plain Python evaluates it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
LEAF = -1
_BATCH = 2048  # samples; bounds the memory that evaluation takes


@dataclass(frozen=True)
class Forest:
    """Trees in preorder, end to end: a node's left child is the next node."""

    roots: NDArray[np.int32]
    feature: NDArray[np.int16]
    """The column that a node tests, or `LEAF`."""
    value: NDArray[np.float32]
    """A node's threshold, or a leaf's probability."""
    right: NDArray[np.int32]

    @classmethod
    def from_estimator(cls, estimator: Any) -> "Forest":
        """Copy a fitted two-class `RandomForestClassifier`."""
        trees = [member.tree_ for member in estimator.estimators_]
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
        features, values, rights = [], [], []
        for root, tree in zip(roots, trees, strict=True):
            leaf = tree.children_left == LEAF
            features.append(np.where(leaf, LEAF, tree.feature))
            probability = tree.value[:, 0, :] @ estimator.classes_  # there may be only one class
            values.append(np.where(leaf, probability.round(3), tree.threshold))
            rights.append(np.where(leaf, 0, tree.children_right + root))
        return cls(
            roots.astype(np.int32),
            np.concatenate(features).astype(np.int16),
            np.concatenate(values).astype(np.float32),
            np.concatenate(rights).astype(np.int32),
        )

    def joined(self, other: "Forest", share: float = 1.0) -> "Forest":
        """One forest of a share of these trees, and all of the other's."""
        trees = max(1, round(share * len(self.roots)))
        size = int(self.roots[trees]) if trees < len(self.roots) else len(self.feature)
        return Forest(
            np.concatenate([self.roots[:trees], other.roots + size]),
            np.concatenate([self.feature[:size], other.feature]),
            np.concatenate([self.value[:size], other.value]),
            np.concatenate([self.right[:size], other.right + size]),
        )

    def is_sound(self, columns: int) -> bool:
        """Whether every walk stays inside the arrays and ends at a probability."""
        size = len(self.feature)
        if not (self.feature.shape == self.value.shape == self.right.shape == (size,)):
            return False
        inner = np.flatnonzero(self.feature != LEAF)
        leaves = self.value[self.feature == LEAF]
        return bool(
            self.roots.ndim == 1
            and len(self.roots)
            and np.all((self.roots >= 0) & (self.roots < size))
            and np.all((self.feature >= LEAF) & (self.feature < columns))
            and np.all((self.right[inner] > inner) & (self.right[inner] < size))
            and np.all((leaves >= 0) & (leaves <= 1))
        )

    def predict(self, samples: Matrix) -> NDArray[np.float32]:
        """The probability of each row of `samples`."""
        batches = [self._walk(samples[at : at + _BATCH]) for at in range(0, len(samples), _BATCH)]
        return np.concatenate(batches) if batches else np.zeros(0, np.float32)

    def _walk(self, samples: Matrix) -> NDArray[np.float32]:
        count, columns = samples.shape
        cells = samples.ravel()
        reached = np.repeat(self.roots, count)
        walkers = np.arange(len(reached))
        nodes, offsets = reached.copy(), np.tile(np.arange(count) * columns, len(self.roots))
        while len(nodes):
            feature = self.feature.take(nodes)
            inner = feature != LEAF
            if not inner.all():
                reached[walkers] = nodes
                walkers, nodes = walkers[inner], nodes[inner]
                offsets, feature = offsets[inner], feature[inner]
            left = cells.take(offsets + feature) <= self.value.take(nodes)
            nodes = np.where(left, nodes + 1, self.right.take(nodes))
        probabilities: NDArray[np.float32] = self.value[reached].reshape(-1, count).mean(axis=0)
        return probabilities

    def predict_one(self, sample: Sequence[float]) -> float:
        """The same for one sample, where NumPy's overhead would outweigh the work."""
        roots, features, values, rights = self._lists
        total = 0.0
        for node in roots:
            while (feature := features[node]) >= 0:
                node = node + 1 if sample[feature] <= values[node] else rights[node]
            total += values[node]
        return total / len(roots)

    @cached_property
    def _lists(self) -> tuple[list[int], list[int], list[float], list[int]]:
        return self.roots.tolist(), self.feature.tolist(), self.value.tolist(), self.right.tolist()
