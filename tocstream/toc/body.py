"""The book as a whole: its body type, page labels, furniture, and all that might be a heading."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from msgspec import Struct

from tocstream.toc.furniture import find_furniture
from tocstream.toc.numbering import best_path, fill_labels
from tocstream.toc.numerals import Label, Number, parse_number
from tocstream.toc.page import PLAIN, StudiedPage
from tocstream.toc.passages import Passage
from tocstream.toc.rows import Row, Style
from tocstream.toc.sizes import snap_sizes
from tocstream.toc.text import fold, in_capitals, join_rows
from tocstream.toc.vocabulary import DIVISION_OF

LONGEST_HEADING = 4  # rows
_LONGEST_TITLE = 260  # characters
PROSE = 45  # characters in a row of running text, at least
_PROSE_WEIGHT = 4
_LARGER = 1.06  # times the body size
_TOP_OF_PAGE = 0.45
_CENTRED = 1.5  # ems off centre
_SET_APART = 1.15  # times the page's line spacing
_TITLE_UNDER_NUMBER = 7.0  # ems at most


class Heading(Struct, eq=False, gc=False):
    """Text in the body that might be a heading. `page` counts from 0."""

    page: int
    order: int
    """Of its first passage on the page."""
    text: str
    key: str
    number: Number | None
    rows: list[Row]
    style: Style
    passage: Passage
    following: Passage | None
    run_in: bool = False
    furniture: bool = False
    stands_out: bool = False
    """By its type, its number or the space around it. The forest judges only these."""

    @property
    def capitals(self) -> bool:
        return in_capitals(self.text[self.number.end if self.number else 0 :])

    @property
    def kind(self) -> Hashable:
        """Headings of one rank look alike in all of this."""
        number = self.number
        scheme = (len(number.path), number.division, ")" in number.form) if number else None
        return self.style, self.run_in, self.capitals, scheme

    @property
    def centred(self) -> bool:
        return self.off_centre < _CENTRED

    @property
    def off_centre(self) -> float:
        """How far its middle is from the column's, in ems; large when it is flush left."""
        row, (left, right) = self.rows[-1], self.passage.margins
        flush = abs(row.left - left) < row.style.size / 2
        return 20.0 if flush else abs(row.left + row.right - left - right) / 2 / row.style.size


@dataclass(frozen=True)
class Body:
    pages: Sequence[StudiedPage]
    style: Style
    characters: Counter[Style]
    labels: list[Label | None]
    pages_labelled: dict[Label, list[int]]
    furniture: list[list[Row]]
    headings: list[list[Heading]]

    def opens_page(self, heading: Heading) -> bool:
        """Whether it is high on its page, with nothing but furniture above it."""
        page = self.pages[heading.page]
        if heading.rows[0].baseline > _TOP_OF_PAGE * page.height:
            return False
        furniture = {id(row) for row in self.furniture[heading.page]}
        return all(id(above.rows[0]) in furniture for above in page.passages[: heading.order])


def survey(pages: Sequence[StudiedPage]) -> Body:
    """Compare the pages with each other."""
    styles = snap_sizes(page.characters for page in pages if page.scanned)
    characters: Counter[Style] = Counter()
    for page in pages:
        for style, count in page.characters.items():
            characters[styles.get(style, style)] += count
    body = _body_style(pages, characters, styles)
    folios = best_path([page.folios for page in pages])
    labels = fill_labels(folios)
    pages_labelled = defaultdict(list)
    for index, label in enumerate(labels):
        if label:
            pages_labelled[label].append(index)
    furniture = find_furniture(pages, folios, body.size)
    headings = [
        _headings_on(index, page, {id(row) for row in rows}, body, styles)
        for index, (page, rows) in enumerate(zip(pages, furniture, strict=True))
    ]
    return Body(pages, body, characters, labels, dict(pages_labelled), furniture, headings)


def _body_style(
    pages: Sequence[StudiedPage], characters: Counter[Style], styles: dict[Style, Style]
) -> Style:
    """That of most of the prose, though tables may hold more text."""
    prose: Counter[Style] = Counter()
    for page in pages:
        for passage in page.passages:
            first = passage.rows[0]
            if len(passage.rows) > 1 and len(first.text) > PROSE and not first.beside:
                prose[styles.get(first.style, first.style)] += len(passage.rows) * len(first.text)
    return max(characters, key=lambda s: _PROSE_WEIGHT * prose[s] + characters[s], default=PLAIN)


