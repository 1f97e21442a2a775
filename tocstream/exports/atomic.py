"""Putting a result in place whole, or not at all."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tocstream.schemas.errors import OutputError

PAGE_FILES = "[0-9][0-9][0-9][0-9]*.xml"


@contextmanager
def drafting(target: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """A path beside `target` for a file, or a folder of page files, that then takes its place."""
    draft = target.with_name(f".draft-{uuid.uuid4().hex}")
    try:
        if is_among(target, inputs):
            raise OutputError(f"{target} is an input and stays as it is: choose another folder")
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        if draft.is_dir():
            _replace_pages(draft, target)
        else:
            with draft.open("r+b") as file:
                os.fsync(file)
            draft.replace(target)
    except OSError as error:
        raise OutputError(f"cannot write {target}: {error.strerror or error}") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            draft.unlink()


def is_among(target: Path, files: Iterable[Path]) -> bool:
    """Whether one of the files is `target`, under any name."""
    return target.exists() and any(file.exists() and target.samefile(file) for file in files)


def check_writable(folder: Path) -> None:
    """Raise `OutputError` unless the folder can be made and written in. Leaves nothing behind."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise OutputError(f"cannot write {folder}: {error.strerror}") from error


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
