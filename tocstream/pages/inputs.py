"""Find the books among the paths that a user names, and the pages of each."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from tocstream.pages import limits
from tocstream.pages.decode import count_frames, decode_image, open_archive, open_pdf
from tocstream.pages.files import PageFile
from tocstream.pages.order import natural_key
from tocstream.schemas.errors import InputError

MULTI_PAGE_SUFFIXES = {".pdf", ".tif", ".tiff"}
PAGE_SUFFIXES = MULTI_PAGE_SUFFIXES | {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".jp2", ".j2k", ".jpx", ".jpf"),
    *(".webp", ".avif", ".bmp", ".gif", ".pbm", ".pgm", ".ppm", ".pnm"),
}
ARCHIVE_SUFFIXES = {".zip", ".cbz"}
SYSTEM_FOLDERS = {"__MACOSX", "@eaDir"}


@dataclass(frozen=True)
class BookInput:
    """A book and its pages by id. The natural order of the ids is the order of the pages."""

    book_id: str
    path: Path
    pages: dict[str, PageFile]


def is_page_file(name: str) -> bool:
    """Whether a file's name, or relative path, is that of a PDF or an image that is not hidden."""
    return _suffix(name) in PAGE_SUFFIXES and not any(map(is_hidden, PurePath(name).parts))


def count_pages(file: PageFile) -> int:
    """How many pages the file has. Raises `InputError` unless its last one decodes."""
    if (document := open_pdf(file)) is not None:
        return int(document.page_count)
    count = count_frames(file)
    decode_image(PageFile(file.path, count - 1, file.member), color=False)
    return count


def name_pages(name: str, file: PageFile, count: int) -> dict[str, PageFile]:
    """The pages of one file among others, by id."""
    ids = [name] if count == 1 else [f"{name}#{number}" for number in range(1, count + 1)]
    return {printable(page_id): replace(file, index=index) for index, page_id in enumerate(ids)}


def find_books(paths: Sequence[Path]) -> Iterator[BookInput | InputError]:
    """Each book in turn, or an error that names the file which could not be opened.

    The single images among the paths are together one book, which comes last.
    """
    images = []
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises where access is denied)
            yield from _folder_books(path)
        elif len(paths) > 1 and _is_single_image(path):
            images.append(path)
        else:
            yield _file_book(path)
    if len(images) == 1:
        yield _file_book(images[0])
    elif images:
        images = [_absolute(path) for path in images]
        folder = Path(os.path.commonpath([path.parent for path in images]))
        yield _book_of(folder, {path.relative_to(folder).as_posix(): path for path in images})


def _folder_books(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[BookInput | InputError]:
    """A folder's page images are one book; so is each PDF, ZIP and folder beside them."""
    if folder.resolve() in above:  # a link back up
        return
    try:
        children = [path for path in folder.iterdir() if not is_hidden(path.name)]
        folders = {path for path in children if path.is_dir()}
    except OSError as error:
        yield InputError(f"{folder}: {error.strerror}")
        return
    children.sort(key=lambda path: natural_key(path.name))
    files = [path for path in children if path not in folders]
    images = [path for path in files if is_page_file(path.name) and _suffix(path.name) != ".pdf"]
    # Multi-page TIFFs are books when they are the rule, and a batch of pages when the exception.
    is_shelf = 2 * sum(map(_is_single_image, images)) < len(images)
    found = bool(images)
    if images and not is_shelf:
        yield _book_of(folder, {path.name: path for path in images})
    elif images:
        yield from map(_file_book, images)
    for path in children:
        if path in folders:
            for book in _folder_books(path, (*above, folder.resolve())):
                found = True
                yield book
        elif _suffix(path.name) in {".pdf", *ARCHIVE_SUFFIXES}:
            found = True
            yield _file_book(path)
    if not found and not above:
        yield InputError(f"{folder}: the folder holds no PDF and no page image")


def _file_book(path: Path) -> BookInput | InputError:
    try:
        if _suffix(path.name) in ARCHIVE_SUFFIXES:
            return BookInput(printable(path.stem), path, _pages_of(_members(path)))
        count = count_pages(PageFile(path))
    except InputError as error:
        return InputError(f"{path}: {error}")
    if count == 1 and open_pdf(PageFile(path)) is None:
        return BookInput(printable(path.stem), path, {printable(path.name): PageFile(path)})
    pages = {str(index + 1): PageFile(path, index) for index in range(count)}
    return BookInput(printable(path.stem), path, pages)


def _book_of(folder: Path, images: dict[str, Path]) -> BookInput | InputError:
    try:
        pages = _pages_of({name: PageFile(path) for name, path in images.items()})
    except InputError as error:
        return InputError(f"{folder}: {error}")
    return BookInput(printable(_absolute(folder).name) or "book", folder, pages)


def _members(path: Path) -> dict[str, PageFile]:
    entries = [entry for entry in open_archive(path).infolist() if is_page_file(entry.filename)]
    if not entries:
        raise InputError("the ZIP holds no PDF and no page image")
    if all(entry.flag_bits & 1 for entry in entries):
        raise InputError("the ZIP is password-protected")
    sizes = [entry.file_size for entry in entries]
    limits.check_limit(max(sizes), limits.MAX_MEMBER_BYTES, "bytes unpacked in one file")
    limits.check_limit(sum(sizes), limits.MAX_ZIP_BYTES, "bytes unpacked")
    files = {entry.filename: PageFile(path, member=entry.filename) for entry in entries}
    pdfs = {name: file for name, file in files.items() if _suffix(name) == ".pdf"}
    images = {name: file for name, file in files.items() if name not in pdfs}
    # Images beside a PDF are either its masters, or only its covers.
    return pdfs if sum(map(_count_quickly, pdfs.values())) > 2 * len(images) else images


def _pages_of(files: dict[str, PageFile]) -> dict[str, PageFile]:
    limits.check_limit(len(files), limits.MAX_PAGES, "pages")
    pages: dict[str, PageFile] = {}
    for name in sorted(files, key=natural_key):
        file = files[name]
        count = _count_quickly(file) if _suffix(name) in MULTI_PAGE_SUFFIXES else 1
        pages |= name_pages(name, file, count)
        limits.check_limit(len(pages), limits.MAX_PAGES, "pages")
    return pages


def _count_quickly(file: PageFile) -> int:
    """From the headers alone. A bad file counts as one page, which fails when it is read."""
    try:
        document = open_pdf(file)
        return count_frames(file) if document is None else int(document.page_count)
    except InputError:
        return 1


def _is_single_image(path: Path) -> bool:
    suffix = _suffix(path.name)
    if suffix == ".pdf" or suffix not in PAGE_SUFFIXES:
        return False
    return suffix not in MULTI_PAGE_SUFFIXES or _count_quickly(PageFile(path)) == 1


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in SYSTEM_FOLDERS


def _suffix(name: str) -> str:
    return PurePath(name).suffix.lower()


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100  (resolving would rename a linked book)


def printable(name: str) -> str:
    """A file name as valid Unicode, whatever bytes the file system holds."""
    return os.fsencode(name).decode(errors="backslashreplace")
