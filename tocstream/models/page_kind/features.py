"""What the tree knows of a page: the nine features of the decision-tree paper, and ours."""

from itertools import pairwise

from tocstream.toc.contents import find_title
from tocstream.toc.contents_rows import split_label
from tocstream.toc.numerals import parse_number
from tocstream.toc.rows import Row, Style
from tocstream.toc.text import fold
from tocstream.toc.vocabulary import CAPTION, CONTENTS_TITLE, OTHER_LIST_TITLE

ORIGINAL_FEATURES = (
    "title_term",
    "title_bold",
    "title_other_font",
    "title_context",
    "title_position",
    "section_terms",
    "starts_with_number",
    "ends_with_number",
    "ascending",
)
FEATURES = (
    *ORIGINAL_FEATURES,
    "leaders",
    "right_aligned",
    "entry_rows",
    "captions",
    "page",
    "listing",
    "opening",
)

_LABEL_ENDINGS = frozenset("ivxIVX.")
_ALIGNED = 1.0  # ems
_FRONT_PAGES = 40
_FEWEST_ENTRIES = 3
_FULL_PAGE_OF_ENTRIES = 5


def own_features(bands: list[list[Row]], body: Style) -> dict[str, float]:
    """The features that depend on nothing but the page."""
    count = max(1, len(bands))
    labelled = _labelled_rows(bands)
    values = [value for _, value, _ in labelled]
    steps = [b - a for a, b in pairwise(values)]
    ascending = sum(step >= 0 for step in steps) / len(steps) if any(steps) else 0.0
    edges = sorted(row.right for row, _, _ in labelled)
    edge = edges[len(edges) * 3 // 4] if edges else 0.0
    aligned = sum(abs(row.right - edge) < _ALIGNED * row.style.size for row, _, _ in labelled)
    features = _title_features(bands, body) | {
        "ends_with_number": min(1.0, len(labelled) / count),
        "ascending": ascending,
        "leaders": min(1.0, sum(leaders for _, _, leaders in labelled) / count),
        "right_aligned": aligned / count,
        "entry_rows": min(len(labelled), 30),
        "section_terms": 0.0,
        "starts_with_number": 0.0,
        "captions": 0.0,
    }
    if len(labelled) > 1 or features["title_term"]:
        numbers = [parse_number(band[0].text) for band in bands]
        captions = sum(CAPTION.match(band[0].text) is not None for band in bands)
        other = any(OTHER_LIST_TITLE.fullmatch(fold(band[0].text)) for band in bands[:3])
        features["section_terms"] = sum(bool(n and n.division) for n in numbers) / count
        features["starts_with_number"] = sum(n is not None for n in numbers) / count
        features["captions"] = 1.0 if other else min(1.0, captions / max(1, len(labelled)))
    filled = min(1.0, 3 * len(labelled) / count, len(labelled) / _FULL_PAGE_OF_ENTRIES)
    features["listing"] = filled * max(0.0, 2 * ascending - 1) * (1 - features["captions"])
    return features


def page_features(
    own: dict[str, float], number: int, previous: dict[str, float] | None
) -> dict[str, float]:
    """All of `FEATURES`, given the page's own, its number from 1, and the previous page's own."""
    before = previous["listing"] * (1 + previous["title_term"]) / 2 if previous else 0.0
    features = own | {"page": min(number, _FRONT_PAGES), "opening": max(own["title_term"], before)}
    return {name: round(float(features[name]), 3) for name in FEATURES}


def is_entry_like(own: dict[str, float]) -> bool:
    """Whether a page is worth parsing, whatever the tree says."""
    rising = own["entry_rows"] >= _FEWEST_ENTRIES and own["ascending"] >= 0.6
    return rising or own["title_term"] > 0


def _labelled_rows(bands: list[list[Row]]) -> list[tuple[Row, int, bool]]:
    """Rows that end in a page label after some words: the row, the value, and if it has leaders."""
    labelled = []
    for band in bands:
        for index, row in enumerate(band):
            text = row.text
            if not (
                text[-1].isdecimal() or (text[-1] in _LABEL_ENDINGS and _may_end_in_label(text))
            ):
                continue
            title, label, between = split_label(text)
            before = band[index - 1].text if index else ""
            leaders = between.count(".") > 2 or before.endswith(("..", ". ."))
            if label and (any(map(str.isalpha, title or before)) or (before and leaders)):
                labelled.append((row, label.value if label.sequence != "i" else 0, leaders))
    return sorted(labelled, key=lambda found: found[0].column)


def _may_end_in_label(text: str) -> bool:
    return text[-2:-1].isdecimal() if text[-1] == "." else not text[-5:].isalpha() or len(text) < 5


def _title_features(bands: list[list[Row]], body: Style) -> dict[str, float]:
    title = find_title(bands)
    if title is None:
        return dict.fromkeys(ORIGINAL_FEATURES[:4], 0.0) | {"title_position": 1.0}
    position, band = next((n, b) for n, b in enumerate(bands) if any(r is title for r in b))
    return {
        "title_term": 1.0 if CONTENTS_TITLE.fullmatch(fold(title.text)) else 0.5,
        "title_bold": title.style.bold,
        "title_other_font": title.style.font != body.font or title.style.size > 1.1 * body.size,
        "title_context": len(band) - 1,
        "title_position": position / len(bands),
    }
