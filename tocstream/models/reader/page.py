"""Read a whole scan with the reader, and ask Tesseract only where it is in doubt."""

from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from tocstream.models.reader.network import FRAME_WIDTH, STRIP_BASELINE, STRIP_HEIGHT, Floats
from tocstream.models.reader.reading import Hint, Reader, Reading
from tocstream.pages.lines import find_lines, letters_of, number_paragraphs
from tocstream.pages.ocr import LEADER, is_list_page, read_lines
from tocstream.pages.phrases import read_phrases
from tocstream.pages.scan import Pixels, Scan, TextLine, Word
from tocstream.pages.strips import Trace, cut_strip, trace_line
from tocstream.pages.tesseract import Engine

SAME_SIZE = 1.12
"""A line whose small letters are within this factor of the page's is set in the same type."""
MISJUDGED_SIZES = (0.6, 1.9)
"""Within these factors of the page's type, a line may be in that type and merely look otherwise."""


@dataclass
class Row:
    """A line of print while it is being read."""

    trace: Trace
    strip: Pixels
    frames: Floats
    hints: list[Hint] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    hinted: bool = False
    """Whether the words are those that Tesseract found."""
    block: int = 0

    def hints_for(self, words: list[Word]) -> list[Hint]:
        """Words with boxes on the scan, as hints on this row's frames."""
        ends = self.trace.left, self.trace.right
        spans = (np.interp(word.box[::2], ends, (0, len(self.frames))) for word in words)
        return [
            Hint(round(start), round(stop), word.text, word.confidence)
            for (start, stop), word in zip(spans, words, strict=True)
        ]


@dataclass(frozen=True)
class PageReading:
    lines: list[TextLine]
    rows: list[Row]
    reader_words: int
    """How many words were read without Tesseract."""


def read_page(scan: Scan, reader: Reader, engine: Engine, *, fluent: bool) -> PageReading:
    """`fluent` says that the reader has the letters of the page's languages."""
    if not scan.letter_height:
        return PageReading([], [], 0)
    if not fluent or is_list_page(scan):
        return _review(scan, read_lines(scan, engine), reader)
    if (found := find_lines(scan)) is None:
        return _read_again(scan, read_lines(scan, engine), reader)
    rows = _look_at(scan, [trace_line(scan, letters) for letters in found], reader)
    for row in rows:
        row.readings = reader.read_line(row.frames)
    _ask(scan, rows, reader, engine)
    rows = [row for row in rows if _drop_dirt(row)]
    lines = number_paragraphs([_text_line(row) for row in rows], scan.letter_height)
    asked = sum(len(row.hints) for row in rows)
    return PageReading(lines, rows, max(0, sum(len(line.words) for line in lines) - asked))


def _look_at(scan: Scan, traces: list[Trace], reader: Reader) -> list[Row]:
    """Cut out each line at the size at which it reads most clearly."""
    if not traces:
        return []
    lengths = [len(trace.baseline) for trace in traces]
    body = float(np.quantile([t.core for t in traces], 0.4, weights=lengths, method="inverted_cdf"))
    rows = []
    for trace in traces:
        ratio = trace.core / body
        cores = [(trace.core + body) / 2] if 1 / SAME_SIZE <= ratio <= SAME_SIZE else [trace.core]
        if (
            not 1 / SAME_SIZE <= ratio <= SAME_SIZE
            and MISJUDGED_SIZES[0] < ratio < MISJUDGED_SIZES[1]
        ):
            cores.append(body)
        tries = [_row(scan, trace.with_core(core), reader) for core in cores]
        rows.append(max(tries, key=_clarity) if len(tries) > 1 else tries[0])
    return rows


def _row(scan: Scan, trace: Trace, reader: Reader) -> Row:
    shape = STRIP_HEIGHT, FRAME_WIDTH
    strip = cut_strip(scan, trace, reader.weights.core_height, STRIP_BASELINE, shape)
    return Row(trace, strip, reader.look(strip))


