"""Make a layout of the words that were read on a scan."""

from tocstream.pages.images import POINTS_PER_INCH
from tocstream.pages.scan import PixelBox, Scan, TextLine
from tocstream.pages.typeface import is_underlined, measure_faces
from tocstream.schemas.layout import LAYOUT_VERSION, Box, Layout, Line, Span


def make_layout(scan: Scan, lines: list[TextLine], *, reader_words: int = 0) -> Layout:
    """The layout of `lines`, which are in reading order, whoever read them."""
    unit = POINTS_PER_INCH / scan.dpi

    def points(box: PixelBox) -> Box:
        left, top, right, bottom = (round(float(edge) * unit, 2) for edge in box)
        return left, top, right, bottom

    lines = [line for line in lines if line.words]
    typeset = []
    for line, faces in zip(lines, measure_faces(scan, lines), strict=True):
        font = "underlined" if is_underlined(scan, line, faces[0].size) else ""
        spans = [
            Span(
                text=word.text + " ",
                box=points(word.box),
                size=round(float(face.size) * unit, 1),
                font=font,
                bold=face.bold,
                italic=face.italic,
                confidence=float(word.confidence),
            )
            for word, face in zip(line.words, faces, strict=True)
        ]
        baseline = float(sum(line.baseline)) / 2 * unit
        typeset.append(Line(spans, points(line.box), baseline, int(line.block)))
    return Layout(
        format_version=LAYOUT_VERSION,
        width=scan.gray.shape[1] * unit,
        height=scan.gray.shape[0] * unit,
        origin="ocr",
        lines=typeset,
        master_size=scan.master_size,
        to_master=scan.to_master,
        gutter=None if scan.gutter is None else scan.gutter * unit,
        quality=scan.quality,
        fingerprint=scan.fingerprint,
        reader_words=reader_words,
        declared_label=scan.declared_label,
        bookmarks=list(scan.bookmarks),
    )
