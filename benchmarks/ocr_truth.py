"""Compare the reader's words with a book's transcription, by the rules of the scoring tool."""

import json
import runpy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from tocstream.models.reader.reading import Reading
from tocstream.pages.inputs import find_books
from tocstream.pages.read import load_page
from tocstream.pages.scan import Scan
from tocstream.schemas.settings import Settings

UNTRANSCRIBED_SHARE = 0.5
"""A line with more wrong characters is one that the transcription omits, such as a running head."""


def language_of(book: Path) -> str:
    return json.loads((book / "book.json").read_text("utf-8"))["tess_lang"]


def scans_with_truth(book: Path, every: int = 1) -> Iterator[tuple[Scan, str]]:
    pages = next(find_books([book / "pages"])).pages.values()
    for file, truth in list(zip(pages, sorted(book.glob("truth/*.txt")), strict=True))[
        every // 2 :: every
    ]:
        yield load_page(file, language_of(book), Settings()), truth.read_text("utf-8")


@dataclass
class Score:
    """Adds up pages."""

    tools: Path
    characters: int = 0
    errors: int = 0
    words: int = 0
    verified: int = 0
    verified_right: int = 0

    def __post_init__(self) -> None:
        self._fold = runpy.run_path(str(self.tools / "score.py"))["fold_text"]

    @property
    def error_percent(self) -> float:
        return 100 * self.errors / self.characters

    def add(self, lines: Sequence[Sequence[Reading]], truth: str) -> None:
        truth = self._fold(truth)
        lines = [line for line in lines if line]
        texts = [
            [self._fold(word.text + "\n" * (word is line[-1])) for word in line] for line in lines
        ]
        page = "".join(map("".join, texts))
        wrong = np.zeros(len(page) + 1, bool)
        edits = Levenshtein.editops(page, truth)
        for edit in edits:  # what is missing counts against the character before it
            wrong[max(0, edit.src_pos - (edit.tag == "insert"))] = True
        self.characters, self.errors = self.characters + len(truth), self.errors + len(edits)
        start = 0
        for line, folded in zip(lines, texts, strict=True):
            edges = np.cumsum([start, *map(len, folded)])
            start = edges[-1]
            if wrong[edges[0] : start].sum() <= UNTRANSCRIBED_SHARE * (start - edges[0]):
                for word, left, right in zip(line, edges, edges[1:], strict=False):
                    self.words += 1
                    self.verified += word.verified
                    self.verified_right += word.verified and not wrong[left:right].any()
