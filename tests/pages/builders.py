"""Small pages for the tests of reading, and ways to read them."""

from functools import cache

import pymupdf
from PIL import Image

from tocstream.pages.files import PageFile
from tocstream.pages.read import read_page
from tocstream.schemas.settings import Settings

HEADING = "Mending the Sluice"
PROSE = [
    "The careful miller looks over every rope",
    "and pulley before the day begins, because",
    "a small fault soon grows into a large one",
    "and water finds each weakness in time.",
]
TEXT = [HEADING, *PROSE]


def prose_page(lines=PROSE, width=260, height=300):
    """A page in a PDF of its own: a bold heading at 16 points over text at 11."""
    page = pymupdf.open().new_page(width=width, height=height)
    page.insert_text((30, 60), HEADING, fontname="tibo", fontsize=16)
    page.insert_text((30, 90), lines, fontname="tiro", fontsize=11, lineheight=1.4)
    return page


def picture(page, dpi=200):
    pixmap = page.get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY)
    return Image.frombytes("L", (pixmap.width, pixmap.height), pixmap.samples)


@cache
def prose_image(dpi=200):
    return picture(prose_page(), dpi)


def read(path, index=0, **settings):
    return read_page(PageFile(path, index), "eng", Settings(**settings))


def read_image(image, folder, name="page.png", **options):
    image.save(folder / name, **options)
    return read(folder / name)


def texts(layout):
    return [line.text for line in layout.lines]
