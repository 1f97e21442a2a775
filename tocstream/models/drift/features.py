"""Whether a station's latest books look unlike its earlier ones to the page tree."""

from collections.abc import Mapping, Sequence
from statistics import median, pstdev

Profile = Mapping[str, float]
"""The mean of each feature over a book's pages."""

RECENT_BOOKS = 5
MIN_EARLIER_BOOKS = 10
KEPT_PROFILES = 40
MIN_SPREAD = 0.1
"""Of the feature's size, or of 1 if it is smaller: books of one series hardly differ at all."""


def largest_shift(profiles: Sequence[Profile]) -> tuple[float, str] | None:
    """How far the recent books are from the earlier ones, in their standard deviations, and in
    which feature. None while there are too few books. One odd book moves nothing.
    """
    earlier, recent = profiles[:-RECENT_BOOKS], profiles[-RECENT_BOOKS:]
    if len(earlier) < MIN_EARLIER_BOOKS:
        return None

    def shift(name: str) -> float:
        values = [profile[name] for profile in earlier]
        usual = median(values)
        spread = max(pstdev(values), MIN_SPREAD * max(abs(usual), 1))
        return abs(median(profile[name] for profile in recent) - usual) / spread

    shared = set(profiles[0]).intersection(*profiles)
    return max(((shift(name), name) for name in shared), default=None)
