"""The rows of a contents page, column by column, each split into its text and its page label."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from itertools import pairwise

from tocstream.toc.numerals import LABEL, Label, Number, parse_label, parse_number
from tocstream.toc.rows import Row, Style, group_by_baseline

LEADERS = " \t\xa0.·•…_‥․⋯∙‧・．\ufffd\u200b\x08-–—"
_TRAILING_LABEL = re.compile(rf"(?:(?<![^\W_])|(?<=[^\x00-\u024f])(?<!\d))({LABEL})$")
_PAGE_RANGE = re.compile(r"(?<!\d)(\d{2,4})\s?[-–]\s?(\d{2,4})\.?$")
_LEADING_LABEL = re.compile(r"(\d{1,4})\s+(?=\D)")
_PAGE_WORD = re.compile(r"(?:[\s.,]|^)(?:[Pp]age|PAGE|[Pp]p?\.|S\.|[Pp]ág\.)$")
_AFTER_LEADERS = re.compile(r"(?:\.{4}\s*|\t)([^\s.]{1,4}\.?)$")
_LOOKS_LIKE_DIGITS = str.maketrans("OoIil|!SsBZzgrk", "001111155822914")
_ALIGNED = 1.5  # ems between right edges that count as one
_COLUMN_ROWS = 3


@dataclass(frozen=True)
class ContentsRow:
    text: str
    number: Number | None
    label: Label | None
    leaders: bool
    left: float
    right: float
    """Where the text ends, before any leaders."""
    end: float
    top: float
    bottom: float
    baseline: float
    style: Style
    confidence: float
    loose: bool = False
    """Only a space sets the label apart, so it may be the title's last word."""
    label_first: bool = False


def read_columns(bands: list[list[Row]], scanned: bool) -> list[list[ContentsRow]]:
    """A blank before the page numbers is no gutter: a column ends only after its numbers."""
    gutters = _gutters(bands)
    pieces: list[list[Row]] = [[] for _ in range(len(gutters) + 1)]
    for band in bands:
        for row in band:
            pieces[bisect_right(gutters, row.left)].append(row)
    return [_read_column(group_by_baseline(column), scanned) for column in pieces if column]


def split_label(text: str) -> tuple[str, Label | None, str]:
    """Split a row into its title, its trailing label, and what stood between the two."""
    body = text.rstrip(". ") if text[-2:-1].isdecimal() else text
    if (pages := _PAGE_RANGE.search(body[-12:])) and 20 < int(pages[1]) < int(pages[2]):
        body = body[: len(body) - len(pages[0])] + pages[1]
    match = _TRAILING_LABEL.search(body, max(0, len(body) - 11))
    label = parse_label(match[1]) if match else None
    before = body[: match.start()] if match and label else text
    title = before.rstrip(LEADERS)
    between = before[len(title) :]
    glued = label and title[-1:].isalnum() and between in (".", "-", "–")
    if glued and (between != "." or title[-1].isdecimal() or len(title) < 2):
        return text, None, ""  # the end of "version 2.1" or of "UTF-8"
    if label and (word := _PAGE_WORD.search(title[-7:])):
        title, between = title[: len(title) - len(word[0])].rstrip(LEADERS), between + "\t"
    return title, label, between


def _gutters(bands: list[list[Row]]) -> list[float]:
    """Where text starts to the right of aligned page numbers, or of other columns of titles."""
    rows = [row for band in bands for row in band]
    labelled = [row for row in rows if row.text[-1].isdecimal()]
    worded = [row for row in rows if sum(map(str.isalpha, row.text[:24])) > 3]
    gutters: list[float] = []
    for start in sorted({round(row.left) - 1.0 for row in worded}):
        previous = gutters[-1] if gutters else float("-inf")
        before = [row for row in worded if previous <= row.left and row.right <= start]
        if len(before) < _COLUMN_ROWS:
            continue
        after = [row for row in worded if row.left >= start]
        if len(after) < _COLUMN_ROWS:
            break
        top, bottom = after[0].top, after[-1].bottom
        crossing = sum(row.left < start < row.right and top < row.baseline < bottom for row in rows)
        edge = min(row.right for row in before)
        ended = sum(edge <= row.right <= start for row in labelled) >= _COLUMN_ROWS
        numbers_first = sum(row.text[0].isdecimal() for row in after) > len(after) / 2
        titles = [row for row in before if not _is_number(row) and top < row.baseline < bottom]
        clear = crossing <= len(after) / 8 and len(titles) >= _COLUMN_ROWS
        if clear and (ended or numbers_first or len(labelled) < len(titles) / 3):
            gutters.append(start)
    return gutters


