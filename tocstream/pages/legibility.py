"""Whether a PDF page's text layer can be believed. Cheap enough to run on every page."""

import math
import re
from collections import defaultdict

import pymupdf

from tocstream.schemas.layout import Layout

MARGIN_SHARE = 0.12
"""Stamps, such as a library's notice or a running number, keep this near to an edge."""
STAMPED_COVER, BARE_COVER = 0.8, 0.25
"""The share of a page that images must cover to be read, with a stamp and with no text at all."""
MIN_OUTLINES = 20
"""Filled paths on a page without text, which may be letters that were turned into curves."""

_UNKNOWN = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ufffd\ue000-\uf8ff]")
MIN_UNKNOWN, UNKNOWN_SHARE = 4, 0.3
_NEUTRAL = bytes(range(33)) + rb"0123456789.,-_/:=[]|\{}()<>*$"
_COMMON = b"etaoinsrluETAOINSRLU"
COMMON_SHARE, SCRAMBLED_SHARE = 0.66, 0.42
"""Of those letters in the languages of the Latin script, and at most when they are scrambled."""
SCRAMBLED_DEVIATIONS = 3.3
MIN_SPAN_CHARACTERS = 8
"""Shorter spans are often mathematics, which looks scrambled."""


def is_scanned(page: pymupdf.Page, layout: Layout) -> bool:
    """Whether the page's print is in pictures, and missing from its text layer."""
    across, down = MARGIN_SHARE * layout.width, MARGIN_SHARE * layout.height
    for line in layout.lines:
        left, top, right, bottom = line.box
        is_inside = right > across and left < layout.width - across
        if line.horizontal and is_inside and bottom > down and top < layout.height - down:
            return False
    sheet = page.rect * page.derotation_matrix
    drawn = defaultdict(list)
    for kind, box in page.get_bboxlog():
        drawn[kind].append(box)
    images = drawn["fill-image"] + drawn["fill-imgmask"]
    cover = sum(abs(sheet & box) for box in images) / abs(sheet)
    if layout.lines:
        return bool(cover >= STAMPED_COVER) and not drawn["ignore-text"]
    return bool(cover >= BARE_COVER) or len(drawn["fill-path"]) >= MIN_OUTLINES


def suspect_fonts(layout: Layout) -> list[str]:
    """The fonts whose text looks like what a wrong character map yields."""
    texts = defaultdict(list)
    for line in layout.lines:
        for span in line.spans:
            texts[span.font].append(span.text)
    return [font for font, spans in texts.items() if _is_unknown(spans) or _is_scrambled(spans)]


def _is_unknown(spans: list[str]) -> bool:
    text = "".join(spans)
    if text.isascii() and text.isprintable():
        return False
    unknown = len(_UNKNOWN.findall(text))
    # A font of bullets has unknown characters too, but one at a time.
    return unknown >= max(MIN_UNKNOWN, UNKNOWN_SHARE * len(text)) and any(
        len(span.strip()) >= MIN_UNKNOWN for span in spans
    )


def _is_scrambled(spans: list[str]) -> bool:
    text = "".join([span for span in spans if len(span) >= MIN_SPAN_CHARACTERS])
    letters = text.encode("ascii", "ignore").translate(None, _NEUTRAL)
    count = len(letters)
    if 2 * count <= len(text):
        return False
    share = 1 - len(letters.translate(None, _COMMON)) / count
    deviation = math.sqrt(COMMON_SHARE * (1 - COMMON_SHARE) / count)
    return share < min(SCRAMBLED_SHARE, COMMON_SHARE - SCRAMBLED_DEVIATIONS * deviation)
