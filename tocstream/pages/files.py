"""Where a page is on this machine."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class PageFile:
    """Page `index` (from 0) of a PDF or image file, which may be a `member` of the ZIP `path`."""

    path: Path
    index: int = 0
    member: str | None = None
