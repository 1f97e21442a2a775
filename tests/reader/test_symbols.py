import pytest

from tocstream.models.reader.symbols import to_symbols, to_text


@pytest.mark.parametrize(
    "text", ["ſtill, “œuvre”", "യോസേഫിനോടു", "തകൎക്കേണം", "സ്ത്രീയോടു", "स्थितिः", "कीर्त्तिं"]
)
def test_symbols_give_the_text_back(text):
    assert to_text(to_symbols(text)) == text


def test_a_two_part_vowel_stands_on_both_sides_of_its_cluster():
    assert to_symbols("ക്കോ") == ["േ", "ക്", "ക", "ാ"]


def test_devanagari_short_i_stands_before_its_cluster():
    assert to_symbols("स्थि") == ["ि", "स्", "थ"]


def test_both_spellings_of_a_chillu_are_one_symbol():
    assert to_symbols("ന്\u200d") == to_symbols("ൻ") == ["ൻ"]
