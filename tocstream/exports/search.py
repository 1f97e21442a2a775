"""Looking a topic up in a table of contents."""

from dataclasses import dataclass

from rapidfuzz import fuzz

from tocstream.exports.tree import nest, walk
from tocstream.schemas.record import Entry, Record
from tocstream.toc.text import fold

NEAR_RATIO = 80
"""How like the topic a stretch of a title must be: about one wrong letter in five."""


@dataclass(frozen=True)
class Match:
    entry: Entry
    ancestors: tuple[Entry, ...]


def find_entries(record: Record, topic: str) -> list[Match]:
    """The entries whose title or author holds every word of `topic`, the closest title first.

    Case, accents and punctuation do not count. If there is no such entry, those that nearly
    match are given, since either a title or the topic may be misspelt.
    """
    words = [word for word in map(fold, topic.split()) if word]
    matches = [Match(node.entry, ancestors) for node, ancestors in walk(nest(record.entries))]
    texts = [fold(f"{match.entry.title} {match.entry.author or ''}") for match in matches]
    ratios = [min((_ratio(word, text) for word in words), default=0) for text in texts]
    least = 100 if 100 in ratios else NEAR_RATIO
    found = [match for match, ratio in zip(matches, ratios, strict=True) if ratio >= least]
    return sorted(found, key=lambda match: -fuzz.ratio("".join(words), fold(match.entry.title)))


def _ratio(word: str, text: str) -> float:
    return fuzz.partial_ratio(word, text) if len(word) <= len(text) else fuzz.ratio(word, text)
