"""Putting a result in place whole, or not at all."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tocstream.schemas.errors import OutputError

PAGE_FILES = "[0-9][0-9][0-9][0-9]*.xml"


@contextmanager
def drafting(target: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """A path at which to make a file, or a folder of page files, that then becomes `target`."""
    try:
        if target.exists() and any(path.exists() and target.samefile(path) for path in inputs):
            raise OutputError(f"{target} is an input and stays as it is: choose another folder")
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=target.parent) as scratch:
            draft = Path(scratch, target.name)
            yield draft
            if draft.is_dir():
                _replace_pages(draft, target)
            else:
                with draft.open("r+b") as file:
                    os.fsync(file)
                draft.replace(target)
    except OSError as error:
        raise OutputError(f"cannot write {target}: {error.strerror or error}") from error


def _replace_pages(draft: Path, target: Path) -> None:
    """Replace the page files, drop those of pages that are gone, and leave all else alone."""
    if not target.exists():
        draft.rename(target)
        return
    stale = set(target.glob(PAGE_FILES))
    for file in list(draft.iterdir()):
        stale.discard(file.replace(target / file.name))
    for file in stale:
        file.unlink()
