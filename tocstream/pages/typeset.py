"""Make a layout of the words on a scan, with the size and weight of their type."""

from tocstream.pages.images import POINTS_PER_INCH
from tocstream.pages.scan import PixelBox, Scan, TextLine
from tocstream.schemas.layout import LAYOUT_VERSION, Box, Layout, Line, Span


def make_layout(
    scan: Scan,
    lines: list[TextLine],
    *,
    reader_words: int = 0,
) -> Layout:
    """The layout of `lines`, which are in reading order, whoever read them."""
    unit = POINTS_PER_INCH / scan.dpi

    def points(box: PixelBox) -> Box:
        return box[0] * unit, box[1] * unit, box[2] * unit, box[3] * unit

    result = []
    for line in lines:
        baseline = sum(line.baseline) / 2
        size = (baseline - line.box[1]) * unit / 0.7
        spans = [
            Span(w.text + " ", points(w.box), size, confidence=w.confidence) for w in line.words
        ]
        result.append(Line(spans, points(line.box), baseline * unit, line.block))
    return Layout(
        format_version=LAYOUT_VERSION,
        width=scan.gray.shape[1] * unit,
        height=scan.gray.shape[0] * unit,
        origin="ocr",
        lines=result,
        master_size=scan.master_size,
        to_master=scan.to_master,
        gutter=None if scan.gutter is None else scan.gutter * unit,
        quality=scan.quality,
        fingerprint=scan.fingerprint,
        reader_words=reader_words,
    )
