from tests.reader.builders import frames_of, reader_knowing
from tocstream.models.reader.reading import Hint


def read(reader, frames, said=None):
    hints = [Hint(0, len(frames), said, 0.95)] if said else []
    (word,) = reader.read_line(frames, hints)
    return word


def test_the_word_list_decides_what_the_image_leaves_open():
    frames = frames_of("t", "h", {"c": 0.6, "e": 0.4})
    assert read(reader_knowing(), frames).text == "thc"
    assert read(reader_knowing("the"), frames).text == "the"


def test_the_books_own_words_decide_where_there_is_no_list():
    frames = frames_of("d", "o", {"i": 0.6, "l": 0.4}, "o")
    assert read(reader_knowing(vocabulary={"dolo": 20}), frames).text == "dolo"


def test_clear_old_spelling_stands_against_the_list_and_tesseract():
    word = read(reader_knowing("avait"), frames_of(*"avoit"), said="avait")
    assert (word.text, word.verified) == ("avoit", False)


def test_long_s_is_kept_and_found_in_a_modern_list():
    word = read(reader_knowing("such"), frames_of(*"ſuch"))
    assert (word.text, word.verified) == ("ſuch", True)


def test_a_number_is_read_as_it_looks():
    reader = reader_knowing("1841", vocabulary={"1841": 50})
    assert read(reader, frames_of("1", "8", "4", {"7": 0.7, "1": 0.3})).text == "1847"


def test_the_readers_confidence_alone_verifies_nothing():
    assert not read(reader_knowing(), frames_of(*"zork")).verified
    assert read(reader_knowing(), frames_of(*"zork"), said="zork").verified


def test_tesseract_is_believed_about_letters_that_the_reader_lacks():
    assert read(reader_knowing(), frames_of(*"dag"), said="dağ").text == "dağ"
