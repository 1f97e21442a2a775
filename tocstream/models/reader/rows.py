"""A line of print while it is being read: its strip, its frames, and the words on them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from tocstream.models.reader.network import FRAME_WIDTH, STRIP_BASELINE, STRIP_HEIGHT, Floats
from tocstream.models.reader.reading import Hint, Reader, Reading
from tocstream.models.reader.symbols import SPACE
from tocstream.pages.scan import PixelBox, Pixels, Scan, TextLine, Word
from tocstream.pages.strips import Trace, cut_strip

SAME_SIZE = 1.12
"""A line whose small letters are within this factor of the page's is set in the same type."""
MISJUDGED_SIZES = (0.6, 1.9)
"""Within these factors of the page's type, a line may be in that type and merely look otherwise."""
SYMBOL_WORTH = 0.2
"""Log odds. Without it, seeing nothing would be the clearest reading of any line."""
DIRT_HESITATION = 0.3
"""Log odds a symbol. A line that is less clear needs confirmation to count as print."""
MIN_CONFIRMED_SHARE = 0.3
CONFIRMING_LETTERS = 3
"""A shorter word is in a list by chance."""
CONFIRMING_HINT = 0.7


@dataclass
class ScanRow:
    trace: Trace
    strip: Pixels
    frames: Floats
    hints: list[Hint] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    hinted: bool = False
    """Whether the words are those that Tesseract found."""

    @cached_property
    def symbols(self) -> int:
        best = self.frames.argmax(axis=1)
        return int(np.count_nonzero(np.diff(best, prepend=0)[best > SPACE]))

    @cached_property
    def hesitation(self) -> float:
        return -float(self.frames.max(axis=1).sum())

    @property
    def is_print(self) -> bool:
        """Or else dirt, an ornament or part of a picture."""
        letters = sum(len(word.text) for word in self.readings)
        said = {hint.text for hint in self.hints if hint.confidence >= CONFIRMING_HINT}
        confirmed = sum(
            len(word.text)
            for word in self.readings
            if word.text in said
            or (
                word.supported
                and not word.doubtful
                and sum(map(str.isalpha, word.text)) >= CONFIRMING_LETTERS
            )
        )
        is_clear = self.hesitation < DIRT_HESITATION * self.symbols
        is_blot = letters == 1 and not any(word.text.isalnum() for word in self.readings)
        return letters > is_blot and (is_clear or confirmed >= MIN_CONFIRMED_SHARE * letters)

    def box(self, start: float, stop: float) -> PixelBox:
        """Of the print between two frames."""
        return self.trace.box(start / len(self.frames), stop / len(self.frames))

    def hear(self, words: list[Word]) -> None:
        """Take Tesseract's words, with their boxes on the scan, as hints."""
        for word in words:
            ends = np.interp(
                word.box[::2], (self.trace.left, self.trace.right), (0, len(self.frames))
            )
            self.hints.append(Hint(round(ends[0]), round(ends[1]), word.text, word.confidence))

    def text_line(self, block: int = 0) -> TextLine:
        words = []
        for reading in self.readings:
            parts = reading.text.split()
            shares = np.cumsum([0, *map(len, parts)]) / max(1, sum(map(len, parts)))
            spans = pairwise((reading.start + shares * (reading.stop - reading.start)).tolist())
            words += [
                Word(part, self.box(*span), reading.confidence)
                for part, span in zip(parts, spans, strict=True)
            ]
        return TextLine(
            words,
            (self.trace.baseline_at(words[0].box[0]), self.trace.baseline_at(words[-1].box[2])),
            block,
        )


def look_at(scan: Scan, traces: list[Trace], reader: Reader) -> list[ScanRow]:
    """Cut out each line at the size at which it reads most clearly."""
    if not traces:
        return []
    lengths = [len(trace.baseline) for trace in traces]
    body = float(np.quantile([t.core for t in traces], 0.4, weights=lengths, method="inverted_cdf"))
    rows = []
    for trace in traces:
        if 1 / SAME_SIZE <= trace.core / body <= SAME_SIZE:
            rows.append(_row(scan, replace(trace, core=(trace.core + body) / 2), reader))
            continue
        tries = [_row(scan, trace, reader)]
        if MISJUDGED_SIZES[0] < trace.core / body < MISJUDGED_SIZES[1]:
            tries.append(_row(scan, replace(trace, core=body), reader))
        rows.append(max(tries, key=lambda row: SYMBOL_WORTH * row.symbols - row.hesitation))
    return rows


def _row(scan: Scan, trace: Trace, reader: Reader) -> ScanRow:
    shape = STRIP_HEIGHT, FRAME_WIDTH
    strip = cut_strip(scan, trace, reader.weights.core_height, STRIP_BASELINE, shape)
    return ScanRow(trace, strip, reader.look(strip))
