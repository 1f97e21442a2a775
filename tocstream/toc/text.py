"""Titles as they are shown, and as they are compared."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff\ue000-\uf8ff]")
# Not \W, which would take the vowel signs out of Indic words.
_NOT_OF_A_WORD = re.compile(
    "[\x00-/:-@\\[-`{-\xbf\u02b0-\u036f\u2000-\u2bff\u3000-\u3004\u3008-\u303f\ue000-\uf8ff\ufffd]+"
)
_UNSPACED_SCRIPT = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
# Old TeX fonts draw an accent as a glyph of its own, before its letter.
_LOOSE_ACCENT = re.compile("([´¨ˆ˜¸ˇ]|(?<=[^\\W\\d])`) ?([aeiouycnszıAEIOUYCNSZ])")
_COMBINING = dict(zip("´¨ˆ˜¸ˇ`", "\u0301\u0308\u0302\u0303\u0327\u030c\u0300", strict=True))


@lru_cache(maxsize=1 << 13)
def fold(text: str) -> str:
    """Only the letters and digits, without case or Latin accents.

    >>> fold("2.1  Les ﬁchiers créés")
    '21lesfichierscrees'
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).replace("ı", "i")
    return _NOT_OF_A_WORD.sub("", text.casefold())


def tidy(text: str) -> str:
    """A title as a reader would type it: single spaces, whole accents, nothing invisible."""
    text = _INVISIBLE.sub("", text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", _LOOSE_ACCENT.sub(_attach_accent, text))
    return " ".join(text.split())


def _attach_accent(match: re.Match[str]) -> str:
    letter = match[2].replace("ı", "i") + _COMBINING[match[1]]
    return letter if len(unicodedata.normalize("NFC", letter)) == 1 else match[0]


def in_capitals(text: str) -> bool:
    """Not for an acronym in a script that has no case.

    >>> in_capitals("ÉTÉ 1914"), in_capitals("크로스 사이트 (XSS)")
    (True, False)
    """
    return text.isupper() and 2 * sum(map(str.isupper, text)) > sum(map(str.isalpha, text))


def join_rows(texts: Iterable[str]) -> str:
    """Join the rows of a wrapped title, mending words that were broken at the margin."""
    joined = ""
    for text in texts:
        if joined.endswith(("-", "\xad", "¬")) and joined[-2:-1].isalpha():
            joined = (joined[:-1] if text[:1].islower() else joined) + text
        elif not joined or _UNSPACED_SCRIPT.match(joined[-1] + text[:1]):
            joined += text
        else:
            joined += " " + text
    return joined
