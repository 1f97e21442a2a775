"""Titles that were misread: their spacing, their case, and their numbers."""

import re
from collections.abc import Iterable, Iterator

from tocstream.toc.numerals import parse_number, to_roman
from tocstream.toc.vocabulary import DIVISION_OF, DIVISION_WORD, SMALL_WORD

_OPENING = re.compile(rf"(?:({DIVISION_WORD})\s+)?(\S{{1,10}}?)[.,:]?(?=\s|$)", re.IGNORECASE)
_AS_DIGITS = str.maketrans("OoIilJL|SsBZ", "001111115582", ".,")
_AS_ROMAN = str.maketrans("1lL|T!JYU", "IIIIIIIVV", ".,")
_SMALL_CAPITALS = re.compile(rf"[a-z]\W? (?=\w\w)(?:{SMALL_WORD.upper()}) ")
_GLUED = re.compile(rf"({DIVISION_WORD})(?=\d)", re.IGNORECASE)


def mend_space(title: str) -> str:
    """A number in other type than its word may have no space before it.

    >>> mend_space("CHAPTER1 Loomings")
    'CHAPTER 1 Loomings'
    """
    glued = _GLUED.match(title)
    return f"{glued[1]} {title[glued.end() :]}" if glued and glued[1].isalpha() else title


def mend_case(title: str) -> str:
    """Small capitals are read as lower case after a full capital, and elsewhere as capitals.

    >>> mend_case("Boyhood AND Ancestry")
    'BOYHOOD AND ANCESTRY'
    """
    has_lower_words = any(word.islower() for word in title.split())
    mixed = _SMALL_CAPITALS.search(title) and not has_lower_words
    return title.upper() if mixed else title


def mend_numbers(titles: Iterable[str]) -> Iterator[str]:
    """Where a title opens with something that looks like the number due next, write that number."""
    latest: dict[str, tuple[str, tuple[int, ...]]] = {}
    for title in titles:
        if match := _OPENING.match(title):
            division, read = DIVISION_OF.get((match[1] or "").lower(), ""), match[2]
            start = ("I", (0,)) if division else ("1", (0,))
            due = list(_due(*latest.get(division, start)))
            fitting = [text for text in due if _could_be(read, text, worded=bool(division))]
            if fitting and read not in due:
                title = title[: match.start(2)] + fitting[0] + title[match.end(2) :]
        if (number := parse_number(title)) and number.form in ("1", "I"):
            latest[number.division] = number.form, number.path
        yield title


def _due(form: str, path: tuple[int, ...]) -> Iterator[str]:
    if form == "I":
        yield to_roman(path[0] + 1).upper()
        return
    successors = [(*path[:depth], path[depth] + 1) for depth in reversed(range(len(path)))]
    for successor in (*successors, (*path, 1)):
        yield ".".join(map(str, successor))


def _could_be(read: str, number: str, worded: bool) -> bool:
    if number.isalpha():
        if read.isdecimal() or not (worded or len(read) < 5):
            return False
        strokes = read.replace("H", "II").translate(_AS_ROMAN).upper()
        # A last stroke and the stop after it run together into an L, and a V is read twice.
        return number in (strokes, strokes.replace("VV", "V")) or (
            strokes + "I" == number and "L" in read
        )
    marked = not read.isalpha() or (len(read) == 1 and worded)
    return marked and read.translate(_AS_DIGITS) == number.replace(".", "")