def _headings_on(
    index: int, page: StudiedPage, furniture: set[int], body: Style, styles: dict[Style, Style]
) -> list[Heading]:
    headings: list[Heading] = []
    passages = page.passages
    for order, passage in enumerate(passages):
        first = passage.rows[0]
        following = passages[order + 1] if order + 1 < len(passages) else None
        forms = [[first.lead]] if first.lead else []
        if (
            len(passage.rows) <= LONGEST_HEADING
            and (first.beside < 3 or first.style.size > body.size)
            and not _runs_on(passage, following, page.spacing)
        ):
            forms.append(passage.rows)
        for rows in forms:
            text = rows[0].text if len(rows) == 1 else join_rows([row.text for row in rows])
            if len(text) > _LONGEST_TITLE or not (key := fold(text)):
                continue
            style = styles.get(rows[0].style, rows[0].style)
            heading = Heading(
                index, order, text, key, parse_number(text), rows, style, passage, following
            )
            heading.run_in = rows is not passage.rows
            heading.furniture = id(first) in furniture
            above = headings[-1] if headings and headings[-1].order == order - 1 else None
            apart = _is_apart(heading, page.spacing) or (
                above is not None and _is_display(above, body)
            )
            heading.stands_out = not heading.furniture and _stands_out(heading, body, apart)
            if headings and (
                _is_title_of(headings[-1], heading, body) or _is_number_of(above, heading)
            ):
                heading = _join(headings.pop(), heading)
            headings.append(heading)
    return headings


def _runs_on(passage: Passage, following: Passage | None, spacing: float) -> bool:
    """Whether it is only the first line of a paragraph, most of which a bold lead fills."""
    row = passage.rows[-1]
    if not (row.lead and row.style.bold and following) or following.rows[0].style.bold:
        return False
    full = row.right > passage.margins[1] - row.style.size
    return full and 0 < following.above < spacing * row.style.size * _SET_APART


def _is_apart(heading: Heading, spacing: float) -> bool:
    return not 0 < heading.passage.above < spacing * heading.style.size * _SET_APART


def _is_display(heading: Heading, body: Style) -> bool:
    """A subheading directly under such a one needs no space above it."""
    marked = heading.style.bold or heading.style.size > body.size * _LARGER
    return marked and heading.stands_out and not heading.run_in


def _stands_out(heading: Heading, body: Style, apart: bool) -> bool:
    """`apart` says that it does not read on from the text above."""
    style, passage, text = heading.style, heading.passage, heading.text
    if len(text) == 1 and text.isascii() and not text.isdecimal() and text not in "IVX":
        return False  # a drop capital, or a letter of an index
    if heading.run_in and not any(map(str.isalpha, text)):
        return False  # the number of a step in a list
    if style.size > body.size * _LARGER:
        return True
    if passage.rows[0].beside > 1 or not any(map(str.isalpha, text)):
        return False
    if style.bold and not body.bold:
        return True
    if text[0].islower() or not text[0].isalnum() or style.size < 0.7 * body.size:
        return False
    if style.italic or style.color != body.color or text.isupper() or style.font != body.font:
        return apart or heading.number is not None
    short = len(heading.rows) <= 2 and (text[-1] not in ".,;" or len(text) < 50)
    return short and apart and not passage.rows[0].beside


def _is_title_of(above: Heading, title: Heading, body: Style) -> bool:
    """Whether `above` is only a number, such as "Chapter 3", and `title` the rest of it."""
    number = above.number
    if not number or number.end < len(above.text) or above.furniture or above.run_in:
        return False
    if title.run_in or title.furniture or above.following is not title.passage:
        return False
    if title.number and (title.number.division or len(title.number.path) > 1):
        return False
    if title.number and title.number.form != "A":
        return False
    size = max(above.style.size, title.style.size)
    near = title.rows[0].baseline - above.rows[-1].baseline < _TITLE_UNDER_NUMBER * size
    displayed = title.style.size > body.size * _LARGER or title.style.bold or title.capitals
    if number.division:
        over, under = above.rows[-1], title.rows[0]
        concentric = abs(over.left + over.right - under.left - under.right) < size
        return near and (displayed or concentric or title.off_centre < 1 or title.style.italic)
    return near and displayed and (above.style.size > body.size * _LARGER or number.form == "I")


def _is_number_of(above: Heading | None, numeral: Heading) -> bool:
    """Whether "CHAPTER" stands on one row and "FIVE" on the next."""
    if not above or above.text.lower() not in DIVISION_OF or numeral.run_in:
        return False
    number = parse_number(text := f"{above.text}\t{numeral.text}")
    return number is not None and number.end == len(text)


def _join(number: Heading, title: Heading) -> Heading:
    title.text, title.key = f"{number.text}\t{title.text}", number.key + title.key
    title.number, title.order = parse_number(title.text), number.order
    title.rows, title.stands_out, title.furniture = number.rows + title.rows, True, False
    title.passage = Passage(title.passage.rows, number.passage.above, title.passage.margins)
    return title
