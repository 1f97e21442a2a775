"""Download language data from the Tesseract project, checked against checksums that we ship."""

import logging
from pathlib import Path

import pooch

from tocstream.pages.languages import data_file, search_folders
from tocstream.schemas.errors import OutputError, SetupError, UsageError

RELEASE_URL = "https://raw.githubusercontent.com/tesseract-ocr/tessdata_fast/4.1.0"
CHECKSUMS = Path(__file__).with_name("tessdata_fast.txt")
TIMEOUT_SECONDS = 30


def checksums() -> dict[str, str]:
    """The SHA-256 of each language that can be downloaded."""
    rows = [line.split() for line in CHECKSUMS.read_text().splitlines() if line[0] != "#"]
    return {Path(name).stem: checksum for name, checksum in rows}


def add_language(code: str, folder: Path, mirror: str | None = None) -> Path:
    """Put a language into a folder that lacks it. A copy on this machine saves the download."""
    target = data_file(folder, code)
    if target.is_file():
        return target
    if (checksum := checksums().get(code)) is None:
        raise UsageError(f"there is no language {code!r}: see `tocstream languages list --all`")
    url = f"{(mirror or RELEASE_URL).rstrip('/')}/{target.name}"
    local = (data_file(other, code) for other in search_folders(None))
    copy = next((f for f in local if f.is_file() and pooch.file_hash(str(f)) == checksum), None)

    def fetch(url: str, draft: str, _: object) -> None:
        if copy:
            Path(draft).write_bytes(copy.read_bytes())
        else:
            pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(url, draft, None)

    pooch.get_logger().setLevel(logging.WARNING)
    try:
        pooch.retrieve(url, checksum, target.name, folder, downloader=fetch)
    except OSError as error:
        if error.strerror:  # the errors of the network have none
            raise OutputError(f"cannot write to {folder}: {error.strerror}") from error
        raise SetupError(f"cannot download {url} ({type(error).__name__})") from error
    except ValueError as error:
        raise SetupError(f"{url} does not have the right checksum, and was not kept") from error
    target.chmod(0o644)
    return target
