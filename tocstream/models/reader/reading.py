"""Read a strip: for each word, weigh its image, the lexicon and what Tesseract says."""

import math
import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from msgspec import Struct
from rapidfuzz.distance import Levenshtein

from tocstream.models.reader import decoding
from tocstream.models.reader.decoding import Codes
from tocstream.models.reader.lexicon import Lexicon
from tocstream.models.reader.network import FRAME_WIDTH, Floats, score_frames
from tocstream.models.reader.symbols import to_symbols, to_text
from tocstream.models.reader.verifier import CORE_ROWS, INK_LEVEL, VETO_LOG
from tocstream.models.reader.weights import Weights
from tocstream.pages.scan import Pixels

EDIT_PRICE, SURE_EDIT_PRICE = 3.0, 3.0
"""Log odds against a text for each edit from Tesseract's: always, and more the surer that is."""
ADAPTED_TRUST = 0.4
"""What is left of those prices once the reader has learned the book."""
HINT_SLACK = 2
"""Frames by which Tesseract's boxes may be off."""
TRUSTED_HINT = 0.85
"""From this confidence on, Tesseract is believed about symbols that the reader does not have."""
VERIFIED_CONFIDENCE = 0.99
GLANCE_CONFIDENCE = 0.8
KNOWN_RISK_SHARE = 0.2
"""Of the rivals to a known word, about this share are words too."""
SURE_SUPPORTED, SURE_ALONE = 0.9, 0.97
"""From these confidences on, a word is not worth asking Tesseract about."""
SHORTEST_PROSE = 3
NOT_PROSE = re.compile(r"[\d_/\\=<>{}@#$|+^~]|[a-z]\.[a-z]")
CONVENTIONS = str.maketrans("‘’“”„", '\'\'"""', " ")
"""Differences between texts that are no misreading."""


class Hint(Struct, array_like=True, frozen=True):
    """What Tesseract read between two frames of a strip."""

    start: int
    stop: int
    text: str
    confidence: float


@dataclass(frozen=True)
class Reading:
    """The text between two frames. It is mostly one word, but may be none or several."""

    start: int
    stop: int
    text: str
    confidence: float
    supported: bool
    """A list, the rest of the book or Tesseract has the same word, and the image has no veto."""

    @property
    def verified(self) -> bool:
        return self.supported and self.confidence >= VERIFIED_CONFIDENCE

    @property
    def doubtful(self) -> bool:
        return self.confidence < (SURE_SUPPORTED if self.supported else SURE_ALONE)

    @property
    def is_prose(self) -> bool:
        """Unlike figures, formulas and code, which stay doubtful however long the reader trains."""
        return len(self.text) >= SHORTEST_PROSE and not NOT_PROSE.search(self.text)