def _is_number(row: Row) -> bool:
    number = parse_number(row.text)
    return number is not None and number.end == len(row.text)


def _read_column(bands: list[list[Row]], scanned: bool) -> list[ContentsRow]:
    rows = [_read_band(band, scanned) for band in bands]
    if _numbers_come_first(rows):
        return [_take_leading_label(band, row) for band, row in zip(bands, rows, strict=True)]
    ends = sorted(row.end for row in rows if row.label and not row.loose)
    loose = sum(row.loose for row in rows)
    if loose > max(len(ends), len(rows) / 2):
        return rows  # every label follows its title after one space
    margin = ends[len(ends) // 2] if ends else float("inf")
    return [
        _without_label(band, row)
        if row.loose and row.end < margin - _ALIGNED * row.style.size / 2
        else row
        for band, row in zip(bands, rows, strict=True)
    ]


def _text_of(band: list[Row]) -> str:
    return "\t".join([row.text for row in band])


def _with_legible_label(text: str) -> str:
    """What stands alone after leaders is a number, whatever letters OCR made of it."""
    match = _AFTER_LEADERS.search(text)
    if match is None or parse_label(read := match[1].rstrip(".,;:")):
        return text
    readings = (read.translate(_LOOKS_LIKE_DIGITS), read.lower().replace("l", "i"))
    return text[: match.start(1)] + next(filter(parse_label, readings), "")


def _read_band(band: list[Row], scanned: bool) -> ContentsRow:
    text = _text_of(band)
    if scanned:
        text = _with_legible_label(text)
    title, label, between = split_label(text)
    whole = parse_number(text)
    if whole and whole.division and whole.end >= len(text):
        title, label, between = text, None, ""  # "Chapter 3" is not on page 3
    worded = [row for row in band if any(map(str.isalpha, row.text))] or band
    main = max(worded, key=lambda row: len(row.text.strip(LEADERS)))
    last_word = worded[-1]
    kept = len(last_word.text.rstrip(LEADERS + "0123456789")) / len(last_word.text)
    return ContentsRow(
        text=title.rstrip(",") if label else title,
        number=parse_number(title),
        label=label,
        leaders=len(between.replace(" ", "").replace("\t", "")) > 2,
        left=band[0].left,
        right=last_word.left + (last_word.right - last_word.left) * kept,
        end=band[-1].right,
        top=min(row.top for row in band),
        bottom=max(row.bottom for row in band),
        baseline=main.baseline,
        style=main.style,
        confidence=main.confidence,
        loose=bool(label and title) and between in ("", " "),
    )


def _without_label(band: list[Row], row: ContentsRow) -> ContentsRow:
    return replace(row, text=_text_of(band), label=None, loose=False, right=row.end)


def _numbers_come_first(rows: list[ContentsRow]) -> bool:
    """Page numbers on the left rise by leaps, where chapter numbers rise by one."""
    values = [int(match[1]) for row in rows if (match := _LEADING_LABEL.match(row.text))]
    steps = [b - a for a, b in pairwise(values)]
    return (
        len(values) >= max(_COLUMN_ROWS, 2 * sum(bool(r.label) and not r.loose for r in rows))
        and sum(step >= 0 for step in steps) >= 0.8 * len(steps)
        and sum(step != 1 for step in steps) >= 0.3 * len(steps)
    )


def _take_leading_label(band: list[Row], row: ContentsRow) -> ContentsRow:
    row = replace(_without_label(band, row), label_first=True)
    if match := _LEADING_LABEL.match(row.text):
        title = row.text[match.end() :]
        return replace(row, text=title, number=parse_number(title), label=parse_label(match[1]))
    return row
