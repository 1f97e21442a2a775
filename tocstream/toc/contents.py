"""A page read as contents: the number, title, author, page label and indent of each entry."""

from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import median

from tocstream.schemas.layout import Box
from tocstream.toc.contents_rows import ContentsRow, read_columns
from tocstream.toc.numerals import Label, Number, parse_number
from tocstream.toc.repair import mend_numbers
from tocstream.toc.rows import Row, Style
from tocstream.toc.text import fold, in_capitals, join_rows, tidy
from tocstream.toc.vocabulary import (
    BYLINE,
    COLUMN_HEAD,
    CONTENTS_TITLE,
    INDEX_TITLE,
    OPEN_ENDING,
    OTHER_LIST_TITLE,
)

# Distances are in ems.
_LETTER_WIDTH = 0.55
_NUMBER_COLUMN = 5.0
"""Titles wrap at most this far before the right edge of the page numbers."""
_SAME_SIZE = 0.12
_LOOSEST_WRAP = 2.1
_TIGHTER = 0.88  # times the usual distance between entries
_OPENING_BANDS = 10
_LONGEST_TITLE = 900  # characters


@dataclass(frozen=True, eq=False)
class PrintedEntry:
    title: str
    number: Number | None
    author: str | None
    label: Label | None
    box: Box
    indent: float
    """Where it starts, in points from an edge that all pages of the contents share."""
    style: Style
    centred: bool
    rows: list[ContentsRow]

    @property
    def capitals(self) -> bool:
        return in_capitals(self.title[self.number.end if self.number else 0 :])


@dataclass(frozen=True)
class Listing:
    entries: list[PrintedEntry] = field(default_factory=list)
    title: Row | None = None
    """The row that says "Contents", or may mean it."""
    other_list: bool = False
    """A list of figures or tables starts on this page. Its entries are left out."""

    @property
    def numbered(self) -> bool:
        """Whether the entries print page labels."""
        labelled = sum(entry.label is not None for entry in self.entries)
        return labelled >= max(1, len(self.entries) / 4)


def read_listing(bands: list[list[Row]], scanned: bool) -> Listing:
    """Parse whatever the page holds. Whether it is contents is for others to judge."""
    title = find_title(bands)
    if title:
        bands = [band for band in bands if band[0].baseline > title.baseline + 1]
    entries: list[PrintedEntry] = []
    for column in read_columns(bands, scanned):
        rows = [row for row in column if row.label or not COLUMN_HEAD.fullmatch(fold(row.text))]
        if scanned:
            mended = zip(rows, mend_numbers(row.text for row in rows), strict=True)
            rows = [replace(row, text=text, number=parse_number(text)) for row, text in mended]
        end = next((i for i, row in enumerate(rows) if _opens_other_list(row)), None)
        entries += _read_entries(rows[:end])
        if end is not None:
            return Listing(entries, title, other_list=True)
    return Listing(entries, title)


def find_title(bands: list[list[Row]]) -> Row | None:
    """The largest row that says "Contents"; failing that, one that says "Index" or the like."""
    short = [
        (row, fold(row.text))
        for band in bands
        for row in band[:3]
        if len(row.text) < 40 and not row.text[-1].isdecimal()
    ]
    if titles := [row for row, key in short if CONTENTS_TITLE.fullmatch(key)]:
        return max(titles, key=lambda row: row.style.size)
    alone = {id(band[0]) for band in bands[:_OPENING_BANDS] if len(band) == 1}
    return next((r for r, key in short if id(r) in alone and INDEX_TITLE.fullmatch(key)), None)


def _opens_other_list(row: ContentsRow) -> bool:
    return row.label is None and OTHER_LIST_TITLE.fullmatch(fold(row.text)) is not None


