"""Levels: each section goes under the open section that most likely contains it."""

from collections.abc import Callable, Sequence
from math import log

from tocstream.toc.sections import Section

_DEEPEST = 8
_SUREST = 0.995


def assign_levels(sections: Sequence[Section], contains: Callable[[int, int], float]) -> None:
    """Set `level`, given the probability that one section, if still open, contains a later one."""
    open_sections: list[int] = []
    for index, section in enumerate(sections):
        best = 0
        odds = best_odds = 0.0
        for depth, earlier in enumerate(open_sections[: _DEEPEST - 1], 1):
            probability = min(max(contains(earlier, index), 1 - _SUREST), _SUREST)
            odds += log(probability / (1 - probability))
            if odds > best_odds:
                best, best_odds = depth, odds
        open_sections[best:] = [index]
        section.level = best + 1
