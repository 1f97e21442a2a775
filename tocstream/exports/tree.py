"""The record's flat entries as a tree."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tocstream.schemas.record import Entry


@dataclass
class Node:
    entry: Entry
    children: list["Node"] = field(default_factory=list)

    @property
    def pages(self) -> range:
        """The pages that the entry spans; none if it is not placed."""
        first = self.entry.page
        return range(0) if first is None else range(first, max(first, self.entry.end_page or 0) + 1)


def nest(entries: Iterable[Entry]) -> list[Node]:
    """Each entry under the last one before it that has a lower level."""
    roots: list[Node] = []
    above: list[Node] = []
    for entry in entries:
        while above and above[-1].entry.level >= entry.level:
            above.pop()
        node = Node(entry)
        (above[-1].children if above else roots).append(node)
        above.append(node)
    return roots


def placed(nodes: Iterable[Node]) -> list[Node]:
    """The tree without its branches that lead to no page."""
    pruned = (Node(node.entry, placed(node.children)) for node in nodes)
    return [node for node in pruned if node.pages or node.children]


def walk(
    nodes: Iterable[Node], ancestors: tuple[Entry, ...] = ()
) -> Iterator[tuple[Node, tuple[Entry, ...]]]:
    """Every node in reading order, with the entries above it from the top down."""
    for node in nodes:
        yield node, ancestors
        yield from walk(node.children, (*ancestors, node.entry))
