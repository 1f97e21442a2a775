"""Set words in a line, in the manners of five centuries of printers."""

import random
import re
import string
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from tocstream.models.reader.symbols import to_symbols
from training.reader.texts import SYMBOLS, in_old_spelling, office_words, running_words

CORE, BASELINE, HEIGHT = 30, 66, 104
"""Pixels on the canvas: the height of small letters, where they stand, and its own height."""
FACES = {
    "latin": {
        "old": 27, "roman": 17, "fraktur": 6, "blackletter": 3, "mathfraktur": 2,
        "sans": 23, "typewriter": 10, "office": 12,
    },
    "malayalam": {"malayalam-old": 65, "malayalam-new": 32, "roman": 3},
    "devanagari": {"devanagari-old": 72, "devanagari-new": 25, "roman": 3},
}  # fmt: skip
"""How many lines in a hundred are set in each group of faces."""
OFFICE_FACES = ("sans", "typewriter", "office")
UNDERLINED_SHARE = 0.14
"""Of the lines in those faces."""
LANGUAGES = {
    "malayalam": ["mal"],
    "devanagari": ["san", "san", "san", "hin"],
    "fraktur": ["deu"],
    "blackletter": ["deu", "deu", "eng"],
    "mathfraktur": ["deu"],
}
ROMAN_LANGUAGES = 5 * ["eng"] + 3 * ["fra"] + ["deu", "other", "other"]
MATH_FRAKTUR = {
    ord(c): 0x1D56C + n for n, c in enumerate(string.ascii_uppercase + string.ascii_lowercase)
}
PIECE = re.compile("[\u0900-\u0963\u0d00-\u0d7f\u200c\u200d]+|.")
"""What must come from one font."""
DETACHED = re.compile(r"^([“‘«„(]*)(.*?)([,;:!?”»)]*)$")
"""A word between the marks that old printers set off with a space."""


@dataclass(frozen=True, eq=False)
class Face:
    path: Path
    characters: frozenset[str]
    features: frozenset[str]
    size: float
    """At which its small letters are `CORE` high."""

    def spell(self, text: str) -> str:
        return text.translate(MATH_FRAKTUR) if self.path.parent.name == "mathfraktur" else text


@cache
def faces(sources: Path, group: str) -> list[Face]:
    model = {"malayalam": "ന", "devanagari": "प", "mathfraktur": "𝖓"}.get(group.split("-")[0], "n")
    found = []
    for path in sorted((sources / group).iterdir()):
        font = TTFont(path, lazy=True)
        table = font["GSUB"].table.FeatureList if "GSUB" in font else None
        features = (
            frozenset(record.FeatureTag for record in table.FeatureRecord) if table else frozenset()
        )
        characters = frozenset(map(chr, font.getBestCmap())) | {"\u200c", "\u200d"}
        if group == "mathfraktur":
            characters = frozenset(string.ascii_letters)
        top = ImageFont.truetype(path, 200).getbbox(model, anchor="ls")[1]
        found.append(Face(path, characters, features, 200 * CORE / -top))
    return found


