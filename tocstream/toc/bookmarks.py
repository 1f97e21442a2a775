"""A PDF's own bookmarks, believed as far as they agree with its pages."""

from dataclasses import replace

from tocstream.toc.body import Body
from tocstream.toc.linking import FOUND, Finder, Title
from tocstream.toc.numerals import parse_number
from tocstream.toc.sections import Section, in_reading_order, spot
from tocstream.toc.text import fold, tidy
from tocstream.toc.vocabulary import CAPTION, CONTENTS_TITLE

_BELIEVED = 0.6
"""Bookmarks count when this share of them is printed where they point."""
_BELIEVED_UNSEEN = 0.85
"""At this share, so do those that are not."""
_CONFIDENCE, _UNSEEN_CONFIDENCE = 0.97, 0.6
OUR_HIDDEN_FONT = "TocstreamInvisible"


def believed_bookmarks(finder: Finder) -> list[Section]:
    """The bookmarks as sections; none if they do not describe these pages."""
    sections = []
    for index, page in enumerate(finder.body.pages):
        position, taken = (index, -1.0), set()
        for mark in page.layout.bookmarks:
            title = tidy(mark.title)
            if not fold(title) or CONTENTS_TITLE.fullmatch(fold(title)) or CAPTION.match(title):
                continue
            number = parse_number(title)
            places = finder.on_page(Title.of(title, number), index)
            free = [p for p in places if p.similarity > FOUND and p.heading not in taken]
            heading = max(free, key=lambda place: place.score).heading if free else None
            if heading:
                taken.add(heading)
                position = (index, heading.order)
            section = Section(title, number, index, position, heading, bookmark_level=mark.level)
            section.level = mark.level
            section.confidence = _CONFIDENCE if heading else _UNSEEN_CONFIDENCE
            sections.append(section)
    found = [section for section in sections if section.heading]
    if is_our_own(finder.body) or len(found) >= _BELIEVED_UNSEEN * len(sections):
        return sections
    return found if len(found) >= _BELIEVED * len(sections) else []


def with_bookmarks(
    sections: list[Section], bookmarks: list[Section], finder: Finder
) -> list[Section]:
    """Confirm the sections that are bookmarked, and add the bookmarks that are no section yet."""
    known = {name: section for section in sections for name in _names(section)}
    merged, added = [], []
    for mark in bookmarks:
        twins = (known.get(name) for name in _names(mark))
        if twin := next((s for s in twins if s and s.bookmark_level is None), None):
            twin.bookmark_level = mark.bookmark_level
            twin.confidence = max(twin.confidence, mark.confidence)
            merged.append(replace(twin, title=mark.title, number=mark.number))
        else:
            merged.append(mark)
            added.append(mark)
    return merged if is_our_own(finder.body) else in_reading_order(sections + added)


def _names(section: Section) -> list[object]:
    heading = section.heading
    spots = [spot(heading, row) for row in heading.rows] if heading else []
    return [*spots, (section.page, fold(section.title))]


def is_our_own(body: Body) -> bool:
    """Our searchable PDF of a scan, whose bookmarks saw more than its hidden text shows."""
    return OUR_HIDDEN_FONT in body.style.font
