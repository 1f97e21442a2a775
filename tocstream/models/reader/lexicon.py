"""Evidence about words that does not come from their image: word lists, and the book's own words.

It only ever weighs spellings that the image allows, and it has no opinion on numbers.
"""

import math
import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from functools import lru_cache

from tocstream.models.reader.symbols import CHILLUS

LISTED_BONUS = 4.0
REPEAT_BONUS = 1.0
"""Log odds, for a word in a list, and for each factor e in how often the book has it."""
SPELLING_WEIGHT = 0.4
"""Of the log probability of a word's letters, going by the book's other words."""
CONTEXT_LETTERS = 3
UNSEEN_LETTER = 1 / 200
CACHED_WORDS = 50_000

PART = re.compile(r"[^\s\d!-/:-@\[-`{-¿\u2010-\u205e।॥]+")
"""A run of letters with their vowel signs."""
JOINED_CHILLUS = {ord(chillu): letter + "\u0d4d\u200d" for letter, chillu in CHILLUS.items()}


class Lexicon:
    def __init__(self, lists: Sequence[Container[str]], vocabulary: Mapping[str, int]) -> None:
        """`vocabulary` counts the words of the book, with their punctuation."""
        self._lists = lists
        self._parts: Counter[str] = Counter()
        grams: Counter[str] = Counter()
        for word, count in vocabulary.items():
            for part in PART.findall(word):
                self._parts[part.lower()] += count
            for gram in _grams(word):
                for start in range(len(gram)):
                    grams[gram[start:]] += 1 + int(math.log2(count))
        # What occurs once may be the very misreading that is to be judged.
        self._grams = {gram: count - 1 for gram, count in grams.items() if count > 1}
        self._totals: Counter[str] = Counter()
        self._spare: Counter[str] = Counter()
        for gram, count in grams.items():
            self._totals[gram[:-1]] += count
            self._spare[gram[:-1]] += 1
        self._letter_log = lru_cache(CACHED_WORDS)(self._weigh_letter)
        self.log_odds = lru_cache(CACHED_WORDS)(self._weigh)
        self.knows = lru_cache(CACHED_WORDS)(self._is_known)
        self._is_listed = lru_cache(CACHED_WORDS)(self._look_up)
        logs = [self._letter_log(gram) for word in list(vocabulary)[:500] for gram in _grams(word)]
        self._usual_log = sum(logs) / len(logs) if logs else math.log(UNSEEN_LETTER)

    def _is_known(self, word: str) -> bool:
        """Whether a word's letters are in a list or recur in the book. Numbers are not known."""
        parts = PART.findall(word)
        known = all(self._is_listed(part) or self._parts[part.lower()] > 1 for part in parts)
        return known and not any(map(str.isdigit, word))

    def _weigh(self, text: str) -> float:
        """How much likelier this text is than another that the image shows equally well."""
        parts = PART.findall(text)
        if any(map(str.isdigit, text)) and not parts:
            return LISTED_BONUS
        letters = sum(map(len, parts)) or 1
        words = sum(self._part_odds(part) * len(part) for part in parts) / letters
        if not self._grams:
            return words
        spelling = sum(
            self._letter_log(gram) - self._usual_log
            for word in text.split()
            for gram in _grams(word)
        )
        return words + SPELLING_WEIGHT * spelling

    def _part_odds(self, part: str) -> float:
        repeats = max(self._parts[part.lower()], 1)
        odd_case = not (part.isupper() or part[1:] == part[1:].lower())
        return LISTED_BONUS * (self._is_listed(part) - odd_case) + REPEAT_BONUS * math.log(repeats)

    def _look_up(self, part: str) -> bool:
        word = part.replace("ſ", "s")
        forms = {word, word[0].lower() + word[1:]}
        if "s" in word:  # the Fraktur list has long s throughout
            forms |= {form.replace("s", "ſ") for form in forms}
        if word.isupper():
            forms |= {word.lower(), word.capitalize()}
        elif not word.isascii():  # Tesseract's Indic lists spell with joiners
            forms |= {
                form + end
                for form in (word, word.translate(JOINED_CHILLUS))
                for end in ("", "\u200c")
            }
        return any(form in words for form in forms for words in self._lists)

    def _weigh_letter(self, gram: str) -> float:
        """Of the last letter after the others, by interpolated absolute discounting."""
        chance = UNSEEN_LETTER
        for start in reversed(range(len(gram))):
            context = gram[start:-1]
            if total := self._totals.get(context):
                chance = (self._grams.get(gram[start:], 0) + self._spare[context] * chance) / total
        return math.log(chance)


def _grams(word: str) -> list[str]:
    """Each letter of a word, and its end, with the letters before."""
    padded = f" {word} "
    return [padded[max(0, stop - CONTEXT_LETTERS - 1) : stop] for stop in range(2, len(padded) + 1)]
