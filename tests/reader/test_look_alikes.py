import pytest

from tests.reader.builders import reader_knowing
from tocstream.models.reader.look_alikes import settle_look_alikes
from tocstream.models.reader.reading import Reading
from tocstream.models.reader.rows import Row


def settled(*lines, confidence=0.6):
    rows = [
        Row(None, None, None, readings=[Reading(0, 1, w, confidence, True) for w in line.split()])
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
