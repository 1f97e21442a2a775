"""Rows of print as paragraphs, with the words that a line's end divided made whole."""

import re
from collections.abc import Iterable, Set

from tocstream.exports.rows import TextRow

HYPHENS = "-\u2010"
SOFT_HYPHENS = "\xad¬⸗"
"""Signs that only ever divide a word. The last two are how OCR gives that of old type."""
SENTENCE_END = re.compile(r"[.!?:।॥。؟][\"'’”»)\]]*$")
ITEM_START = re.compile(r"[•◦▪■●‣·*–-]\s|\(?\d{1,2}[.)]\s|\(?[a-z]\)\s")
UNSPACED_SCRIPT = re.compile(r"[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
PUNCTUATION = ".,;:!?\"'‘’“”«»()[]"
SIZE_TOLERANCE = 0.15
"""Rows whose type differs by less than this share can be in one paragraph."""
SLACK_EM = 2
PROSE_WIDTH_EM = 14


def find_compounds(rows: Iterable[TextRow]) -> set[str]:
    """The words that a book prints with a hyphen in the middle of a line."""
    words = (word for row in rows if "-" in row.text for word in row.text.split() if "-" in word)
    return {word.strip(PUNCTUATION).casefold() for word in words}


def join_paragraphs(rows: list[TextRow], compounds: Set[str]) -> list[str]:
    paragraphs: list[list[str]] = []
    previous, margin = None, 0.0
    for row in rows:
        if previous is None or not _continues(previous, row, margin):
            paragraphs.append([])
            margin = 0.0
        else:
            paragraphs[-1][-1] = _lead_into(previous.text, row.text, compounds)
            margin = previous.right if previous.block == row.block else 0.0
        paragraphs[-1].append(row.text)
        previous = row
    return ["".join(parts).replace("\xad", "") for parts in paragraphs]


def _continues(previous: TextRow, row: TextRow, margin: float) -> bool:
    """`margin` is where the row before `previous` ended, if it is of the same block."""
    if _is_divided(previous.text) and row.text[0].islower():
        return True
    if row.has_cells or ITEM_START.match(row.text):
        return False
    if abs(row.size - previous.size) > SIZE_TOLERANCE * row.size:
        return False
    first_word = (row.right - row.left) * len(row.text.partition(" ")[0]) / len(row.text)
    edge = max(margin, row.right) if row.baseline > previous.baseline else margin
    is_full = previous.right + first_word + SLACK_EM * row.size > edge
    if row.block == previous.block and row.baseline > previous.baseline:
        return is_full
    is_prose = previous.right - previous.left > PROSE_WIDTH_EM * row.size
    is_open = not (SENTENCE_END.search(previous.text[-8:]) or previous.text[-1].isdecimal())
    return is_full and is_prose and is_open


def _is_divided(text: str) -> bool:
    return text[-1] in HYPHENS + SOFT_HYPHENS and text[-2:-1] not in ("", " ", "-")


def _lead_into(text: str, following: str, compounds: Set[str]) -> str:
    """A row's text as it stands before the next row's."""
    if not _is_divided(text):
        is_unspaced = UNSPACED_SCRIPT.match(text[-1]) and UNSPACED_SCRIPT.match(following)
        return text if is_unspaced else f"{text} "
    head, tail = text[:-1].rpartition(" ")[2], following.partition(" ")[0]
    is_compound = (
        f"{head}-{tail}".strip(PUNCTUATION).casefold() in compounds
        or head[-1].isdecimal()
        or tail[0].isdecimal()
        or head[-1].isupper() != tail[0].isupper()
    )
    return text if is_compound and text[-1] in HYPHENS else text[:-1]