@lru_cache(maxsize=600)
def _font(face: Face, scale: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(face.path, face.size * scale, layout_engine=ImageFont.Layout.RAQM)


class Compositor:
    """Sets one line, in a manner drawn at random."""

    def __init__(self, sources: Path, script: str, rng: random.Random) -> None:
        self.rng, self.symbols = rng, {*SYMBOLS[script]}
        (group,) = rng.choices(list(FACES[script]), list(FACES[script].values()))
        family = group.split("-")[0]
        self.roman = family not in LANGUAGES
        self.face, self.other = rng.choices(faces(sources, group), k=2)
        spare = "fraktur" if family == "mathfraktur" else "roman" if self.roman else group
        self.spares = [rng.choice(faces(sources, name)) for name in (spare, "roman")]
        language = rng.choice(LANGUAGES.get(family, ROMAN_LANGUAGES))
        self.words = running_words(sources, language, "latin" if self.roman else script, rng)
        self.office = group in OFFICE_FACES
        if self.office:
            self.words = office_words(sources, language, rng)
        long_s_share = {"old": 0.5, "roman": 0.05, "blackletter": 0.8}.get(group, "frak" in group)
        self.long_s = rng.random() < long_s_share and (
            "ſ" in self.face.characters or "frak" in group
        )
        self.features = [name for name in ("onum", "lnum") if rng.random() < 0.4]
        self.features = [] if self.office else self.features
        self.features += ["dlig", "hlig"] if group == "old" and rng.random() < 0.4 else []
        self.features += ["-liga"] if self.roman and rng.random() < 0.2 else []
        self.case = (
            rng.choices(["text", "capitals", "small"], [83, 12, 5])[0] if self.roman else "text"
        )
        if self.case == "capitals" and rng.random() < 0.15:  # page numbers
            self.words = iter(lambda: str(rng.randrange(10 ** rng.randint(1, 3))), None)
        spaced = script == "latin" and rng.random() < (0.04 if self.case == "text" else 0.4)
        spaced &= not self.office
        self.tracking = CORE * 1.3 * rng.uniform(0.25, 1) ** 2 if spaced else 0
        self.space = CORE * rng.choice([rng.uniform(0.25, 0.7), rng.uniform(0.5, 1.5)])
        self.space += 2 * self.tracking
        if self.office:
            self.space = CORE * (rng.uniform(0.45, 1.1) + 0.8 * (group == "typewriter"))
        self.detached = not self.office and rng.random() < 0.35
        self.capital_scale = (
            rng.choice([0.65, 0.65, 0.7, 0.8, 1.0]) if self.case == "capitals" else 1
        )

    def set_line(self, width: int) -> tuple[np.ndarray, list[str]]:
        """A canvas with as many words as fit, and their symbols."""
        canvas = np.zeros((HEIGHT, width), np.uint8)
        left, words, misfits = self.rng.randrange(CORE // 3, CORE), [], 0
        starts = []
        most = self.rng.choices([0, 1, width], [1, 3, 96])[0]
        while misfits < 3 and len(words) < most:
            word = next(self.words)
            word = in_old_spelling(word, self.rng) if self.long_s and self.case == "text" else word
            word, image = self._set_word(word)
            if image is None or left + image.shape[1] > width - CORE // 3:
                misfits += 1
                continue
            canvas[:, left : left + image.shape[1]] = image
            starts.append(left)
            stretch = (
                self.rng.uniform(0.8, 1.3) if self.rng.random() < 0.96 else self.rng.uniform(2, 6)
            )
            left += image.shape[1] + round(self.space * stretch)
            words.append(word)
        if self.office and self.rng.random() < UNDERLINED_SHARE:
            top, start = BASELINE + self.rng.randint(3, 9), self.rng.choice(starts[:2] or [left])
            canvas[top : top + self.rng.randint(2, 5), start : max(0, left - CORE // 2)] = 255
        return canvas, to_symbols(" ".join(words))

    def _set_word(self, word: str) -> tuple[str, np.ndarray | None]:
        """Small capitals are labelled as capitals, unless larger ones stand in the same word."""
        case = self.case
        if self.roman and case == "text" and self.rng.random() < 0.04:
            case = self.rng.choice(["capitals", "small"])
        if case != "text":
            word = word.upper() if case == "capitals" else word.replace("ß", "ss").replace("ſ", "s")
            word = word.capitalize() if case == "small" and self.rng.random() < 0.6 else word
        label = word.upper() if case == "small" and word.islower() else word
        if not self.symbols.issuperset(to_symbols(label)) or len(word) > 30:
            return label, None
        face = self.other if self.roman and self.rng.random() < 0.08 else self.face
        image = Image.new("L", (CORE * (4 * len(word) + 4), HEIGHT))
        draw, left = ImageDraw.Draw(image), float(CORE)
        parts = DETACHED.findall(word)[0] if self.detached else [word]
        for part in filter(None, parts):
            pieces = [
                (self._face_for(p, face), case == "small" and p.islower(), p)
                for p in PIECE.findall(part)
            ]
            for (chosen, small), group in groupby(pieces, lambda piece: piece[:2]):
                if chosen is None:
                    return label, None
                text = "".join(piece[2] for piece in group)
                left = self._set_run(draw, left, text, chosen, small)
            left += CORE * self.rng.uniform(0, 0.6)
        pixels = np.asarray(image)
        start, _, length, _ = cv2.boundingRect(pixels)
        return label, pixels[:, start : start + length] if length else None

    def _face_for(self, piece: str, face: Face) -> Face | None:
        return next((f for f in (face, *self.spares) if f.characters.issuperset(piece)), None)

    def _set_run(
        self, draw: ImageDraw.ImageDraw, left: float, text: str, face: Face, small: bool
    ) -> float:
        features, scale = self.features, self.capital_scale
        if small and "smcp" in face.features:
            features = [*features, "smcp"]
        elif small:
            text, scale = text.upper(), 0.72
        font, text = _font(face, scale), face.spell(text)
        for run in text if self.tracking else [text]:
            draw.text((round(left), BASELINE), run, 255, font, anchor="ls", features=features)
            left += font.getlength(run, features=features) + self.tracking
        return left
