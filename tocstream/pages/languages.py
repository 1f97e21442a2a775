"""Find Tesseract's language data."""

import os
import re
import sys
from functools import cache
from pathlib import Path

from tocstream.schemas.errors import SetupError, UsageError

LANGUAGE = re.compile(r"(script/)?[A-Za-z][\w-]*", re.ASCII)
SYSTEM_FOLDERS = (
    "/usr/share/tesseract-ocr/5/tessdata",
    "/usr/share/tesseract-ocr/4.00/tessdata",
    "/usr/share/tesseract/tessdata",
    "/usr/share/tessdata",
    "/usr/local/share/tessdata",
    "/opt/homebrew/share/tessdata",
    "/opt/local/share/tessdata",
    "C:/Program Files/Tesseract-OCR/tessdata",
)


def split_languages(lang: str) -> list[str]:
    """The codes in a list such as `eng+fra`."""
    codes = lang.split("+")
    if not all(map(LANGUAGE.fullmatch, codes)):
        raise UsageError(f"{lang!r} is not a list of Tesseract languages, such as eng or eng+fra")
    return codes


def check_spelling(lang: str) -> str:
    """The list as it is, if it is well formed. Its data need not be on this machine."""
    split_languages(lang)
    return lang


def user_folder() -> Path:
    """Where `tocstream languages add` puts its downloads."""
    from platformdirs import user_data_path

    return user_data_path("tocstream") / "tessdata"


def search_folders(tessdata: Path | None) -> list[Path]:
    """The folder that the user named, or else the usual ones, best first."""
    if tessdata is not None:
        return [tessdata]
    prefix = [os.environ["TESSDATA_PREFIX"]] if os.environ.get("TESSDATA_PREFIX") else []
    conda = Path(sys.prefix, "share", "tessdata")
    return [*map(Path, prefix), user_folder(), conda, *map(Path, SYSTEM_FOLDERS)]


def data_file(folder: Path, code: str) -> Path:
    return folder / f"{code}.traineddata"


@cache
def check_languages(lang: str, tessdata: Path | None) -> Path:
    """The first folder that has all the languages, since Tesseract reads from only one."""
    codes = split_languages(lang)
    folders = search_folders(tessdata)
    for folder in folders:
        if all(data_file(folder, code).is_file() for code in codes):
            return folder
    where = f" --tessdata {tessdata}" if tessdata else ""
    raise SetupError(
        f"no Tesseract data for {lang}: run `tocstream languages add {' '.join(codes)}{where}`"
    )


def installed_languages(tessdata: Path | None) -> dict[str, Path]:
    """Each language that is found, and the best folder that has it."""
    return {
        path.stem: folder
        for folder in reversed(search_folders(tessdata))
        for path in folder.glob("*.traineddata")
    }
