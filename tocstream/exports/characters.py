"""A document's text, made fit for formats that forbid some characters."""

import re

BREAKS = re.compile(r"[\t-\r\x1c-\x1f\x85\u2028\u2029]+")
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def one_line(text: str) -> str:
    """Text on one line, without the control characters that XML forbids and terminals obey."""
    return text if text.isprintable() else UNPRINTABLE.sub("", BREAKS.sub(" ", text))
