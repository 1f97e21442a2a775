"""The picture of a page: as its master shows it, and upright in the frame of its layout."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PIL import ExifTags, Image, ImageOps

from tocstream.pages import limits
from tocstream.pages.decode import decode_image, decoding, open_pdf
from tocstream.pages.files import PageFile
from tocstream.schemas.layout import Layout

if TYPE_CHECKING:
    import pymupdf

POINTS_PER_INCH = 72
USUAL_DPI = 300.0
MAX_RENDER_DPI = 600.0
MAX_RENDER_PIXELS = 40_000_000
PAGE_INCHES = (3.5, 36.0)
"""A DPI tag that puts the longer side outside this range is taken to be wrong."""
SCREEN_DPI = (72, 96)
"""What cameras and editors write when they do not know."""
LOW_DPI = 100.0
MAX_DPI_RATIO = 4
EXIF_QUARTER_TURNS = (5, 6, 7, 8)


@dataclass(frozen=True)
class Master:
    """A page's image, its resolution across and down, and its size in the master's own units."""

    image: Image.Image
    dpi: tuple[float, float]
    size: tuple[float, float]


def open_master(file: PageFile) -> Image.Image:
    """The page as a viewer shows it, in mode 1, L or RGB, with `info["dpi"]` set."""
    master = load_master(file)
    master.image.info["dpi"] = master.dpi
    return master.image


def load_master(file: PageFile, *, color: bool = True) -> Master:
    """Decode a page. Without `color` it comes in grey where that is quicker."""
    if (document := open_pdf(file)) is not None:
        with decoding("page"):
            page = document[file.index]
            dpi = _native_dpi(page)
            return Master(draw(page, dpi, color=color), (dpi, dpi), tuple(page.rect[2:]))
    image = decode_image(file, color=color)
    with decoding("image"):
        tag = image.info.get("dpi", (0, 0))
        if image.getexif().get(ExifTags.Base.Orientation) in EXIF_QUARTER_TURNS:
            tag = tag[::-1]
        ImageOps.exif_transpose(image, in_place=True)
        return Master(_plain(image), _likely_dpi(tag, image.size), image.size)


def render_page(file: PageFile, layout: Layout, width: int) -> Image.Image:
    """The upright page, `width` pixels wide, so that the layout's boxes fall on their words."""
    scale = width / layout.width
    size = width, max(1, round(layout.height * scale))
    if (document := open_pdf(file)) is not None:
        with decoding("page"):
            image = draw(document[file.index], scale * POINTS_PER_INCH)
        if layout.to_master == (1, 0, 0, 1, 0, 0):
            return image.crop((0, 0, *size))
    else:
        image = open_master(file)
        image = image.convert("L") if image.mode == "1" else image
        image = image.reduce(max(1, min(image.size) // (2 * width)))
    across, down = image.width / layout.master_size[0], image.height / layout.master_size[1]
    a, b, c, d, e, f = layout.to_master
    matrix = np.array([[a, c, e], [b, d, f]]) * [[across], [down]] / [scale, scale, 1]
    return image.transform(
        size,
        Image.Transform.AFFINE,
        matrix.ravel().tolist(),
        Image.Resampling.BICUBIC,
        fillcolor="white",
    )


def draw(page: "pymupdf.Page", dpi: float, *, color: bool = True) -> Image.Image:
    """A PDF page as pixels."""
    import pymupdf

    zoom = dpi / POINTS_PER_INCH
    space, mode = (pymupdf.csRGB, "RGB") if color else (pymupdf.csGRAY, "L")
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), colorspace=space)
    return Image.frombytes(mode, (pixmap.width, pixmap.height), pixmap.samples_mv)


def _native_dpi(page: "pymupdf.Page") -> float:
    """That of the finest image that fills the page, so that a scan is not resampled."""
    area, images = abs(page.rect), page.get_image_info()
    for image in images:
        limits.check_limit(image["width"] * image["height"], limits.MAX_PIXELS, "pixels")
    resolutions = [
        POINTS_PER_INCH * math.sqrt(image["width"] * image["height"] / covered)
        for image in images
        for a, b, c, d, _, _ in [image["transform"]]
        if (covered := abs(a * d - b * c)) > area / 2
    ]
    if len(images) > 1:  # the print may lie over a coarse picture of the paper
        resolutions.append(USUAL_DPI)
    dpi = min(max(resolutions, default=USUAL_DPI), MAX_RENDER_DPI)
    return float(min(dpi, POINTS_PER_INCH * math.sqrt(MAX_RENDER_PIXELS / area)))


def _likely_dpi(tag: tuple[float, float], size: tuple[int, int]) -> tuple[float, float]:
    """The tag if it gives a page of a likely size. It never depends on what is printed."""
    across, down = float(tag[0]), float(tag[1])
    if across > 0 and down > 0 and round(across) not in SCREEN_DPI:
        inches = max(size[0] / across, size[1] / down)
        if (
            PAGE_INCHES[0] <= inches <= PAGE_INCHES[1]
            and max(across / down, down / across) <= MAX_DPI_RATIO
        ):
            return across, down
    dpi = USUAL_DPI if max(size) >= USUAL_DPI * PAGE_INCHES[0] else LOW_DPI
    return dpi, dpi


def _plain(image: Image.Image) -> Image.Image:
    """In mode 1, L or RGB, with white paper behind anything transparent."""
    if image.mode.startswith(("I", "F")):  # Pillow would clip these, not scale them
        values = np.asarray(image)
        bits = max(1, math.ceil(math.log2(max(float(values.max()), 1))))
        white = 1 if values.dtype.kind == "f" and bits == 1 else 2 ** max(bits, 8) - 1
        return Image.fromarray((values * np.float32(255 / white)).clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        image = image.convert("RGBA")
        paper = Image.new("RGB", image.size, "white")
        paper.paste(image, mask=image)
        return paper
    if image.mode == "LAB":
        return image.getchannel("L")
    if image.mode == "P":
        colors = np.reshape(image.getpalette() or [], (-1, 3))
        return image.convert("L" if (colors == colors[:, :1]).all() else "RGB")
    return image if image.mode in ("1", "L", "RGB") else image.convert("RGB")
