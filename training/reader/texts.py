"""Words to print: running prose, with rare words, numbers and a book's punctuation mixed in."""

import gzip
import random
import re
import string
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from tocstream.models.reader.symbols import REPH, normalise

PUNCTUATION = ".,;:!?'\"‘’“”„«»()[]-—*&/%$£§†°+=½¼¾"
ASCII = string.ascii_letters + string.digits + PUNCTUATION
ACCENTED = "àáâãäåæçèéêëìíîïñòóôõöøœùúûüýÿąćčďęěłńňřśšťůźżž"
MALAYALAM_CONSONANTS = "".join(chr(code) for code in range(0xD15, 0xD3A) if code != 0xD29)
DEVANAGARI_CONSONANTS = "कखगघङचछजझञटठडढणतथदधनपफबभमयरलळवशषसह"
DIGITS = {"mal": "൦൧൨൩൪൫൬൭൮൯", "san": "०१२३४५६७८९", "hin": "०१२३४५६७८९"}
SYMBOLS = {
    "latin": [*ASCII, *ACCENTED, *ACCENTED.upper(), *"ſß¿¡#@<>_•©\\^`{|}~®×–€™"],
    "malayalam": [
        *ASCII,
        *"അആഇഈഉഊഋഎഏഐഒഓഔംഃാിീുൂൃെേൈൗ്ൎൺൻർൽൾൿ",
        *DIGITS["mal"],
        *MALAYALAM_CONSONANTS,
        *(consonant + "\u0d4d" for consonant in MALAYALAM_CONSONANTS),
    ],
    "devanagari": [
        *ASCII,
        *"अआइईउऊऋॠऌएऐओऔऑँंःािीुूृॄॢेैोौॉॅ़्ऽ।॥ॐ॰",
        REPH,
        *DIGITS["san"],
        *DEVANAGARI_CONSONANTS,
        *(consonant + "\u094d" for consonant in DEVANAGARI_CONSONANTS),
    ],
}
PROSE_SHARE = {"eng": 0.7, "deu": 0.7, "fra": 0.45, "other": 0.8, "mal": 0.65}
OPENERS = [*"““‘‘(([\"'„«*—§£$"]
CLOSERS = [
    *",,,,,,,....;;;::!?)]”’’»\"'*†—---",
    ".”",
    ",”",
    ".’",
    ",’",
    ".—",
    ",—",
    ").",
    "),",
    "?”",
]
ELISIONS = ["l’", "d’", "qu’", "n’", "s’", "c’", "j’", "m’", "L’", "C’"]
PATTERNS = """<2>.<2> <1>.<1> <1>.<2>.<1> <1>.<1>.<1>. <2>. (<2>) [<2>] <2>/<2>/<2> <2>/<3> <2>:<2>
<3>–<3> <2>-<2> <3>,<3> <2>.<1>% $<3> €<2> <U>-<3> <U><2> http://<w> https://<w>.<w> www.<w>.com/
<w>.org/<w> /<w>/<w> <w>/<w> <C>/<C> <U>/<U> <w>@<w>.<w> <w>_<w> <U>_<U> <w><C> <C><C> <w>.<w>()
<w>(<w>); <w>[<1>] <w>=<2> --<w> {<w>} \\<w> <w><s><w> <s><w> <w><s> <s> <s> <s> • • – = |"""
"""Slots are digits, a symbol, or a word: in lower case, capitalised or upper case."""
NUMERALS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]


@cache
def _words(sources: Path, name: str) -> list[str]:
    return gzip.decompress((sources / f"{name}.gz").read_bytes()).decode().split()


