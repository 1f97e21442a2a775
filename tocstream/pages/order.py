"""The order of pages, from their ids."""

from functools import lru_cache
from typing import Any

from natsort import natsort_keygen, ns

_key = natsort_keygen(alg=ns.PATH | ns.IGNORECASE)


@lru_cache(maxsize=1 << 14)
def natural_key(page_id: str) -> tuple[Any, ...]:
    """Sorts `p2` before `p10`, `5` before `5a`, and `a.tif#2` before `a.tif#10`."""
    name, mark, index = page_id.rpartition("#")
    if mark and index.isdecimal():
        return _key(name), int(index), page_id
    return _key(page_id), 0, page_id
