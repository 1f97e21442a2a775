"""Levels: each section goes under the open section that most likely contains it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise
from math import log

from tocstream.toc.body import Heading
from tocstream.toc.contents import PrintedEntry
from tocstream.toc.numerals import Number
from tocstream.toc.sections import Section

Contains = Callable[[int, int], float]
"""The probability that one section, if it is still open, contains a later one."""

_DEEPEST = 8
_DOUBTFUL = 0.5
_SUREST = 0.995
_CLEAR_INDENT = 1.0  # ems
_SAME_SIZE = 0.9
_CERTAIN = 50.0  # log odds


def assign_levels(sections: Sequence[Section], contains: Contains) -> None:
    """Nest the surest sections first, so that no stray heading can upset them, then the others."""
    chapters = {s.number.path[0] for s in sections if s.number and s.run == 0}
    kinds = Counter(section.heading.kind for section in sections if section.heading)
    ranks = [_rank(section, chapters, kinds) for section in sections]
    floors = _floors(sections, ranks)
    successors, enclosed = _successors(sections), _enclosed(sections)
    for rank in sorted(set(ranks)):
        upcoming = iter(
            [*(s.level for s, own in zip(sections, ranks, strict=True) if own < rank), 1]
        )
        next_level = next(upcoming)
        open_sections: list[int] = []
        for index, (section, own) in enumerate(zip(sections, ranks, strict=True)):
            if own < rank:
                open_sections[section.level - 1 :] = [index]
                next_level = next(upcoming)
            elif own == rank:
                over = floors.get(index)
                floor = sections[over].level + 1 if over in open_sections else 1
                if index in enclosed:
                    floor = min(enclosed[index].level, len(open_sections))
                least, most = _bounds(index, open_sections, sections, successors)
                _open(index, open_sections, sections, contains, max(next_level, floor, least), most)


def _is_framework(section: Section) -> bool:
    """Parts and chapters count as listed: contents often print them where they cannot be read."""
    major = section.number is not None and section.number.division in ("part", "chapter")
    return major or section.run == 0 or section.above_listed or section.bookmark_level is not None


def _rank(section: Section, listed_chapters: set[int], kinds: Counter[Hashable]) -> int:
    number = section.number
    if _is_framework(section):
        return 0
    if number and len(number.path) > 1 and number.path[0] in listed_chapters:
        return 1
    lone = section.heading and kinds[section.heading.kind] == 1 and not section.standard
    return 3 if lone and section.probability < _DOUBTFUL else 2


def _floors(sections: Sequence[Section], ranks: Sequence[int]) -> dict[int, int]:
    """A heading between two printed entries, in a style seldom listed, is under the first."""
    listed = [n for n, section in enumerate(sections) if section.run == 0]
    return {
        index: above
        for above, below in pairwise(listed)
        for index in range(above + 1, below)
        if not sections[index].in_listed_style and ranks[index] >= 2
    }


def _enclosed(sections: Sequence[Section]) -> dict[int, Section]:
    """A plain entry between Item 8 and Item 9 is no higher than they are. Each has the first."""
    listed = {n: s.printed for n, s in enumerate(sections) if s.run == 0 and s.printed}
    numbers = [(n, number) for n in listed if (number := sections[n].number)]
    return {
        index: sections[start]
        for (start, a), (end, b) in pairwise(numbers)
        if _follows(a, b)
        for index in range(start + 1, end)
        if index in listed and not _outranks(listed[index], listed[start])
    }


def _outranks(entry: PrintedEntry, counted: PrintedEntry) -> bool:
    """Whether it may be the title of a part, through which the count goes on."""
    outdented = counted.indent - entry.indent > _CLEAR_INDENT / 2 * entry.style.size
    larger = _SAME_SIZE * entry.style.size > counted.style.size
    marked = entry.style.bold > counted.style.bold or entry.capitals > counted.capitals
    return entry.label is None or outdented or larger or marked


def _successors(sections: Sequence[Section]) -> dict[int, int]:
    """For each numbered heading that no witness lists, the next of its count in the same type."""
    counts: defaultdict[Hashable, dict[int, int]] = defaultdict(dict)
    successors = {}
    for index, section in enumerate(sections):
        number, heading = section.number, section.heading
        if number and heading and section.run != 0 and section.bookmark_level is None:
            *stem, value = number.path
            count = counts[heading.style[:3], number.form, number.division, *stem]
            if value == 1:
                count.clear()
            if value - 1 in count:
                successors[count.pop(value - 1)] = index
            count[value] = index
    return successors


def _bounds(
    index: int, open_sections: list[int], sections: Sequence[Section], successors: dict[int, int]
) -> tuple[int, int]:
    """The levels that keep a count together: a section is level with the one that it follows in
    number, and no lesser heading comes between the two at their level."""
    least = 1
    for level, earlier in enumerate(open_sections, 1):
        successor = successors.get(earlier, -1)
        if successor == index or _is_listed_next(sections[earlier], sections[index]):
            return level, level
        if successor > index and not _may_interrupt(sections[index], sections[earlier]):
            least = level + 1
    return min(least, _DEEPEST), _DEEPEST


def _is_listed_next(earlier: Section, section: Section) -> bool:
    """As Item 2 is after Item 1 or 1B. Without such a word, it may belong to another count."""
    a, b = earlier.number, section.number
    listed = earlier.run == section.run == 0 and section.bookmark_level is None
    return bool(listed and a and b and a.division and _follows(a, b))


def _follows(a: Number, b: Number) -> bool:
    alike = (a.form, a.division, a.path[:-1]) == (b.form, b.division, b.path[:-1])
    return alike and a.text != b.text and 0 <= b.path[-1] - a.path[-1] <= 1


def _may_interrupt(section: Section, counted: Section) -> bool:
    """Chapters are often counted straight through the parts of a book."""
    a, b = section.heading, counted.heading
    if _is_framework(section) or not (a and b):
        return True
    return (a.style.size, a.style.bold, a.capitals) > (b.style.size, b.style.bold, b.capitals)


def _open(
    index: int,
    open_sections: list[int],
    sections: Sequence[Section],
    contains: Contains,
    least: int,
    most: int,
) -> None:
    """Close as many sections as is likeliest, but keep the new one from level `least` to `most`."""
    kept = least - 1
    odds = best_odds = 0.0
    for depth, earlier in enumerate(open_sections[kept : most - 1], least):
        if (settled := _settled(sections[earlier], sections[index])) is not None:
            odds += _CERTAIN if settled else -_CERTAIN
        else:
            probability = min(max(contains(earlier, index), 1 - _SUREST), _SUREST)
            odds += log(probability / (1 - probability))
        if odds > best_odds:
            kept, best_odds = depth, odds
    open_sections[kept:] = [index]
    sections[index].level = kept + 1


def _settled(above: Section, below: Section) -> bool | None:
    """What needs no weighing: bookmarks, dotted numbers, a clear indent, or the same style."""
    if above.bookmark_level and below.bookmark_level:
        return above.bookmark_level < below.bookmark_level
    if above.above_listed != below.above_listed:
        return above.above_listed
    a, b = above.number, below.number
    if a and b and a.form == b.form and len(b.path) > 1:
        if len(a.path) > 1:
            return len(b.path) > len(a.path) and b.path[: len(a.path)] == a.path
        if a.path[0] == b.path[0] and not b.division:
            return True
    if a and b and len(a.path) > len(b.path) == 1 and _is_item(below, a.path[0], above):
        return True
    first, second = above.heading, below.heading
    alike = first and second and first.kind == second.kind
    if first and second and a and not b and below.standard == 2 and first.style == second.style:
        return False
    if above.printed and below.printed and above.run == below.run:
        indent = (below.printed.indent - above.printed.indent) / below.printed.style.size
        plain = not (a or above.printed.centred or below.printed.centred)
        if plain and not b and _CLEAR_INDENT < indent < 4 * _CLEAR_INDENT:
            return True
        flush = abs(indent) < _CLEAR_INDENT / 2
        return False if flush and (alike or _print_alike(above.printed, below.printed)) else None
    if alike or _are_apart(above, below):
        return False
    return True if not (b or below.printed) and _is_louder(first, second) else None


def _is_louder(a: Heading | None, b: Heading | None) -> bool:
    """Whether capitals rank one heading over another. A single word may be an acronym."""
    if not (a and b and a.capitals and " " in a.text) or b.capitals or a.run_in:
        return False
    return a.style.size >= b.style.size and a.style.bold >= b.style.bold


def _print_alike(a: PrintedEntry, b: PrintedEntry) -> bool:
    """Whether two entries look of one rank. A preface has no number, and holds no chapter."""

    def scheme(number: Number | None) -> Hashable:
        return number and (number.form, number.division, len(number.path))

    is_front = not a.number and b.number is not None and b.number.form in ("1", "I")
    return (
        (a.style[1:], a.capitals, a.label is None) == (b.style[1:], b.capitals, b.label is None)
        and _SAME_SIZE < a.style.size / b.style.size < 1 / _SAME_SIZE
        and (is_front or scheme(a.number) == scheme(b.number))
    )


def _is_item(section: Section, chapter: int, above: Section) -> bool:
    """Whether a plain number counts a list within a subsection, and not the next chapter."""
    number, a, b = section.number, above.heading, section.heading
    if not (number and a and b) or _is_framework(section) or number.division:
        return False
    is_next = number.form != "1" or number.path[0] == chapter + 1
    return b.style.size <= a.style.size and (b.run_in or not is_next)


def _are_apart(above: Section, below: Section) -> bool:
    """An abstract holds no numbered section of its size, and only a division holds references."""
    a, b = above.number, below.number
    if not b:
        return below.standard == 2 and not below.printed and not (a and a.division)
    if a or not above.standard or len(b.path) > 1 or b.form not in ("1", "I", "A"):
        return False
    first, second = above.heading, below.heading
    return bool(
        first
        and second
        and not second.run_in
        and second.style.size >= _SAME_SIZE * first.style.size
    )
