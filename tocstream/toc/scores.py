"""How near a table of contents is to a reference: FinTOC's measures, and page-exact matching."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean, harmonic_mean
from typing import NamedTuple

from rapidfuzz.distance import Indel

from tocstream.toc.numerals import parse_number
from tocstream.toc.text import fold

SAME_TITLE = 0.85


class Item(NamedTuple):
    """An entry, as far as it is scored. `page` counts from 1."""

    title: str
    level: int
    page: int | None


class Rates(NamedTuple):
    precision: float
    recall: float
    f1: float


def rates(hits: int, predicted: int, wanted: int) -> Rates:
    if not predicted and not wanted:
        return Rates(1.0, 1.0, 1.0)
    return Rates(hits / max(predicted, 1), hits / max(wanted, 1), 2 * hits / (predicted + wanted))


def depths(items: Sequence[Item]) -> list[int]:
    """Each entry's depth in the tree, which is its level unless levels are skipped."""
    open_levels: list[int] = []
    found = []
    for item in items:
        open_levels = [*(level for level in open_levels if level < item.level), item.level]
        found.append(len(open_levels))
    return found


def pair_on_pages(reference: Sequence[Item], result: Sequence[Item]) -> dict[int, int]:
    """Match entries of one page, ignoring case, punctuation and numbering: result -> reference."""
    on_page = defaultdict(list)
    for index, item in enumerate(reference):
        on_page[item.page].append((index, _spellings(item.title)))
    ranked = sorted(
        (-max(Indel.normalized_similarity(a, b) for a in ours for b in theirs), index, wanted)
        for index, item in enumerate(result)
        if item.page is not None and item.page in on_page
        for ours in [_spellings(item.title)]
        for wanted, theirs in on_page[item.page]
    )
    pairs: dict[int, int] = {}
    taken = set()
    for negated, index, wanted in ranked:
        if -negated > SAME_TITLE and index not in pairs and wanted not in taken:
            pairs[index] = wanted
            taken.add(wanted)
    return pairs


def _spellings(title: str) -> set[str]:
    number = parse_number(title)
    return {fold(title), fold(title[number.end :] if number else title) or fold(title)}


def entry_rates(reference: Sequence[Item], result: Sequence[Item]) -> Rates:
    """Entries right in title and page, among those no deeper than the reference goes."""
    deepest = max(depths(reference), default=0)
    kept = [item for item, depth in zip(result, depths(result), strict=True) if depth <= deepest]
    return rates(len(pair_on_pages(reference, kept)), len(kept), len(reference))


def fintoc_measures(reference: Sequence[Item], result: Sequence[Item]) -> dict[str, float]:
    """The measures of the FinTOC shared tasks, for one document."""
    pairs = list(_walk_pairs(reference, result))
    alike = [Indel.normalized_similarity(reference[a].title, result[b].title) for a, b in pairs]
    correct = sum(value > SAME_TITLE for value in alike)
    theirs, ours = depths(reference), depths(result)
    level_accuracy = sum(theirs[a] == ours[b] for a, b in pairs) / max(len(pairs), 1)
    sizes = len(result), len(reference)
    groups = {
        "title": rates(_titles_detected(reference, result), *sizes),
        "xerox": rates(len(pairs), *sizes),
        "inex08": rates(correct, *sizes),
    }
    measures = {
        f"{group}_{name}": value
        for group, values in groups.items()
        for name, value in values._asdict().items()
    }
    return measures | {
        "xerox_title": fmean(alike or [0.0]),
        "inex08_title_accuracy": correct / max(len(pairs), 1),
        "inex08_level_accuracy": level_accuracy,
        "toc_score": float(harmonic_mean([groups["inex08"].f1, level_accuracy])),
    }


def _titles_detected(reference: Sequence[Item], result: Sequence[Item]) -> int:
    unused = [item.title for item in result]
    for item in reference:
        alike = [Indel.normalized_similarity(item.title, title) for title in unused]
        if alike and max(alike) > SAME_TITLE:
            del unused[alike.index(max(alike))]
    return len(result) - len(unused)


def _walk_pairs(reference: Sequence[Item], result: Sequence[Item]) -> Iterator[tuple[int, int]]:
    a = b = 0
    while a < len(reference) and b < len(result):
        wanted, found = reference[a].page or 0, result[b].page or 0
        if wanted == found:
            yield a, b
        a, b = a + (wanted <= found), b + (found <= wanted)
