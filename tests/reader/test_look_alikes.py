import numpy as np
import pytest

from tests.reader.builders import reader_knowing
from tocstream.models.reader.look_alikes import settle_look_alikes
from tocstream.models.reader.reading import Reading
from tocstream.models.reader.rows import ScanRow
from tocstream.models.reader.spaces import close_false_spaces


def settled(*lines, confidence=0.6):
    rows = [
        ScanRow(
            None, None, None, readings=[Reading(0, 1, w, confidence, True) for w in line.split()]
        )
        for line in lines
    ]
    settle_look_alikes(rows, reader_knowing("boyhood", "years").lexicon)
    return tuple(" ".join(word.text for word in row.readings) for row in rows)


def test_small_capitals_of_known_words_get_one_case():
    assert settled("BoyhOOD YEArS, McDonald OCRmyPDF") == ("Boyhood YEARS, McDonald OCRmyPDF",)


def test_mixed_case_that_is_plain_to_see_stands():
    assert settled("BoyhOOD", confidence=1.0) == ("BoyhOOD",)


def test_old_style_figures_are_mended_only_where_page_numbers_stand():
    assert settled("I1o HEAD II", "the I2 bus", "I4") == ("110 HEAD II", "the I2 bus", "14")


@pytest.mark.parametrize(("rest", "word"), [("sassy " * 9, "found"), ("ſaſſy " * 9, "ſound")])
def test_a_lone_long_s_in_modern_print_is_an_f(rest, word):
    assert settled("ſound", rest)[0] == word


def test_a_narrow_gap_inside_a_word_is_no_space():
    words = ["the", "na", "tions", "of", "old", "in", "to", "war"]
    gaps = [12, 4, 12, 6, 12, 12, 12]
    strip, readings, left = np.zeros((40, 400), np.uint8), [], 0
    for word, gap in zip(words, [*gaps, 0], strict=True):
        strip[:, left : left + 28] = 255
        readings.append(Reading(left // 4, (left + 28) // 4, word, 0.9, True))
        left += 28 + gap
    row = ScanRow(None, strip, None, readings=readings)
    close_false_spaces(
        row, reader_knowing("the", "nations", "of", "old", "in", "to", "into").lexicon
    )
    assert " ".join(word.text for word in row.readings) == "the nations of old in to war"
