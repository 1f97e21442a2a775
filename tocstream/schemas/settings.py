"""How a process reads pages and builds contents. Settings are local; they are never events."""

from pathlib import Path

from msgspec import Struct


class Settings(Struct, frozen=True, kw_only=True):
    jobs: int | None = None
    """How many pages are read at once. None for one a core."""
    ocr: bool = True
    tessdata: Path | None = None
    page_timeout: float = 180.0
    """Seconds after which a page is taken to have hung its process."""
    adapt: bool = True
    sampling_rate: float = 1.0
    """The share of verified words that the reader trains on."""
    stop_gain: float = 0.05
    """Training stops when a round cuts the estimated error by less than this share."""
    reader: Path | None = None
    """Weights of another volume to start from."""
    learn: bool = True
    model: Path | None = None
    """A heading model written by `tocstream train`."""
    depth: int | None = None
