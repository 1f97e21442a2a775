import numpy as np

from tests.reader.builders import chapter_opening, scan_of
from tocstream.models.reader import lesson
from tocstream.models.reader.page import recognize
from tocstream.models.reader.reading import Reader
from tocstream.models.reader.samples import LineSample
from tocstream.pages.tesseract import load_engine
from tocstream.pipeline.scan_reading import starting_reader
from tocstream.schemas.settings import Settings


def test_training_teaches_the_reader_a_letter_that_it_did_not_have(tmp_path):
    reader = starting_reader("eng", Settings())
    page = recognize(
        scan_of(tmp_path, chapter_opening), reader, load_engine("eng", None), fluent=True
    )
    lines = [LineSample.of(row.strip, [], hinted=False) for row in page.rows]
    examples = [
        lesson.Example(word.image, ["я" if symbol == "e" else symbol for symbol in word.symbols], 1)
        for word in lesson.label(lines[:-1], reader).examples
    ]
    weights = lesson.train(reader.weights, examples, 60, np.random.default_rng(0))
    before, after = (
        " ".join(w.text for w in lines[-1].read(r)[1]) for r in (reader, Reader.of(weights, []))
    )
    assert "e" in before
    assert after == before.replace("e", "я")