def _read_entries(rows: list[ContentsRow]) -> list[PrintedEntry]:
    if not rows:
        return []
    labelled = [row for row in rows if row.label] or rows
    left, right = min(row.left for row in labelled), median(row.end for row in labelled)
    if labelled is rows or rows[0].label_first:
        right = max(row.end for row in rows)
    steps = [b.baseline - a.baseline for a, b in pairwise(rows) if a.label and b.label]
    pitch = median(steps) if steps else 0.0
    groups = [[rows[0]]]
    for row, after in zip(rows[1:], [*rows[2:], None], strict=False):
        if _is_author(groups[-1], row) or _continues(groups[-1], row, after, right, pitch):
            groups[-1].append(row)
        else:
            groups.append([row])
    # Facing pages have different margins, and a page may hold only indented entries.
    flush = any(row.label and not row.loose and not row.label_first for row in rows)
    origin = right if flush else left
    return [entry for group in groups if (entry := _make_entry(group, left, right, origin))]


def _is_author(group: list[ContentsRow], row: ContentsRow) -> bool:
    """A line of names under a title, of which only one has the page number."""
    first = group[0]
    if row.number or (row.label and any(above.label for above in group)):
        return False
    if BYLINE.match(row.text):
        return True
    words = row.text.replace(",", " ").split()
    names = all(word[0].isupper() or word in ("and", "&", "et", "und", "y", "de", "van", "von")
                for word in words)  # fmt: skip
    return names and len(words) > 1 and row.style.italic and not first.style.italic


def _continues(
    group: list[ContentsRow],
    row: ContentsRow,
    after: ContentsRow | None,
    right: float,
    pitch: float,
) -> bool:
    """Whether `row` goes on with the entry above it."""
    first, last = group[0], group[-1]
    size, step = last.style.size, row.baseline - last.baseline
    has_label = any(above.label for above in group)
    if has_label and row.label:
        return False
    if not row.text:
        return step < _LOOSEST_WRAP * size
    if len(group) == 1 and first.number and first.number.end == len(first.text) and not has_label:
        return row.number is None or (row.number.form == "A" and not row.number.division)
    if step > _LOOSEST_WRAP * size or last.leaders:
        return False
    if last.text.endswith("-") and not row.number:
        return True
    next_word = (len(row.text.split()[0]) + 1) * _LETTER_WIDTH * size
    full = last.right + next_word > right - _NUMBER_COLUMN * size
    open_ended = OPEN_ENDING.search(last.text[-6:]) is not None and last.text[-1] != ":"
    if row.number and (row.number.division or len(row.number.path) > 1 or not open_ended):
        return False
    if len(group) > 1 and not has_label and first.number:
        return True  # a chapter's summary runs on until its page number
    alike = abs(row.style.size / size - 1) < _SAME_SIZE and row.style.bold == last.style.bold
    tight = step < _TIGHTER * pitch and row.left > first.left - size
    if has_label and after and after.label and not after.number and not row.label:
        tight = tight and step < after.baseline - row.baseline
        full = full and row.left > first.left + size / 2 and row.left > after.left + size / 2
    lower = row.text[0].islower()
    if not alike:
        return lower or (full and open_ended)
    hangs = first.number is not None and row.left > first.left + size
    return lower or open_ended or tight or (full and (has_label or hangs or row.label is not None))


def _make_entry(
    group: list[ContentsRow], left: float, right: float, origin: float
) -> PrintedEntry | None:
    first = group[0]
    split = next((i for i in range(1, len(group)) if _is_author(group[:i], group[i])), len(group))
    text = join_rows(row.text for row in group[:split] if row.text)
    if not fold(text) or len(text) > _LONGEST_TITLE:
        return None
    author = join_rows(row.text for row in group[split:] if row.text)
    main = max(group[:split], key=lambda row: len(row.text))
    size = main.style.size
    return PrintedEntry(
        title=text,
        number=parse_number(text),
        author=tidy(BYLINE.sub("", author, count=1) if BYLINE.match(author) else author) or None,
        label=next((row.label for row in group if row.label), None),
        box=(first.left, first.top, max(row.end for row in group), group[-1].bottom),
        indent=first.left - origin,
        style=main.style,
        centred=first.left > left + 3 * size
        and not first.label
        and abs(first.left + first.right - left - right) < 4 * size,
        rows=group,
    )