@dataclass(frozen=True)
class Reader:
    weights: Weights
    lexicon: Lexicon

    @classmethod
    def of(cls, weights: Weights, lists: Sequence[Container[str]]) -> "Reader":
        return cls(weights, Lexicon(lists, weights.vocabulary))

    @property
    def is_adapted(self) -> bool:
        return bool(self.weights.vocabulary)

    def look(self, strip: Pixels) -> Floats:
        """Log probabilities by frame and symbol."""
        logits = score_frames(self.weights.parameters, strip[None])[0]
        inked = strip[CORE_ROWS].max(axis=0).reshape(-1, FRAME_WIDTH).max(axis=1) >= INK_LEVEL
        return decoding.with_wide_spaces(decoding.log_probabilities(logits), inked)

    def read_line(
        self, frames: Floats, hints: Sequence[Hint] = (), earlier: Sequence[Reading] = ()
    ) -> list[Reading]:
        """The reader finds the words, and hears the hints that fall on each.

        Where none falls, an `earlier` reading of the same frames stands.
        """
        spans: list[tuple[int, int]] = []
        for start, stop in decoding.word_spans(frames):
            is_inside = any(h.start + HINT_SLACK < start < h.stop - HINT_SLACK for h in hints)
            spans.append((spans.pop()[0] if is_inside and spans else start, stop))
        done = {(word.start, word.stop): word for word in earlier}
        best, rivals = frames.argmax(axis=1).tolist(), decoding.rival_chances(frames).tolist()
        readings, trust = [], ADAPTED_TRUST if self.is_adapted else 1.0
        for start, stop in spans:
            hint = _hint_between(hints, start, stop)
            plain = (
                None
                if hint
                else done.get((start, stop)) or self._at_a_glance(best, rivals, start, stop)
            )
            readings.append(plain or self.read_word(frames, start, stop, hint, trust))
        return readings

    def _at_a_glance(
        self, best: list[int], rivals: list[float], start: int, stop: int
    ) -> Reading | None:
        """A word whose likeliest symbols have no rivals to speak of, which needs no search."""
        confidence = math.prod(1 - chance for chance in rivals[start:stop])
        if confidence < GLANCE_CONFIDENCE:
            return None
        text = to_text(
            [self.weights.alphabet[code] for code, _ in groupby(best[start:stop])]
        ).strip()
        if self.lexicon.knows(text):
            return Reading(
                start, stop, text, 1 - (1 - confidence) * KNOWN_RISK_SHARE, supported=True
            )
        return (
            Reading(start, stop, text, confidence, supported=False)
            if confidence > VERIFIED_CONFIDENCE
            else None
        )

    def read_hinted(self, frames: Floats, hints: Sequence[Hint]) -> list[Reading]:
        """Tesseract has found the words: one reading for each hint."""
        edges = [0, *((a.stop + b.start) // 2 for a, b in pairwise(hints)), len(frames)]
        return [
            self.read_word(frames, *span, hint, trust=1.0)
            for span, hint in zip(pairwise(edges), hints, strict=False)
        ]

    def read_word(
        self, frames: Floats, start: int, stop: int, hint: Hint | None, trust: float
    ) -> Reading:
        """`trust` scales the weight of the hint."""
        said = to_symbols(hint.text) if hint else []
        codes = self.weights.encode(said)
        if hint and codes is None and hint.confidence >= TRUSTED_HINT:
            text = to_text(said)
            known = self.lexicon.knows(text)
            return Reading(
                start, stop, text, VERIFIED_CONFIDENCE if known else hint.confidence, known
            )
        own = decoding.without_outer_spaces(frames[start:stop])
        seen = self.candidates(own, codes)
        if len(seen) < 2:
            odds = dict.fromkeys(seen or [""], 0.0)
        else:
            odds = {text: log + self.lexicon.log_odds(text) for text, log in seen.items()}
        edits = {text: _edits(text, to_text(said)) for text in odds} if said else {}
        if hint and said:
            price = (EDIT_PRICE + SURE_EDIT_PRICE * hint.confidence**2) * trust
            odds = {text: log - price * edits[text] for text, log in odds.items()}
        text = max(odds, key=odds.__getitem__)
        chances = {other: math.exp(log - odds[text]) for other, log in odds.items()}
        alike = sum(chance for other, chance in chances.items() if _plain(other) == _plain(text))
        confidence = alike / sum(chances.values())
        supported = edits.get(text) == 0 or self.lexicon.knows(text)
        vetoed = not text or seen[text] < VETO_LOG
        return Reading(start, stop, text, confidence, supported and not vetoed)

    def candidates(self, frames: Floats, said: Codes | None) -> dict[str, float]:
        """The texts that a word's image allows, with Tesseract's, and their log likelihoods."""
        spellings = decoding.likely_spellings(frames)
        if said and spellings:
            spellings |= decoding.blends(frames, spellings, said)
        texts: dict[str, float] = {}
        for codes, log in spellings.items():
            text = " ".join(to_text([self.weights.alphabet[code] for code in codes]).split())
            texts[text] = max(log, texts.get(text, log))
        return texts


def _hint_between(hints: Sequence[Hint], start: int, stop: int) -> Hint | None:
    """The hints whose middles lie between two frames, as one."""
    inside = [hint for hint in hints if 2 * start <= hint.start + hint.stop < 2 * stop]
    if not inside:
        return None
    return Hint(start, stop, " ".join(h.text for h in inside), min(h.confidence for h in inside))


def _plain(text: str) -> str:
    return text.translate(CONVENTIONS)


def _edits(text: str, said: str) -> int:
    """How far a text is from what Tesseract said. It cannot see the dot reph, nor long s as such,
    and it guesses at the case of small capitals."""
    text, said = _plain(text).replace("\u0d4e", ""), _plain(said).replace("ſ", "s")
    return min(
        Levenshtein.distance(text.replace("ſ", guise).lower(), said.lower()) for guise in "sf"
    )
