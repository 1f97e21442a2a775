"""One round of learning from a book: label its lines, train on the verified words, examine."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from tocstream.models.reader import decoding, wear
from tocstream.models.reader.network import FRAME_WIDTH, STRIP_HEIGHT
from tocstream.models.reader.reading import Reader, Reading
from tocstream.models.reader.samples import LineSample, Tally, tally_of
from tocstream.models.reader.symbols import SPACE, to_symbols
from tocstream.models.reader.verifier import verify
from tocstream.models.reader.weights import Weights
from tocstream.pages.scan import Pixels

BATCH_STRIPS, BATCH_WIDTH, BATCH_SYMBOLS = 8, 448, 64
LEARNING_RATE = 5e-4
WARM_UP_STEPS = 10
FAMILIAR_LOSS, MAX_HASTE = 0.8, 8
"""A higher loss a symbol means letters that are new, which need a rate so many times higher."""
MIN_VOCABULARY_CONFIDENCE = 0.7
LOSS_MEMORY = 0.98
NEW_SYMBOL_HASTE = 12
MIN_NEW_SYMBOL_COUNT = 5
ZOOM = 1.5
"""Strips are enlarged by this factor while they are worn."""


@dataclass(frozen=True)
class Example:
    """A verified word."""

    image: Pixels
    symbols: list[str]
    interest: float
    """How much there is to learn from it."""


@dataclass
class Labels:
    """What a reader and the verifier make of some lines."""

    examples: list[Example] = field(default_factory=list)
    vocabulary: Counter[str] = field(default_factory=Counter)


def label(lines: Sequence[LineSample], reader: Reader) -> Labels:
    labels = Labels()
    for line in lines:
        strip, (frames, readings) = line.strip(), line.read(reader)
        for word in readings:
            if word.confidence >= MIN_VOCABULARY_CONFIDENCE:
                labels.vocabulary.update(word.text.split())
            if word.verified and (example := _example(strip, frames, word, reader.weights)):
                labels.examples.append(example)
    return labels


def tally_alone(lines: Sequence[LineSample], reader: Reader) -> Tally:
    """How sure the reader is of these lines without Tesseract."""
    return tally_of(
        [word for line in lines for word in reader.read_line(reader.look(line.strip()))]
    )


def _example(
    strip: Pixels, frames: NDArray[np.float32], word: Reading, weights: Weights
) -> Example | None:
    """The word as an example, unless its image vetoes it."""
    image = strip[:, word.start * FRAME_WIDTH : word.stop * FRAME_WIDTH]
    symbols, own = (
        to_symbols(word.text),
        decoding.without_outer_spaces(frames[word.start : word.stop]),
    )
    if not 0 < len(symbols) <= min(len(own), BATCH_SYMBOLS):
        return None
    if (codes := weights.encode(symbols)) is None:
        return Example(image, symbols, 1.0)  # new symbols: the reader has no say yet
    verdict = verify(image, own, codes)
    flaws = (len(verdict.cuts) + len(verdict.merges)) / len(codes)
    return Example(image, symbols, 1 + flaws + verdict.surprise) if verdict.accepted else None


def train(
    weights: Weights, examples: Sequence[Example], steps: int, rng: np.random.Generator
) -> Weights:
    """New weights, from so many steps of descent on worn copies of the examples."""
    from tocstream.models.reader.descent import Descent

    counts = Counter(symbol for example in examples for symbol in example.symbols)
    new = {s for s, n in counts.items() if n >= MIN_NEW_SYMBOL_COUNT and s not in weights.codes}
    weights = weights.with_symbols(new)
    usable = [
        e for e in examples if weights.encode(e.symbols) and e.image.shape[1] < BATCH_WIDTH * 0.85
    ]
    if not usable:
        return weights
    repeats = Counter("".join(example.symbols) for example in usable)
    chances = np.array([e.interest / repeats["".join(e.symbols)] ** 0.5 for e in usable])
    drawn = _drawn(usable, chances / chances.sum(), rng)
    descent = Descent(
        weights.parameters, weight_decay=0.0, head_haste=NEW_SYMBOL_HASTE if new else 1
    )
    loss = 0.0
    for step in range(steps):
        strips, labels = zip(
            *(_strip(drawn, weights, rng) for _ in range(BATCH_STRIPS)), strict=True
        )
        rate = LEARNING_RATE * min((step + 1) / WARM_UP_STEPS, 1.5 * (1 - step / steps), 1)
        haste = min(max(loss / FAMILIAR_LOSS, 1), MAX_HASTE)
        loss = max(
            descent.step(np.stack(strips), np.stack(labels), rate * haste), LOSS_MEMORY * loss
        )
    return replace(weights, parameters=descent.parameters())


def examination_loss(reader: Reader, examples: Sequence[Example]) -> float:
    """Symbols misread in verified words, plus a little for hesitation. Lower is better."""
    loss = 0.0
    for example in examples:
        codes = reader.weights.encode(example.symbols)
        frames = decoding.without_outer_spaces(reader.look(example.image))
        loss += 1 - np.exp(decoding.log_likelihood(frames, codes)) if codes else 1
    return float(loss) / max(len(examples), 1)


def _drawn(
    examples: Sequence[Example], chances: NDArray[np.float64], rng: np.random.Generator
) -> Iterator[Example]:
    while True:
        yield from (examples[n] for n in rng.choice(len(examples), 1000, p=chances))


def _strip(
    drawn: Iterator[Example], weights: Weights, rng: np.random.Generator
) -> tuple[Pixels, NDArray[np.int32]]:
    """As many words as fit on a strip, worn, and their codes."""
    room, misfits = round(BATCH_WIDTH * rng.uniform(0.88, 1.1)), 0
    line, left = np.zeros((STRIP_HEIGHT, room), np.float32), 0
    codes: list[int] = []
    while misfits < 4:
        example = next(drawn)
        width = example.image.shape[1]
        if left + width > room or len(codes) + len(example.symbols) > BATCH_SYMBOLS:
            misfits += 1
            continue
        line[:, left : left + width] = example.image / 255
        codes += [*(weights.codes[symbol] for symbol in example.symbols), SPACE]
        left += width + int(rng.integers(1, 5))
    labels = np.zeros(BATCH_SYMBOLS, np.int32)
    labels[: max(0, len(codes) - 1)] = codes[:-1]
    return _worn(line, weights.core_height * ZOOM, rng), labels


def _worn(line: NDArray[np.float32], core: float, rng: np.random.Generator) -> Pixels:
    """The reader already reads verified words, so it can only learn from worse prints of them."""
    size = round(BATCH_WIDTH * ZOOM), round(STRIP_HEIGHT * ZOOM)
    down = ZOOM * rng.normal(1, 0.03)
    matrix = np.array(
        [[size[0] / line.shape[1], 0, 0], [0, down, (ZOOM - down) * 20 + rng.normal(0, 0.8)]]
    )
    image = np.asarray(cv2.warpAffine(line, matrix, size), np.float32)
    if rng.random() < 0.85:
        image = wear.warp(image, core * rng.uniform(0.01, 0.035), rng)
        image = wear.ink(image, core * rng.uniform(0.02, 0.06), rng.uniform(0.02, 0.17), rng)
    small = cv2.resize(image, (BATCH_WIDTH, STRIP_HEIGHT), interpolation=cv2.INTER_AREA)
    return np.asarray(small * 255, np.uint8)
