"""How large an input may be. Each limit is far above real use, and is checked before decoding."""

from tocstream.schemas.errors import InputError

MAX_PIXELS = 178_000_000
"""Of one page image. A2 at 600 dpi has 139 million, and Pillow stops just above this."""
MAX_PAGES = 50_000
"""Of one file or book."""
MAX_FILE_BYTES = 16 << 30
MAX_MEMBER_BYTES = 1 << 30
"""Of one file in a ZIP, unpacked."""
MAX_ZIP_BYTES = 256 << 30
"""Of all the pages in a ZIP, unpacked."""


def check_limit(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(f"too large: {amount:,} {unit}, and the limit is {limit:,}")