def running_words(sources: Path, language: str, script: str, rng: random.Random) -> Iterator[str]:
    """An endless run of words in one language."""
    share = PROSE_SHARE.get(language, 0)
    prose = _words(sources, f"{language}.prose") if share else []
    rare, place = _words(sources, f"{language}.words"), rng.randrange(2**30)
    marked = rng.choice([0.08, 0.2, 0.5])
    while True:
        place += 1
        if rng.random() < 0.07:
            word = _oddity(language, script, rng)
        elif rng.random() < share:
            word = prose[place % len(prose)].replace("--", "—").replace("`", "‘")
        else:
            word = rng.choice(rare)
            word = word.capitalize() if rng.random() < 0.2 else word
            if language == "fra" and rng.random() < 0.1:
                word = rng.choice(ELISIONS) + word
        if rng.random() < 0.85:
            word = re.sub(r'^"', "“", word).replace('"', "”").replace("'", "’")
        if word[-1] not in PUNCTUATION and rng.random() < marked:
            word += rng.choice(CLOSERS)
        yield normalise(rng.choice(OPENERS) + word if rng.random() < marked / 5 else word)
        if script == "devanagari" and rng.random() < 0.15:
            yield rng.choice("।।।॥")


def office_words(sources: Path, language: str, rng: random.Random) -> Iterator[str]:
    """The words of manuals and reports: prose among dates, addresses, numbering and code."""
    prose = running_words(sources, language, "latin", rng)
    technical = _words(sources, "technical.prose")
    place, is_technical = rng.randrange(2**30), rng.random() < 0.4
    while True:
        place += 1
        if rng.random() < 0.22:
            pattern = rng.choice(PATTERNS.split())
            yield re.sub("<(.)>", lambda slot: _fill(slot[1], sources, rng), pattern)
        elif is_technical:
            yield technical[place % len(technical)].strip("|")
        else:
            yield next(prose)


def _fill(slot: str, sources: Path, rng: random.Random) -> str:
    if slot in "123":
        return "".join(rng.choices(string.digits, k=rng.randint(1, int(slot))))
    if slot == "s":
        return rng.choice(string.punctuation + "®×–€™•©")
    word = rng.choice(_words(sources, "eng.words")).partition("'")[0][: rng.randint(2, 7)]
    return {"w": word.lower(), "C": word.capitalize(), "U": word.upper()}[slot]


def _oddity(language: str, script: str, rng: random.Random) -> str:
    """What prose has too little of, so that the reader goes by shapes and not by habit."""
    kind = rng.random()
    if kind < 0.4:
        digits = DIGITS.get(language, string.digits) if rng.random() < 0.7 else string.digits
        return "".join(rng.choices(digits, k=rng.randint(1, 4)))
    if kind < 0.5:
        numeral = rng.choice(["", "x", "xx", "xxx", "l", "xl", "c"]) + rng.choice(NUMERALS) or "i"
        return rng.choice([numeral, numeral.upper()])
    if script != "latin":
        return rng.choice(_words_of_letters(script)) + rng.choice(_words_of_letters(script))
    if kind < 0.7:
        return rng.choice(
            ["&", "&", "&c.", ".", "—", "I", rng.choice(string.ascii_uppercase) + "."]
        )
    letters = SYMBOLS[script] if kind < 0.8 else string.ascii_letters + ACCENTED[:22]
    return "".join(rng.choices(letters, k=rng.randint(1, 5)))


@cache
def _words_of_letters(script: str) -> list[str]:
    """Each syllable of one consonant, and each letter that stands alone."""
    consonants, signs, alone = {
        "malayalam": (MALAYALAM_CONSONANTS, "ാിീുൂൃെേൈൊോൗം്", "അആഇഈഉഊഋഎഏഐഒഓഔ"),
        "devanagari": (DEVANAGARI_CONSONANTS, "ािीुूृॄेैोौंःँ्ऽ", "अआइईउऊऋॠएऐओऔॐ"),
    }[script]
    return [consonant + sign for consonant in consonants for sign in signs] + 5 * [*alone]


def in_old_spelling(word: str, rng: random.Random) -> str:
    """As printed before 1800: round s mostly ends a word, and past tenses are spelled otherwise."""
    if rng.random() < 0.5:
        word = re.sub(r"ed\b", "’d", re.sub(r"ai(?=(s|t|ent)\b)", "oi", word))
    return re.sub(r"s(?=[^\W\d]|-$)", "ſ", word) if rng.random() < 0.93 else word
