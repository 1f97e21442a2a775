"""A font that draws nothing and can spell any script, for invisible text."""

import io
import unicodedata
from functools import cache, lru_cache

import pymupdf

from tocstream.exports.pdf.objects import add_object, add_stream, set_stream
from tocstream.toc.bookmarks import OUR_HIDDEN_FONT

UNITS_PER_EM = 1000
ADVANCE, ASCENT, DESCENT = 500, 800, -200
WIDTH_STEP = 50
MIN_WIDTH = 150
"""Poppler takes a narrower letter and the next for one that was drawn twice."""
MAX_LETTER_CHARACTERS = 4
CODES = 0x10000
SPARE_CODES = 8000
"""With no more than these left, letters come in one width only."""
CACHED_WORDS = 20_000
CMAP_BLOCK = 100
"""The most entries that PDF allows between `beginbfchar` and `endbfchar`."""


class InvisibleFont:
    """Gives a two-byte code to each letter at each width. `finish` writes what they mean.

    Stretching one width to fit the words would be simpler, but MuPDF takes that for a change of
    size, and whoever reads the PDF later could not tell its headings.
    """

    def __init__(self, document: pymupdf.Document) -> None:
        self._codes: dict[tuple[str, int], str] = {}
        self._faces: dict[bool, int] = {}
        self._spelling = lru_cache(CACHED_WORDS)(self._spell)
        self._unicode_map, self._widths = add_object(document), add_object(document)
        self._program = add_stream(document, _program(), f"/Length1 {len(_program())}")
        self._glyph_map = add_stream(document, b"\0\1" * CODES)

    def face(self, document: pymupdf.Document, *, bold: bool) -> int:
        """The number of a font object. The faces differ in name only."""
        if bold not in self._faces:
            name = f"/{OUR_HIDDEN_FONT}-Bold" if bold else f"/{OUR_HIDDEN_FONT}"
            descriptor = add_object(
                document,
                f"<</Type/FontDescriptor/FontName{name}/Flags 4/ItalicAngle 0/StemV 80"
                f"/FontBBox[0 {DESCENT} {ADVANCE} {ASCENT}]/Ascent {ASCENT}/Descent {DESCENT}"
                f"/CapHeight {ASCENT}/FontFile2 {self._program} 0 R>>",
            )
            glyphs = add_object(
                document,
                f"<</Type/Font/Subtype/CIDFontType2/BaseFont{name}/W {self._widths} 0 R"
                "/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>"
                f"/FontDescriptor {descriptor} 0 R/CIDToGIDMap {self._glyph_map} 0 R>>",
            )
            self._faces[bold] = add_object(
                document,
                f"<</Type/Font/Subtype/Type0/BaseFont{name}/Encoding/Identity-H"
                f"/DescendantFonts[{glyphs} 0 R]/ToUnicode {self._unicode_map} 0 R>>",
            )
        return self._faces[bold]

    def encode(self, text: str, em: float) -> str:
        """Codes, in hexadecimal, that spell `text` and together are `em` wide."""
        return self._spelling(text, round(em * UNITS_PER_EM / WIDTH_STEP))

    def finish(self, document: pymupdf.Document) -> None:
        pairs = [
            f"<{code}><{letter.encode('utf-16-be').hex()}>"
            for (letter, _), code in self._codes.items()
        ]
        lines = [
            "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
            "/CIDSystemInfo <</Registry (Adobe) /Ordering (UCS) /Supplement 0>> def",
            "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
            "1 begincodespacerange <0000><FFFF> endcodespacerange",
        ]
        for start in range(0, len(pairs), CMAP_BLOCK):
            block = pairs[start : start + CMAP_BLOCK]
            lines += [f"{len(block)} beginbfchar", *block, "endbfchar"]
        lines.append("endcmap CMapName currentdict /CMap defineresource pop end end")
        set_stream(document, self._unicode_map, "\n".join(lines).encode())
        widths = " ".join([str(width) for _, width in self._codes])
        document.update_object(self._widths, f"[1[{widths}]]")

    def _spell(self, text: str, total_steps: int) -> str:
        letters = text if text.isascii() else _letters(text)
        steps, wider = divmod(total_steps, len(letters))
        keys = [
            (letter, max(MIN_WIDTH, WIDTH_STEP * (steps + (place < wider))))
            for place, letter in enumerate(letters)
        ]
        return "".join([self._codes.get(key) or self._assign(*key) for key in keys])

    def _assign(self, letter: str, width: int) -> str:
        key = letter, width if len(self._codes) < CODES - SPARE_CODES else ADVANCE
        return self._codes.setdefault(key, f"{len(self._codes) + 1:04x}")


def _letters(text: str) -> list[str]:
    """Each character with its marks. MuPDF puts a space after a mark that has its own width."""
    letters = [text[0]]
    for character in text[1:]:
        is_mark = unicodedata.category(character) in ("Mn", "Me", "Cf")
        if is_mark and len(letters[-1]) < MAX_LETTER_CHARACTERS:
            letters[-1] += character
        else:
            letters.append(character)
    return letters


@cache
def _program() -> bytes:
    """A TrueType font whose one glyph has no area. Its two corners give viewers a box to select."""
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    pen = TTGlyphPen(None)
    pen.moveTo((0, DESCENT))
    pen.lineTo((ADVANCE, ASCENT))
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "blank"], pen.glyph())
    builder = FontBuilder(UNITS_PER_EM)
    builder.updateHead(created=0, modified=0)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (ADVANCE, 0)))
    builder.setupHorizontalHeader(ascent=ASCENT, descent=DESCENT)
    builder.setupNameTable(
        {"familyName": OUR_HIDDEN_FONT, "styleName": "Regular", "psName": OUR_HIDDEN_FONT}
    )
    builder.setupPost(keepGlyphNames=False)
    program = io.BytesIO()
    builder.save(program)
    return program.getvalue()
