"""Make the images that a scanner would give of a PDF: a little skewed, soft and grainy."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
import pymupdf
from PIL import Image

MAX_SKEW_DEGREES = 0.8
BLUR_INCHES = 0.002
PAPER, INK, GRAIN = 235, 30, 4


def scan_page(page: pymupdf.Page, dpi: int = 200) -> Image.Image:
    """One page in grey, the same every time."""
    rng = np.random.default_rng(page.number)
    pixmap = page.get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY)
    size = pixmap.width, pixmap.height
    gray = np.frombuffer(pixmap.samples, np.uint8).reshape(size[::-1])
    angle = rng.uniform(-MAX_SKEW_DEGREES, MAX_SKEW_DEGREES)
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), angle, 1)
    gray = cv2.GaussianBlur(
        cv2.warpAffine(gray, turn, size, borderValue=255), (0, 0), BLUR_INCHES * dpi
    )
    grain = GRAIN * rng.standard_normal(gray.shape, np.float32)
    shades = INK + gray * np.float32((PAPER - INK) / 255) + grain
    return Image.fromarray(shades.clip(0, 255).astype(np.uint8))


def write_scans(
    pdf: Path, folder: Path, pages: Iterable[int] | None = None, dpi: int = 200
) -> list[Path]:
    """Write `folder/0001.jpg` and so on, for all pages or for `pages` (counted from 1)."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    with pymupdf.open(pdf) as document:
        for number in range(1, len(document) + 1) if pages is None else pages:
            paths.append(folder / f"{number:04}.jpg")
            scan_page(document[number - 1], dpi).save(paths[-1], dpi=(dpi, dpi), quality=85)
    return paths
