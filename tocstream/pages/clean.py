"""Turn a master into a `Scan`."""

import cv2
import numpy as np

from tocstream.pages.images import Master
from tocstream.pages.marks import find_marks, letter_height
from tocstream.pages.scan import Scan
from tocstream.pages.tesseract import Engine
from tocstream.schemas.layout import Quality


def clean(master: Master, engine: Engine) -> Scan:
    gray = np.asarray(master.image.convert("L"))
    ink = cv2.threshold(gray, 0, 255, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    marks = find_marks(ink)
    dpi = master.dpi[0]
    unit = dpi / 72 * master.size[0] / gray.shape[1]
    height = letter_height(marks, gray.shape)
    to_master = (unit, 0, 0, unit, 0, 0)
    return Scan(gray, ink, dpi, height, marks, master.size, to_master, None, Quality(), b"")
