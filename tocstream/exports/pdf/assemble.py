"""Making a PDF: a copy of the one that a book came from, or a new one from runs of pages."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import pymupdf
from pymupdf import mupdf

from tocstream.exports.masters import find_master
from tocstream.exports.pdf.album import Album, StoredPicture
from tocstream.exports.pdf.draft import Draft
from tocstream.exports.pdf.navigation import Bookmark, read_navigation, set_bookmarks, set_labels
from tocstream.exports.pdf.pictures import Picture, load_picture
from tocstream.exports.tree import Node, placed
from tocstream.pages.decode import open_archive, open_pdf
from tocstream.pages.files import PageFile
from tocstream.pages.geometry import as_affine, in_points, move
from tocstream.pages.images import open_master
from tocstream.pipeline.finished import Book
from tocstream.schemas.errors import InputError

HEADROOM_POINTS = 6
"""How far above its heading a bookmark lands."""


@dataclass(frozen=True)
class Part:
    """Pages of a book, and the entries to bookmark in them."""

    book: Book
    pages: range
    nodes: Sequence[Node]


@dataclass(frozen=True)
class _Run:
    """From `page` of a book: `copied` pages of one PDF, or else one picture, or else a blank."""

    book: Book
    page: int
    copied: int = 0
    picture: StoredPicture | None = None


def find_original(book: Book) -> PageFile | None:
    """The PDF whose pages are the book's, all of them and in its order, if there is one."""
    count = book.record.page_count
    first = find_master(book, 1) if count else None
    document = _open_source(first)
    if first is None or document is None or document.page_count != count:
        return None
    is_whole = all(find_master(book, n + 1) == replace(first, index=n) for n in range(count))
    return first if is_whole else None


def amend(original: PageFile, whole: Part, path: Path) -> None:
    """Copy a PDF and append our additions to it, if they change anything."""
    with _reporting():
        _copy(original, path)
        if not _append(whole, original, path):
            with pymupdf.open(stream=path.read_bytes()) as damaged:
                damaged.save(path, encryption=mupdf.PDF_ENCRYPT_KEEP)
            if not _append(whole, original, path):
                raise InputError("the PDF is too damaged to be bookmarked")


def assemble(parts: Sequence[Part], path: Path) -> None:
    """Make a new PDF of these parts, one after the other."""
    with path.open("wb") as file:
        album = Album(file)
        runs = [run for part in parts for run in _runs(part, album)]
        album.finish()
    with _reporting(), Draft(path) as draft:
        for run in runs:
            _add_pages(draft, run)
        if not draft.document.page_count:
            draft.add_blank()
        _describe(draft, parts)
        draft.save()


def _append(whole: Part, original: PageFile, path: Path) -> bool:
    """False if the file is damaged: MuPDF mends it when it finds out, and drops our edits."""
    with Draft(path) as draft:
        before = read_navigation(draft.document)
        _describe(draft, [whole])
        if draft.document.is_repaired:
            return False
        draft.save()
        is_unchanged = not draft.has_new_text and read_navigation(draft.document).is_like(before)
    if is_unchanged:
        _copy(original, path)
    return True


def _runs(part: Part, album: Album) -> Iterator[_Run]:
    """Images go into the album on the way. Copied together, a PDF's pages share fonts."""
    book, page = part.book, part.pages.start
    while page in part.pages:
        master, count = find_master(book, page), 1
        if master and _open_source(master):
            following = (find_master(book, n) for n in range(page + 1, part.pages.stop))
            while next(following, None) == replace(master, index=master.index + count):
                count += 1
            yield _Run(book, page, copied=count)
        elif picture := _picture(book, page, master):
            yield _Run(book, page, picture=album.add(picture))
        else:
            yield _Run(book, page)
        page += count


def _picture(book: Book, page: int, master: PageFile | None) -> Picture | None:
    """None for a page that failed and does not decode."""
    was_read = book.layout(page) is not None
    try:
        if master is None:
            raise InputError("its file is gone")
        if not was_read:
            open_master(master)  # coded data is passed through unseen, so try it first
        return load_picture(master)
    except InputError as error:
        if was_read:  # so the record promises this page
            raise InputError(f"{book.record.book_id}, page {page}: {error}") from error
        return None


def _add_pages(draft: Draft, run: _Run) -> None:
    if run.picture:
        draft.add_picture(run.picture, run.book.layout(run.page))
    elif run.copied:
        master = run.book.master(run.page)
        source = open_pdf(master)
        assert source is not None
        draft.add_pages(source, master.index, master.index + run.copied - 1)
    else:
        draft.add_blank()


def _describe(draft: Draft, parts: Sequence[Part]) -> None:
    """Add the text of scans, the labels and the bookmarks."""
    labels: list[str | None] = []
    bookmarks: list[Bookmark] = []
    for part in parts:
        start = len(labels)
        printed = {page.page: page.label for page in part.book.record.pages}
        for index, page in enumerate(part.pages, start):
            if layout := part.book.layout(page):
                draft.make_searchable(index, layout)
            labels.append(printed.get(page) or (layout.declared_label if layout else None))
        bookmarks += [_bookmark(draft, part, start, node) for node in placed(part.nodes)]
    set_labels(draft.document, labels)
    set_bookmarks(draft.document, bookmarks)


def _bookmark(draft: Draft, part: Part, start: int, node: Node) -> Bookmark:
    entry, index, point = node.entry, None, None
    if entry.page is not None and entry.page in part.pages:
        index = start + entry.page - part.pages.start
        if entry.box and (layout := part.book.layout(entry.page)):
            left, top, _, _ = in_points(entry.box, layout)
            matrix = as_affine(draft.to_page(index, layout))
            point = move(left, max(0, top - HEADROOM_POINTS), matrix)
    children = [_bookmark(draft, part, start, child) for child in node.children]
    return Bookmark(entry.title, index, point, children)


def _open_source(master: PageFile | None) -> pymupdf.Document | None:
    """The PDF that holds this page. None for an image, and for a file that does not open."""
    try:
        document = open_pdf(master) if master else None
    except InputError:
        return None
    return document if master and document and master.index < document.page_count else None


def _copy(file: PageFile, target: Path) -> None:
    if file.member is None:
        shutil.copyfile(file.path, target)
    else:
        target.write_bytes(open_archive(file.path).read(file.member))


@contextmanager
def _reporting() -> Iterator[None]:
    """MuPDF's failures as ours. It has types of its own, also for a full disk."""
    try:
        yield
    except mupdf.FzErrorSystem as error:
        raise OSError(error.m_text) from error
    except (mupdf.FzErrorBase, RuntimeError) as error:
        raise InputError(f"the PDF is too damaged to be copied: {error}") from error
