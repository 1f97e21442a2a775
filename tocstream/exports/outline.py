"""`outline.txt`: the entries as indented lines, to be corrected in an editor and read again."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from tocstream.exports.characters import one_line
from tocstream.exports.formats import ExportOptions
from tocstream.exports.tree import nest, walk
from tocstream.pipeline.finished import Book
from tocstream.schemas.errors import InputError
from tocstream.toc.numerals import parse_number

HEADER = """\
# Correct this table of contents, then apply it with: tocstream extract BOOK --toc THIS_FILE
# One entry a line. Indent it to put it under the one above. After " ... " comes its place among
# the scanned pages, counted from 1 (not the printed number), or "?" if it has none.
"""
INDENT = 4
LEADER = " ..."
UNPLACED = "?"
MAX_DIGITS = 9


class EditedEntry(Struct):
    """What a person can say of an entry. All else is worked out again."""

    title: str
    level: int
    page: int | None
    id: str | None = None
    author: str | None = None


def write(book: Book, path: Path, options: ExportOptions) -> None:
    lines = [HEADER]
    for node, ancestors in walk(nest(book.record.entries)):
        title = one_line(node.entry.title).strip()
        title = f"\\{title}" if title.startswith(("#", "\\")) or not title else title
        lines.append(
            f"{' ' * INDENT * len(ancestors)}{title}{LEADER} {node.entry.page or UNPLACED}"
        )
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def parse_outline(text: str, labels: Mapping[str, int]) -> Iterator[tuple[int, EditedEntry]]:
    """Each entry after the number of its line. `labels` place pages that are given like "xii"."""
    lines = [
        (number, line.rstrip())
        for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1)
        if one_line(line).strip() and not line.lstrip().startswith("#")
    ]
    has_leaders = any(_split(line)[1] for _, line in lines)
    indents: list[int] = []
    for number, line in lines:
        title, is_set_off, last = _split(line)
        is_number = last.isdecimal() and len(last) <= MAX_DIGITS
        page = int(last) if is_number else labels.get(last)
        # "Chapter 3" is a title without its page, as is "Index 2" where the others have leaders.
        is_all_title = not is_set_off and (has_leaders or _is_numbering(line.strip()))
        if not title or is_all_title or (page is None and last != UNPLACED):
            raise InputError(f'line {number}: write a title, then " ... ", then its page or "?"')
        indent = len(line[: len(line) - len(line.lstrip())].expandtabs(INDENT))
        if not indents or indent > indents[-1]:
            indents.append(indent)
        elif indent not in indents:
            raise InputError(f"line {number}: indent it as far as an entry that it is level with")
        del indents[indents.index(indent) + 1 :]
        yield number, EditedEntry(title.removeprefix("\\"), len(indents), page)


def _is_numbering(text: str) -> bool:
    number = parse_number(text)
    return number is not None and number.end == len(text)


def _split(line: str) -> tuple[str, bool, str]:
    """The title, whether leaders or a wide gap follow it, and the line's last word."""
    last = line.replace("…", " ").replace("..", "  ").split()[-1:] or [""]
    word = last[0].lstrip(".")
    before = line.removesuffix(word).lstrip()
    title = before.rstrip()
    if title.endswith((LEADER, " …")) and not title.endswith(". . ."):
        return title.rpartition(" ")[0].strip(), True, word
    bare = title.rstrip(". …")
    if "…" in (leaders := title[len(bare) :]) or leaders.count(".") > 1:
        return bare.strip(), True, word
    gap = before[len(title) :]
    return title, len(gap) > 1 or gap == "\t", word
