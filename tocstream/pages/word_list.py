"""The script and the word list of a language, from inside its Tesseract data.

The list is a graph of letters. Each edge is a 64-bit number: its letter, three flags, and the place
of the first edge that follows it (see Tesseract's `dawg.h` and `tessdatamanager.h`).
"""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from pathlib import Path

import numpy as np

from tocstream.pages.languages import check_languages, split_languages

WORD_GRAPH, ALPHABET = 19, 21
"""The places of these parts in a data file's table."""
GRAPH_HEADER_BYTES = 10
LAST_EDGE, ENDS_WORD, FLAG_BITS = 1, 4, 3
CACHED_NODES = 50_000


class WordList:
    """One language. Data without a word list gives one that holds no word."""

    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        rows = _part(data, ALPHABET).decode().splitlines()[1:]
        self._letters = [row.split(" ")[0] for row in rows]
        self._edges = np.frombuffer(_part(data, WORD_GRAPH)[GRAPH_HEADER_BYTES:], "<u8")
        self._letter_bits = len(rows).bit_length()
        compound = sorted((letter for letter in self._letters[3:] if len(letter) > 1), key=len)
        self._letter = re.compile("|".join([*map(re.escape, reversed(compound)), "."]))
        self._following = lru_cache(CACHED_NODES)(self._read_edges)
        self.characters = frozenset("".join(self._letters[3:]))  # the first three are not letters
        names = (
            unicodedata.name(letter, "") for letter in sorted(self.characters) if letter.isalpha()
        )
        scripts = Counter(name.partition(" ")[0].lower() for name in names)
        self.script = scripts.most_common(1)[0][0] if scripts else "latin"
        directions = Counter(map(unicodedata.bidirectional, self.characters))
        self.right_to_left = directions["R"] + directions["AL"] > directions["L"]

    def __contains__(self, word: object) -> bool:
        node, ends = (0 if len(self._edges) else None), False
        for letter in self._letter.findall(str(word)):
            if node is None or letter not in (edges := self._following(node)):
                return False
            node, ends = edges[letter]
        return ends

    def _read_edges(self, node: int) -> dict[str, tuple[int | None, bool]]:
        edges = {}
        for edge in self._edges[node : node + 2 * len(self._letters)].tolist():
            rest, letter = divmod(edge, 1 << self._letter_bits)
            edges[self._letters[letter]] = rest >> FLAG_BITS or None, bool(rest & ENDS_WORD)
            if rest & LAST_EDGE:
                break
        return edges


@lru_cache(maxsize=3)
def load_word_lists(lang: str, tessdata: Path | None) -> tuple[WordList, ...]:
    folder = check_languages(lang, tessdata)
    return tuple(WordList(folder / f"{name}.traineddata") for name in split_languages(lang))


def _part(data: bytes, place: int) -> bytes:
    starts = np.frombuffer(data, "<i8", int.from_bytes(data[:4], "little"), 4).tolist()
    if place >= len(starts) or starts[place] < 0:
        return b""
    return data[starts[place] : next((s for s in starts[place + 1 :] if s >= 0), len(data))]
