"""Rows that look like headings, but are not a part of the book's structure."""

import re
from collections import defaultdict
from collections.abc import Hashable
from string import digits

from tocstream.toc.body import Body, Heading
from tocstream.toc.sections import Section, printed_levels
from tocstream.toc.text import fold
from tocstream.toc.vocabulary import ASIDE, GLOSSARY, OPENING_SECTION
from tocstream.toc.witnesses import Contents

_ADDRESS = re.compile(r"\S+@\S+\.\w+$|https?://\S+$|www\.\S+$")
_FIGURES = re.compile(r"[-−]?\d+(?:[.,\s]+[-−]?\d+)+")
"""Such as the labels of an axis."""
_COVER_PAGES = 4
_FRONT_PAGES = 30
_RECENT = 8  # sections
_SIZE_NOISE = 1.2
_PROSE_WORDS = 4
_HEADING_STYLE = 0.7  # probability
_DISPLAY_SIZE = 1.3  # times the body size


def without_cover(sections: list[Section], contents: Contents) -> list[Section]:
    """Leave out the title, the authors and the like: whatever comes before the first section, and
    is in a style that no later page uses."""
    pages: defaultdict[Hashable, set[int]] = defaultdict(set)
    for section in sections:
        if section.heading:
            pages[section.heading.style].add(section.heading.page)
    front = contents.runs[0].pages[0] if contents.runs else -1

    def is_cover(section: Section) -> bool:
        heading = section.heading
        if not heading or section.run == 0 or section.standard:
            return False
        if contents.runs:
            recurs = section.in_listed_style and heading.page >= _COVER_PAGES
            return heading.page <= min(front, _FRONT_PAGES) and not recurs
        return not section.number and len(pages[heading.style]) == 1 and heading.page < _COVER_PAGES

    if contents.runs:
        first = next((n for n, section in enumerate(sections) if section.run == 0), 0)
        return [s for n, s in enumerate(sections) if n >= first or not is_cover(s)]
    first = next((n for n, section in enumerate(sections) if not is_cover(section)), 0)
    opening = (
        n for n, section in enumerate(sections) if section.page == 0 and _opens_text(section)
    )
    first = next(opening, first)
    return sections[first:]


def _opens_text(section: Section) -> bool:
    """A paper's authors may be set like its headings, but come before its abstract."""
    return OPENING_SECTION.fullmatch(fold(section.title).lstrip(digits)) is not None


def without_strays(sections: list[Section], body: Body) -> list[Section]:
    """Leave out scraps of OCR, and rows that only repeat the heading that they come under."""
    kept: list[Section] = []
    numbers = {(s.page, s.number[:4]) for s in sections if s.printed and s.number}
    whole = {(h.page, h.order) for s in sections if (h := s.heading) and not h.run_in}
    for section in sections:
        heading = section.heading
        if heading and not section.printed:
            number = heading.number
            alone = number and number.end == len(heading.text)
            if number and alone and (heading.page, number[:4]) in numbers:
                continue
            if _is_scrap(heading, body) or _is_running_head(heading, kept[-_RECENT:], body):
                continue
            if section.probability < _HEADING_STYLE and _FIGURES.fullmatch(heading.text):
                continue
            if heading.run_in and (heading.page, heading.order) in whole:
                continue
        kept.append(section)
    return kept


def _is_scrap(heading: Heading, body: Body) -> bool:
    """An equation's number, an aside or an address. On a scan, also a speck or a lone line of
    prose, which are easily measured as large or bold."""
    text = heading.text
    if (text[0] == "(" and text[-1] == ")") or ASIDE.fullmatch(heading.key) or _ADDRESS.match(text):
        return True
    if not body.pages[heading.page].scanned or (heading.number and heading.number.form != "A"):
        return False
    words = text.split()
    prose = sum(word.islower() for word in words) > _PROSE_WORDS and not heading.style.bold
    small = heading.style.size < _DISPLAY_SIZE * body.style.size
    return len(heading.key) < 3 or text[0].islower() or text[0] in "=•" or (prose and small)


def _is_running_head(heading: Heading, before: list[Section], body: Body) -> bool:
    if heading.rows[0].baseline > body.pages[heading.page].bands[0][-1].baseline + 1:
        return False
    words = heading.key.strip(digits)
    return any(
        above.heading
        and above.heading.style.size * _SIZE_NOISE >= heading.style.size
        and above.heading.rows[0].baseline > heading.rows[0].baseline + heading.style.size
        and words
        and above.heading.key.endswith(words)
        for above in before
    )


def without_skipped(sections: list[Section]) -> list[Section]:
    """Printed contents are complete as deep as they go. A heading at that depth which they skip,
    and which is unlike those that they list, is a label within its section and not a section."""
    found = [section.heading is not None for section in sections if section.run == 0]
    if sum(found) < len(found) / 2:
        return sections  # the listed headings are unknown, so none can be said to be unlike them
    levels, depth = printed_levels(sections)
    kept = []
    dropped_level = None
    for section, level in zip(sections, levels, strict=True):
        if dropped_level is not None and section.level <= dropped_level:
            dropped_level = None
        if section.run == 0 or level > depth or _belongs(section):
            if dropped_level is None or section.run == 0:
                kept.append(section)
        elif dropped_level is None:
            dropped_level = section.level
    return kept


def _belongs(section: Section) -> bool:
    number = section.number
    if section.in_listed_style or section.above_listed or section.run is not None:
        return True
    if number:
        major = len(number.path) > 1 or number.division in ("part", "chapter", "appendix")
        return major or section.style_probability > _HEADING_STYLE
    return section.level == 1 and section.standard > 0


def without_terms(sections: list[Section]) -> list[Section]:
    """The terms of a glossary are set like headings."""
    kept: list[Section] = []
    glossary = None
    for section in sections:
        if glossary and section.level > glossary.level and not (section.printed or section.number):
            continue
        glossary = section if GLOSSARY.search(fold(section.title)) else None
        kept.append(section)
    return kept
