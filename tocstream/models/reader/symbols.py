"""Text as the reader sees it: symbols in the order in which they are printed, left to right.

Unicode stores some vowel signs after a consonant cluster although they are printed before it, and
the reph the other way round. A consonant with its virama is one symbol here, as stacked conjuncts
leave no room for two.
"""

import re
import unicodedata
from collections.abc import Iterable

BLANK, SPACE = 0, 1
"""Every alphabet starts with these two. The blank means "no new symbol here"."""

CONSONANT = "[\u0915-\u0939\u0d15-\u0d39]"
VIRAMA = "[\u094d\u0d4d]"
CLUSTER = f"\u0d4e?(?:{CONSONANT}\u093c?{VIRAMA})*{CONSONANT}\u093c?"
LEFT_VOWEL = "[\u093f\u0d46-\u0d48]"
TO_PRINTED = re.compile(f"({CLUSTER})({LEFT_VOWEL})")
TO_STORED = re.compile(f"({LEFT_VOWEL})({CLUSTER})")
REPH = "\ue000"
"""Stands for Devanagari ra with a virama, where it is a hook above the end of its syllable."""
SYLLABLE = f"{CLUSTER}[\u093e\u0940-\u094c]?"
REPH_TO_PRINTED = re.compile(f"(\u093f?)(?<!\u094d)\u0930\u094d({SYLLABLE})")
REPH_TO_STORED = re.compile(f"(\u093f?)({SYLLABLE}){REPH}")
COLON_AS_VISARGA = re.compile("(?<=[\u0900-\u094c]):")
SYMBOL = re.compile(f"{CONSONANT}{VIRAMA}|[^\u200c\u200d]")
TWO_PART_VOWELS = {ord(vowel): unicodedata.normalize("NFD", vowel) for vowel in "ൊോൌ"}
CHILLUS = dict(zip("ണനരലളക", "ൺൻർൽൾൿ", strict=True))
JOINED_CHILLU = re.compile(f"([{''.join(CHILLUS)}])\u0d4d\u200d")


def normalise(text: str) -> str:
    """One spelling for text that Unicode can spell in several ways."""
    text = COLON_AS_VISARGA.sub("\u0903", unicodedata.normalize("NFC", text))
    return JOINED_CHILLU.sub(lambda match: CHILLUS[match[1]], text)


def to_symbols(text: str) -> list[str]:
    """The symbols of a text, in printed order."""
    printed = TO_PRINTED.sub(r"\2\1", normalise(text).translate(TWO_PART_VOWELS))
    return SYMBOL.findall(REPH_TO_PRINTED.sub(rf"\1\2{REPH}", printed))


def to_text(symbols: Iterable[str]) -> str:
    """The text that symbols in printed order stand for."""
    text = "".join(symbols)
    if text.isascii():
        return text
    text = REPH_TO_STORED.sub("\\1\u0930\u094d\\2", text).replace(REPH, "")
    return normalise(TO_STORED.sub(r"\2\1", text))
