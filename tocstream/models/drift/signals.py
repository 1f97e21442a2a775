"""What is watched, and how much of a change in it matters."""

from dataclasses import dataclass
from typing import Literal

Unit = Literal["page", "book"]


@dataclass(frozen=True)
class Signal:
    name: str
    title: str
    unit: Unit
    """A page is compared with the first pages of its book, a book with the station's first."""
    worse: Literal[-1, 1]
    """The direction in which a value gets worse."""
    tolerance: float
    """The change that counts as a whole bad value; half of it counts for nothing."""
    patience: float
    """How many bad values in a row pass without an alarm."""
    is_relative: bool = False
    """Whether the tolerance is a share of the usual value."""
    is_per_book: bool = False
    """Whether the bad values must all be in one book."""
    expected: float | None = None
    """The usual value, where it is known beforehand."""
    limit: float | None = None
    """A change of book does not explain a value that is worse than this."""


SIGNALS = {
    signal.name: signal
    for signal in [
        Signal("sharpness", "sharpness", "page", -1, 0.2, 7, is_relative=True, limit=0.42),
        Signal("contrast", "contrast", "page", -1, 0.25, 11, is_relative=True, limit=0.45),
        Signal("skew", "skew in degrees", "page", 1, 0.7, 7, limit=1.3),
        Signal(
            "no_print",
            "share of pages without legible print",
            "page",
            1,
            1,
            14,
            expected=0,
            is_per_book=True,
        ),
        Signal("engine_confidence", "confidence of the frozen engine", "page", -1, 0.3, 12),
        Signal("verified_words", "share of verified words", "page", -1, 0.4, 12),
        Signal("confirmed_entries", "share of entries confirmed in the body", "book", -1, 0.5, 2.5),
        Signal("tree_error", "error of the page tree", "book", 1, 0.7, 1.5, expected=0),
        Signal("corrected_error", "error on corrected pages", "book", 1, 1, 0.9, expected=0),
        Signal("features", "shift of the page features", "book", 1, 6, 1.5, expected=0),
    ]
}
