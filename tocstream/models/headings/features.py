"""What the forest knows of a possible heading: its text, size, style, weight and position, all
relative to this book's body text, and the habits of the other rows in its style."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from math import log1p

import numpy as np

from tocstream.models.headings.forest import Matrix
from tocstream.toc.body import PROSE, Body, Heading
from tocstream.toc.vocabulary import (
    CAPTION,
    CONTINUED,
    DIVISIONS,
    OPEN_ENDING,
    standard_kind,
)

_TEXT = (
    "length words rows letters title_case capitals starts_lower starts_symbol ends_stop ends_colon"
    " ends_open ends_digit commas symbols standard caption continued"
)
_NUMBER = "number_depth number_form division number_alone two_parts"
_TYPE = "size page_size bold italic coloured other_font run_in has_lead style_share"
_PLACE = (
    "above below indent width off_centre beside height order page book_place page_prose"
    " next_size next_bold next_length next_indent next_plain next_same prose_distance"
)
_BOOK = "namesakes sibling_before sibling_after parent child restarts sibling_distance"
_OWN = f"{_TEXT} {_NUMBER} {_TYPE} {_PLACE} {_BOOK}".split()
_HABITS = (
    "length", "ends_stop", "starts_lower", "standard", "caption", "above", "below", "beside",
    "next_length", "next_plain", "next_same", "prose_distance", "namesakes", "sibling_before",
    "number_depth", "page_prose", "order",
)  # fmt: skip
_STYLE = "style_count style_pages style_spread style_per_page style_rank style_purity"
FEATURES = (*_OWN, *(f"style_{name}" for name in _HABITS), *_STYLE.split())

FORM_CODES = {"1": 1, "I": 2, "A": 3, "1)": 4, "A)": 5, "I)": 5, "a": 6, "i": 6, "a)": 7, "i)": 7}
DIVISION_RANKS = {"": 0} | {name: len(DIVISIONS) - n for n, name in enumerate(DIVISIONS)}
_SYMBOLS = str.maketrans("", "", '=<>{}[]_*@#$%\\|+;"')
_FAR = 8.0  # lines or passages: any more counts the same


def heading_features(body: Body, headings: Sequence[Heading]) -> Matrix:
    """One row of `FEATURES` for each heading. They must be in reading order."""
    if not headings:
        return np.zeros((0, len(FEATURES)), np.float32)
    prose = {index: _Prose(body, index) for index in {heading.page for heading in headings}}
    total = body.characters.total()
    own = np.array(
        [
            (*_text(h), *_number(h), *_type(h, body, total, prose[h.page]),
             *_place(h, body, prose[h.page]), *relatives)
            for h, relatives in zip(headings, _relatives(headings), strict=True)
        ],
        np.float32,
    )  # fmt: skip
    return np.hstack([own, _style_habits(body, headings, own)], dtype=np.float32)


class _Prose:
    """Where a page has running text."""

    def __init__(self, body: Body, index: int) -> None:
        page = body.pages[index]
        lengths = [
            len(p.rows) if len(p.rows[0].text) > PROSE and not p.rows[0].beside else 0
            for p in page.passages
        ]
        self.rows = sum(lengths)
        self.size = max(page.characters, key=page.characters.__getitem__).size
        self.distances = distances = [_FAR / 2] * (len(lengths) + 1)
        for order in reversed(range(len(lengths))):
            distances[order] = 0 if lengths[order] else min(distances[order + 1] + 1, _FAR)


def _text(heading: Heading) -> tuple[float, ...]:
    text = heading.text
    title = text[heading.number.end :] or text if heading.number else text
    words = title.split() or [title]
    bare = heading.key.lstrip("0123456789")
    return (
        len(text),
        len(words),
        len(heading.rows),
        sum(map(str.isalpha, title)) / len(title),
        sum([word[0].isupper() for word in words]) / len(words),
        title.isupper(),
        title[0].islower(),
        not title[0].isalnum(),
        title[-1] == ".",
        title[-1] == ":",
        OPEN_ENDING.search(title[-5:]) is not None,
        title[-1].isdecimal(),
        title.count(",") + title.count(". "),
        len(title) - len(title.translate(_SYMBOLS)),
        standard_kind(bare),
        CAPTION.match(text) is not None,
        CONTINUED.search(text[-14:]) is not None,
    )  # fmt: skip


def _number(heading: Heading) -> tuple[float, ...]:
    number = heading.number
    if number is None:
        return (0, 0, 0, 0, 0)
    return (
        len(number.path),
        FORM_CODES[number.form],
        DIVISION_RANKS[number.division],
        number.end == len(heading.text),
        len(heading.rows) > len(heading.passage.rows),
    )


def _type(heading: Heading, body: Body, total: int, prose: _Prose) -> tuple[float, ...]:
    style, plain = heading.style, body.style
    return (
        style.size / plain.size,
        style.size / prose.size,
        style.bold,
        style.italic,
        style.color != plain.color,
        (style.font, style.bold, style.italic) != (plain.font, plain.bold, plain.italic),
        heading.run_in,
        heading.rows[0].lead is not None,
        body.characters[style] / total,
    )


def _place(heading: Heading, body: Body, prose: _Prose) -> tuple[float, ...]:
    page, passage, following = body.pages[heading.page], heading.passage, heading.following
    first, last, size = heading.rows[0], heading.rows[-1], body.style.size
    line = page.spacing * size
    left, right = passage.margins
    below, after = -1.0, (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    if following:
        row = following.rows[0]
        below = max(-1.0, min((row.baseline - last.baseline) / line, _FAR))
        after = (
            row.style.size / first.style.size,
            row.style.bold,
            min(len(row.text) * len(following.rows), 300),
            (row.left - first.left) / size,
            not row.style.bold and abs(row.style.size / size - 1) < 0.06,
            row.style == last.style,
        )
    return (
        min(passage.above / line, _FAR) if passage.above > 0 else _FAR,
        below,
        (first.left - left) / size,
        (first.right - first.left) / max(right - left, size),
        heading.off_centre,
        passage.rows[0].beside,
        first.baseline / page.height,
        min(heading.order, _FAR),
        min(heading.page, _FAR),
        heading.page / len(body.pages),
        min(prose.rows, 30),
        *after,
        prose.distances[heading.order + 1],
    )


def _relatives(headings: Sequence[Heading]) -> list[list[float]]:
    """How each heading's number fits among the others', and how often its title recurs."""
    namesakes = Counter([heading.key for heading in headings])
    rows = [[log1p(namesakes[heading.key] - 1), 0, 0, 0, 0, 0, 0] for heading in headings]
    latest: dict[Hashable, int] = {}
    latest_path: dict[Hashable, int] = {}
    uses: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index, heading in enumerate(headings):
        if not (number := heading.number):
            continue
        family = (heading.style.size, heading.style.bold, number.division, number.form)
        *stem, count = number.path
        if (before := latest.get((family, (*stem, count - 1)))) is not None:
            rows[index][1] = rows[before][2] = 1
            rows[index][6] = min(heading.page - headings[before].page, _FAR)
            rows[before][6] = max(rows[before][6], rows[index][6])
        if stem and (parent := latest_path.get((number.form, tuple(stem)))) is not None:
            rows[index][3] = rows[parent][4] = 1
        latest[family, number.path] = index
        known = latest_path.get((number.form, number.path))
        if known is None or headings[known].style[:2] <= heading.style[:2]:
            latest_path[number.form, number.path] = index
        uses[family, number.path].append(index)
    for indices in uses.values():
        for index in indices:
            rows[index][5] = len(indices) - 1
    return rows


def style_groups(headings: Sequence[Heading]) -> np.ndarray:
    """For each heading, the index of its style."""
    indices: dict[Hashable, int] = {}
    uses = [(h.kind, _use(h)) for h in headings]
    return np.array([indices.setdefault(use, len(indices)) for use in uses], np.intp)


def _use(heading: Heading) -> Hashable:
    """Table heads, captions and list items often borrow the type of a subheading."""
    text = heading.text
    return bool(heading.passage.rows[0].beside), text[0].isalnum(), not CAPTION.match(text)


def _style_habits(body: Body, headings: Sequence[Heading], own: Matrix) -> np.ndarray:
    groups = style_groups(headings)
    counts = np.bincount(groups)
    habits = [np.bincount(groups, own[:, _OWN.index(name)]) / counts for name in _HABITS]
    pages = np.array([heading.page for heading in headings])
    book = len(body.pages)
    on_pages = np.bincount(np.unique(groups * book + pages) // book)
    first, last = np.full(len(counts), book), np.zeros(len(counts), int)
    np.minimum.at(first, groups, pages)
    np.maximum.at(last, groups, pages)
    # How many of the headings in styles that recur are more prominent than this style.
    weight = own[:, _OWN.index("size")] + 0.05 * own[:, _OWN.index("bold")]
    recurring = np.sort(weight[on_pages[groups] > 1])
    outranked = len(recurring) - np.searchsorted(recurring, weight + 0.01)
    lengths: Counter[Hashable] = Counter()
    for heading in headings:
        lengths[heading.style] += len(heading.text)
    purity = [min(lengths[h.style] / (body.characters[h.style] + 1), 2) for h in headings]
    by_style = np.column_stack(
        [*habits, np.log(counts), on_pages / book, (last - first) / book, counts / on_pages]
    )
    return np.column_stack([by_style[groups], outranked / book, purity])
