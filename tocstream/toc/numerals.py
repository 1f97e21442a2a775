"""Roman numerals, page labels, and the numbers that open headings."""

import re
from functools import lru_cache
from typing import NamedTuple

from tocstream.toc.vocabulary import DIVISION_OF, DIVISION_WORD, NUMBER_WORDS

_ROMAN_DIGITS = (
    (100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"),
    (1, "i"),
)  # fmt: skip
_LARGEST_ROMAN = 399


def to_roman(value: int) -> str:
    numeral = ""
    for worth, digits in _ROMAN_DIGITS:
        count, value = divmod(value, worth)
        numeral += digits * count
    return numeral


_ROMAN_VALUES = {to_roman(value): value for value in range(1, _LARGEST_ROMAN + 1)}


class Label(NamedTuple):
    """A printed page number. `sequence` is "" for arabic, "i" for roman, or a prefix like "3-"."""

    sequence: str
    value: int

    def __str__(self) -> str:
        return to_roman(self.value) if self.sequence == "i" else f"{self.sequence}{self.value}"


LABEL = r"(?:(?:\d{1,2}|[A-Z]{1,4})[-–‑])?\d{1,4}|[ivxlc]{1,10}|[IVXL]{1,7}"
"""The pattern of what `parse_label` may accept."""

_ARABIC_LABEL = re.compile(r"(?:(\d{1,2}|[A-Z]{1,4})[-–‑])?(\d{1,4})")


@lru_cache(maxsize=4096)
def parse_label(text: str) -> Label | None:
    """Read "12", "xiv" or "3-12", in the digits of any script."""
    if match := _ARABIC_LABEL.fullmatch(text):
        return Label(f"{match[1]}-" if match[1] else "", int(match[2]))
    value = _ROMAN_VALUES.get(text.lower())
    return Label("i", value) if value else None


class Number(NamedTuple):
    """The number that opens a heading."""

    text: str
    """As printed, without its word or closing stop: "II" in "CHAPTER II."."""
    division: str
    """A key of `DIVISIONS`, or "" when no word comes with the number."""
    form: str
    """The first of its kind: "1", "I", "A", "i" or "a", with ")" when it is bracketed."""
    path: tuple[int, ...]
    """(2, 1) for "2.1" and for "B.1"."""
    end: int
    """Where the title proper starts."""


_WORD = "|".join(sorted(NUMBER_WORDS, key=len, reverse=True))
_NUMBER = re.compile(
    rf"""(?:(?P<word>(?i:{DIVISION_WORD}))\s*)?(?P<open>\()?
    (?P<first>\d{{1,3}}|[IVXLC]{{2,8}}|[ivx]{{2,5}}|[A-Za-z]|(?(word)(?i:(?:the\s)?(?:{_WORD}))|(?!)))
    (?P<rest>(?:\.\d{{1,3}})*)(?(word)(?P<suffix>[A-C]\b)?)
    (?P<close>\s*[:—–|](?!\d)\s*|\s+-\s+|[.)]+(?!\d)(?:\s*[—–-]+)?\s*|\s+|$|(?<=\.\d)(?=[A-Z][a-z]))""",
    re.VERBOSE,
)
_ORDINAL_FIRST = re.compile(
    rf"(?P<first>{_WORD})[rs]?\s+(?P<word>{DIVISION_WORD})(?:[.:]\s*|\s+|$)", re.IGNORECASE
)
_CJK_NUMBER = re.compile(
    r"第\s*(\d{1,3}|[一二三四五六七八九十]{1,3})\s*([部編编章节節])\s*|제\s*(\d+)\s*장\s*"
)
_CJK_DIVISIONS = {"部": "part", "編": "part", "编": "part", "节": "section", "節": "section"}
_CJK_DIGITS = "一二三四五六七八九"
_ROMAN_LETTERS = "IVXivx"
"""Alone, these are taken for roman numerals, and the other letters for places in the alphabet."""


@lru_cache(maxsize=1 << 13)
def parse_number(text: str) -> Number | None:
    """The number that opens `text`. A tab stands for a gap that is wider than a space.

    >>> parse_number("Chapter IV. The Return")[:4]
    ('IV', 'chapter', 'I', (4,))
    >>> parse_number("A Voyage") is None
    True
    """
    match = _NUMBER.match(text)
    if match is None:
        return _parse_worded(text)
    word, first, rest, close = match["word"], match["first"], match["rest"], match["close"]
    if first.isalpha() and not rest and _is_prose(match):
        return None
    form, value = _count(first)
    if not value and form != "1":
        return None
    return Number(
        first + rest + (match["suffix"] or ""),
        DIVISION_OF.get(word.lower(), "section") if word else "",
        form + ")" * (")" in close),
        (value, *map(int, rest.split(".")[1:])),
        match.end(),
    )


def _is_prose(match: re.Match[str]) -> bool:
    """Whether letters that could be a number are an article, an initial or the end of a word."""
    first, close = match["first"], match["close"]
    if match["word"]:
        return match.end("word") == match.start("first") or (first.islower() and len(first) == 1)
    if close.isspace():
        return first.islower() or (first in "AIYOEL" and "\t" not in close)
    return close == "." and match.string[match.end() + 1 : match.end() + 2] == "."


def _count(numeral: str) -> tuple[str, int]:
    if numeral.isdecimal():
        return "1", int(numeral)
    lower = numeral.lower()
    if worded := NUMBER_WORDS.get(lower.split()[-1]):
        return "1", worded
    if len(numeral) == 1 and numeral not in _ROMAN_LETTERS:
        return "A" if numeral.isupper() else "a", ord(lower) - ord("a") + 1
    return "I" if numeral.isupper() else "i", _ROMAN_VALUES.get(lower, 0)


def _parse_worded(text: str) -> Number | None:
    """Numbers that come before their word, as in "Erstes Kapitel" and "第3章"."""
    if len(text) < 40 and (match := _ORDINAL_FIRST.fullmatch(text)):
        value = NUMBER_WORDS.get(match["first"].lower(), 0)
        division = DIVISION_OF.get(match["word"].lower(), "section")
        return Number(match["first"], division, "1", (value,), match.end())
    if match := _CJK_NUMBER.match(text):
        numeral = match[1] or match[3]
        value = int(numeral) if numeral.isdecimal() else _cjk_value(numeral)
        return Number(numeral, _CJK_DIVISIONS.get(match[2], "chapter"), "1", (value,), match.end())
    return None


def _cjk_value(numeral: str) -> int:
    tens, ten, units = numeral.rpartition("十")
    return (10 * (_CJK_DIGITS.find(tens) + 1) if ten else 0) + (
        _CJK_DIGITS.find(units) + 1 if units else 0
    )
