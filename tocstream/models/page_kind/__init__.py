"""The Hoeffding tree that tells contents pages from the rest, and its features."""

from tocstream.models.page_kind.features import FEATURES
from tocstream.models.page_kind.tree import (
    Node,
    PageTree,
    Sample,
    grow,
    shipped_samples,
    shipped_tree,
)

__all__ = ["FEATURES", "Node", "PageTree", "Sample", "grow", "shipped_samples", "shipped_tree"]
