"""Letters that look alike, and that only the rest of the word or page can tell apart."""

import re
from dataclasses import replace

from tocstream.models.reader.lexicon import PART, Lexicon
from tocstream.models.reader.reading import VERIFIED_CONFIDENCE
from tocstream.models.reader.rows import ScanRow

MIN_LONG_S_SHARE = 0.08
"""Of all s on a page. Print that has long s has about half; a few are misread f."""
OLD_STYLE_NUMBER = re.compile(r"(?=.*\d)[I1-9][Io0-9]{1,3}")
"""An old-style one is a small capital I, and the nought an o."""
OLD_STYLE_YEAR = re.compile(r"\b(?=[Io]*\d[Io]*\d)[I1-9][Io0-9]{3}\b")
AS_FIGURES = str.maketrans("Io", "10")


def settle_look_alikes(rows: list[ScanRow], lexicon: Lexicon) -> None:
    rows = [row for row in rows if row.readings]
    _settle_long_s(rows)
    for row in rows:
        row.readings = [
            word
            if word.confidence >= VERIFIED_CONFIDENCE
            else replace(word, text=_settled(word.text, lexicon))
            for word in row.readings
        ]
    for row in rows[:1] + rows[-1:]:  # where page numbers stand
        for end in (0, -1):
            if OLD_STYLE_NUMBER.fullmatch((word := row.readings[end]).text):
                row.readings[end] = replace(word, text=word.text.translate(AS_FIGURES))


def _settled(text: str, lexicon: Lexicon) -> str:
    text = OLD_STYLE_YEAR.sub(lambda year: year[0].translate(AS_FIGURES), text)
    return PART.sub(lambda part: in_one_case(part[0], lexicon), text)


def in_one_case(letters: str, lexicon: Lexicon) -> str:
    """Small capitals are read now as capitals and now not, even within a word."""
    is_mixed = not letters.isupper() and sum(map(str.isupper, letters[1:])) > 1
    if not is_mixed or not lexicon.knows(letters.capitalize()):
        return letters
    return (
        letters.capitalize() if letters[0].isupper() and letters[1].islower() else letters.upper()
    )


def _settle_long_s(rows: list[ScanRow]) -> None:
    """A line with several may quote an old book, and keeps them."""
    text = "".join(word.text for row in rows for word in row.readings)
    if 0 < text.count("ſ") < MIN_LONG_S_SHARE * text.count("s"):
        for row in rows:
            if sum(word.text.count("ſ") for word in row.readings) == 1:
                row.readings = [
                    replace(word, text=word.text.replace("ſ", "f")) for word in row.readings
                ]