def _clarity(row: Row) -> float:
    """The number of symbols that the reader sees, less a penalty for each hesitation."""
    best = row.frames.argmax(axis=1)
    symbols = np.count_nonzero(np.diff(best, prepend=0)[best > 1])
    return float(0.2 * symbols + row.frames.max(axis=1).sum())


def _ask(scan: Scan, rows: list[Row], reader: Reader, engine: Engine) -> None:
    """Have Tesseract read each run of doubtful words, and decide on those lines again."""
    phrases = []
    for row in rows:
        for doubtful, run in groupby(row.readings, lambda word: word.doubtful):
            words = list(run)
            if doubtful:
                phrases.append(
                    (
                        row,
                        row.trace.box(
                            words[0].start / len(row.frames), words[-1].stop / len(row.frames)
                        ),
                    )
                )
    answers = read_phrases(scan, [(row.trace, box) for row, box in phrases], engine)
    for (row, _), answer in zip(phrases, answers, strict=True):
        row.hints += row.hints_for(answer)
    for row in rows:
        row.readings = (
            reader.read_line(row.frames, row.hints, row.readings) if row.hints else row.readings
        )


def _with_hints(scan: Scan, lines: list[TextLine], reader: Reader) -> dict[int, Row]:
    """Tesseract's lines as rows, by their index, except those that hold no letters."""
    letters = {n: marks for n, line in enumerate(lines) if len(marks := letters_of(scan, line))}
    traces = [trace_line(scan, marks) for marks in letters.values()]
    rows = dict(zip(letters, _look_at(scan, traces, reader), strict=True))
    for n, row in rows.items():
        row.hints, row.block = row.hints_for(lines[n].words), lines[n].block
    return rows


def _read_again(scan: Scan, lines: list[TextLine], reader: Reader) -> PageReading:
    """Tesseract has found the columns and lines; the reader reads them."""
    rows = _with_hints(scan, lines, reader)
    for row in rows.values():
        row.readings = reader.read_line(row.frames, row.hints)
    kept = {n: row for n, row in rows.items() if _drop_dirt(row)}
    return PageReading([_text_line(row) for row in kept.values()], list(kept.values()), 0)


def _review(scan: Scan, lines: list[TextLine], reader: Reader) -> PageReading:
    """Tesseract's words stand, except where the reader verifies another reading."""
    rows = _with_hints(scan, lines, reader)
    for n, row in rows.items():
        row.readings, row.hinted = reader.read_hinted(row.frames, row.hints), True
        words = lines[n].words
        for index, (word, reading) in enumerate(zip(words, row.readings, strict=True)):
            if (
                reading.verified
                and word.text != LEADER
                and abs(len(reading.text) - len(word.text)) < 3
            ):
                words[index] = Word(reading.text, word.box, reading.confidence)
    return PageReading(lines, list(rows.values()), 0)


def _drop_dirt(row: Row) -> bool:
    """Forget what is more likely dirt than print. True if anything is left."""
    row.readings = [word for word in row.readings if word.text]
    letters = sum(len(word.text) for word in row.readings)
    belief = sum(len(word.text) * word.confidence for word in row.readings)
    if belief < 0.4 * letters and not any(word.verified for word in row.readings) and letters < 6:
        row.readings = []
    return bool(row.readings)


def _text_line(row: Row) -> TextLine:
    words = []
    for reading in row.readings:
        parts = reading.text.split()
        shares = np.cumsum([0, *map(len, parts)]) / sum(map(len, parts))
        edges = (
            (reading.start + shares * (reading.stop - reading.start)) / len(row.frames)
        ).tolist()
        words += [
            Word(part, row.trace.box(start, stop), reading.confidence)
            for part, start, stop in zip(parts, edges, edges[1:], strict=False)
        ]
    return TextLine(words, (float(row.trace.baseline[0]), float(row.trace.baseline[-1])), row.block)
