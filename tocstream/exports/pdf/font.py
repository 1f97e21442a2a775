"""A font that draws nothing and can spell any script, for invisible text."""

import io
from functools import cache

import pymupdf

from tocstream.exports.pdf.objects import add_object, add_stream, set_stream

NAME = "TocstreamInvisible"
UNITS_PER_EM = 1000
ADVANCE_EM = 0.5
ASCENT_EM, DESCENT_EM = 0.8, 0.2
CODES = 0x10000
CMAP_BLOCK = 100
"""The most entries that PDF allows between `beginbfchar` and `endbfchar`."""


class InvisibleFont:
    """Gives each character a two-byte code on first use. `finish` writes what the codes mean."""

    def __init__(self, document: pymupdf.Document) -> None:
        self._codes: dict[str, str] = {}
        self._unicode_map = add_object(document)
        program = _program()
        descriptor = add_object(
            document,
            f"<</Type/FontDescriptor/FontName/{NAME}/Flags 4/ItalicAngle 0/StemV 80"
            f"/FontBBox[0 {-_units(DESCENT_EM)} {_units(ADVANCE_EM)} {_units(ASCENT_EM)}]"
            f"/Ascent {_units(ASCENT_EM)}/Descent {-_units(DESCENT_EM)}"
            f"/CapHeight {_units(ASCENT_EM)}"
            f"/FontFile2 {add_stream(document, program, f'/Length1 {len(program)}')} 0 R>>",
        )
        every_code_to_glyph_1 = add_stream(document, b"\0\1" * CODES)
        glyphs = add_object(
            document,
            f"<</Type/Font/Subtype/CIDFontType2/BaseFont/{NAME}/DW {_units(ADVANCE_EM)}"
            "/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>"
            f"/FontDescriptor {descriptor} 0 R/CIDToGIDMap {every_code_to_glyph_1} 0 R>>",
        )
        self.number = add_object(
            document,
            f"<</Type/Font/Subtype/Type0/BaseFont/{NAME}/Encoding/Identity-H"
            f"/DescendantFonts[{glyphs} 0 R]/ToUnicode {self._unicode_map} 0 R>>",
        )

    def encode(self, text: str) -> str:
        """The codes of `text`, in hexadecimal."""
        codes = self._codes
        return "".join([codes.get(character) or self._assign(character) for character in text])

    def finish(self, document: pymupdf.Document) -> None:
        pairs = [
            f"<{code}><{character.encode('utf-16-be').hex()}>"
            for character, code in self._codes.items()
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

    def _assign(self, character: str) -> str:
        self._codes[character] = f"{len(self._codes) + 1:04x}"
        return self._codes[character]


def _units(em: float) -> int:
    return round(em * UNITS_PER_EM)


@cache
def _program() -> bytes:
    """A TrueType font whose one glyph has no area. Its two corners give viewers a box to select."""
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    ascent, descent, advance = _units(ASCENT_EM), -_units(DESCENT_EM), _units(ADVANCE_EM)
    pen = TTGlyphPen(None)
    pen.moveTo((0, descent))
    pen.lineTo((advance, ascent))
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "blank"], pen.glyph())
    builder = FontBuilder(UNITS_PER_EM)
    builder.updateHead(created=0, modified=0)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (advance, 0)))
    builder.setupHorizontalHeader(ascent=ascent, descent=descent)
    builder.setupNameTable({"familyName": NAME, "styleName": "Regular", "psName": NAME})
    builder.setupPost(keepGlyphNames=False)
    program = io.BytesIO()
    builder.save(program)
    return program.getvalue()
