"""The Tesseract engine: an image in, words out."""

import os
from functools import lru_cache
from pathlib import Path

import numpy as np

from tocstream.pages.languages import check_languages, split_languages
from tocstream.pages.scan import Pixels, TextLine, Word
from tocstream.schemas.errors import SetupError

os.environ["OMP_THREAD_LIMIT"] = "1"  # read on import; pages are what runs in parallel

from tesserocr import PSM, RIL, PyTessBaseAPI, iterate_level

CROP_DPI = 300
MARGIN_PIXELS = 8
"""Of paper, added around each image. Tesseract misreads letters that touch the edge."""


class Engine:
    """Tesseract with its languages loaded. Get one from `load_engine`."""

    def __init__(self, lang: str, folder: Path) -> None:
        variables = {"debug_file": os.devnull}
        damaged = SetupError(f"the Tesseract data for {lang} in {folder} is damaged")
        try:
            self._api = PyTessBaseAPI(path=str(folder), lang=lang, variables=variables)
        except RuntimeError as error:
            raise damaged from error
        if not set(split_languages(lang)) <= set(self._api.GetLoadedLanguages()):
            raise damaged

    def read_page(self, gray: Pixels, dpi: float) -> list[TextLine]:
        """Find the columns and lines of a page, and read them in order."""
        return self._read(gray, PSM.AUTO, dpi)

    def read_block(self, gray: Pixels, dpi: float) -> list[TextLine]:
        """Read an image as one column, each row from edge to edge."""
        return self._read(gray, PSM.SINGLE_BLOCK, dpi)

    def read_crop(self, gray: Pixels) -> list[Word]:
        """Read one line or word, cut close."""
        return [word for line in self._read(gray, PSM.SINGLE_LINE, CROP_DPI) for word in line.words]

    def _read(self, gray: Pixels, mode: int, dpi: float) -> list[TextLine]:
        gray = np.pad(gray, MARGIN_PIXELS, constant_values=255)
        height, width = gray.shape
        self._api.SetPageSegMode(mode)
        self._api.SetImageBytes(gray.tobytes(), width, height, 1, width)
        self._api.SetSourceResolution(round(dpi))
        self._api.Recognize()
        lines: list[TextLine] = []
        block = -1
        if (results := self._api.GetIterator()) is None:
            return lines
        for result in iterate_level(results, RIL.WORD):
            if result.Empty(RIL.WORD):
                continue
            block += result.IsAtBeginningOf(RIL.PARA)
            if not lines or result.IsAtBeginningOf(RIL.TEXTLINE):
                (_, left), (_, right) = result.Baseline(RIL.TEXTLINE)
                lines.append(TextLine([], (left, right), block))
            if text := result.GetUTF8Text(RIL.WORD).strip():
                confidence = result.Confidence(RIL.WORD) / 100
                lines[-1].words.append(Word(text, result.BoundingBox(RIL.WORD), confidence))
        return [line.moved(-MARGIN_PIXELS, -MARGIN_PIXELS) for line in lines if line.words]


@lru_cache(maxsize=3)
def load_engine(lang: str, tessdata: Path | None) -> Engine:
    """This process's engine for the languages."""
    return Engine(lang, check_languages(lang, tessdata))
