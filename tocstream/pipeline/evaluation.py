"""Scoring tables of contents against references: bookmarks, FinTOC JSON, or corrected records."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import msgspec
from msgspec import Struct

from tocstream.pages.inputs import BookInput, find_books
from tocstream.pages.read import read_page
from tocstream.pipeline.analysis import Models, report
from tocstream.pipeline.outline import decide, gather
from tocstream.schemas.errors import InputError, UsageError
from tocstream.schemas.settings import Settings
from tocstream.toc.page import BLANK, StudiedPage, study_page
from tocstream.toc.scores import Item, entry_rates, fintoc_measures, rates
from tocstream.toc.text import tidy


class Table(NamedTuple):
    """A table of contents, found or true. `toc_pages` is None where a reference does not say."""

    items: list[Item]
    toc_pages: frozenset[int] | None = None
    ambiguous_pages: frozenset[int] = frozenset()


class _Entry(Struct):
    title: str
    level: int
    page: int | None


class _Record(Struct):
    entries: list[_Entry]
    toc_pages: frozenset[int] | None = None
    ambiguous_pages: frozenset[int] = frozenset()


class _FintocTitle(Struct):
    text: str
    depth: int
    page: int


def one_book(path: Path) -> BookInput:
    book, *others = find_books([path])
    if isinstance(book, InputError):
        raise book
    if others:
        raise UsageError(f"{path}: holds several books; name one")
    return book


def study_pdf(path: Path) -> list[StudiedPage]:
    """Read a PDF's text layer in this process. A page that cannot be read counts as blank."""
    pages = []
    for file in one_book(path).pages.values():
        try:
            pages.append(study_page(read_page(file, "eng", Settings(ocr=False))))
        except InputError:
            pages.append(BLANK)
    return pages


def files_in(path: Path, *suffixes: str) -> list[Path]:
    """The file itself, or those of a folder that end in one of the suffixes."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    found = sorted(path.iterdir()) if path.is_dir() else [path]
    return [f for f in found if f.suffix.lower() in suffixes and not f.name.startswith(".")]


def read_table(path: Path) -> Table:
    """A record such as `toc.json`, or FinTOC's list of titles."""
    try:
        text = path.read_text("utf-8-sig")
        parsed = msgspec.json.decode(text, type=_Record | list[_FintocTitle], strict=False)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: neither a record nor FinTOC JSON ({error})") from error
    if isinstance(parsed, list):
        return Table([Item(tidy(title.text), title.depth, title.page) for title in parsed])
    items = [Item(tidy(entry.title), entry.level, entry.page) for entry in parsed.entries]
    return Table(items, parsed.toc_pages, parsed.ambiguous_pages)


def bookmarks_of(pages: Sequence[StudiedPage]) -> list[Item]:
    return [
        Item(tidy(mark.title), mark.level, number)
        for number, page in enumerate(pages, 1)
        for mark in page.layout.bookmarks
    ]


def table_without_bookmarks(pages: Sequence[StudiedPage], models: Models) -> Table:
    evidence = gather(pages, models.tree, {})
    analysis = report(evidence, decide(evidence, models.headings))
    items = [Item(entry.title, entry.level, entry.page) for entry in analysis.entries]
    return Table(items, frozenset(analysis.toc_pages))


def compare(
    truth: Path, results: Path | None, models: Models
) -> Iterator[tuple[str, Table, Table] | InputError]:
    """Each book's name, reference and result. A book without a result has an empty one."""
    folder = truth if truth.is_dir() else truth.parent
    pdfs = {path.stem: path for path in files_in(folder, ".pdf")}
    references = {path.stem: path for path in files_in(truth, ".pdf")}
    # FinTOC names its files NAME.pdf.fintoc4.json.
    references |= {path.stem.split(".pdf")[0]: path for path in files_in(truth, ".json")}
    if results is not None and not results.exists():
        raise InputError(f"{results}: no such file or folder")
    for name, path in sorted(references.items()):
        try:
            yield name, *_tables(path, pdfs.get(name), _result_file(results, name), models)
        except InputError as error:
            yield error


def _result_file(results: Path | None, name: str) -> Path | None:
    return results / name / "toc.json" if results and results.is_dir() else results


def _tables(
    path: Path, pdf: Path | None, result: Path | None, models: Models
) -> tuple[Table, Table]:
    if result is None and pdf is None:
        raise InputError(f"{path}: no PDF of this name beside it, and no results given")
    needed = result is None or path == pdf
    pages = study_pdf(pdf) if pdf and needed else []
    reference = Table(bookmarks_of(pages)) if path == pdf else read_table(path)
    if not reference.items:
        raise InputError(f"{path}: no bookmarks or entries to compare with")
    if result is None:
        return reference, table_without_bookmarks(pages, models)
    return reference, read_table(result) if result.exists() else Table([])


def measures(reference: Table, result: Table) -> dict[str, float]:
    entry_f1 = entry_rates(reference.items, result.items).f1
    return fintoc_measures(reference.items, result.items) | {"entry_f1": entry_f1}


def summarise(books: Sequence[tuple[Table, Table]]) -> dict[str, float]:
    """The mean of each measure, and the rates of contents pages over all that name them."""
    scored = [measures(*book) for book in books]
    summary = {name: fmean(row[name] for row in scored) for name in scored[0]}
    pages = [
        (reference.toc_pages, (result.toc_pages or frozenset()) - reference.ambiguous_pages)
        for reference, result in books
        if reference.toc_pages is not None
    ]
    if pages:
        counts = [(len(true & found), len(found), len(true)) for true, found in pages]
        page_rates = rates(*map(sum, zip(*counts, strict=True)))
        summary |= {f"toc_page_{name}": value for name, value in page_rates._asdict().items()}
    return summary
