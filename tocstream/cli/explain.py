"""`tocstream explain`: show the page tree, and how it judges one page."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tocstream.cli.options import Lang, Tessdata
from tocstream.cli.terminal import say, say_table
from tocstream.schemas.errors import InputError, UsageError

if TYPE_CHECKING:
    from tocstream.models.page_kind import PageTree


def explain(
    book: Annotated[
        Path | None, Argument(metavar="[INPUT]", help="A book, or one page image.")
    ] = None,
    page: Annotated[int, Option(min=1, help="The physical page of INPUT to explain.")] = 1,
    lang: Lang = "eng",
    tessdata: Tessdata = None,
) -> None:
    """Show the page tree; for a page, its features and the path to the decision."""
    from tocstream.models.page_kind import shipped_tree

    tree = shipped_tree()
    if book is None:
        for line in _drawn(tree, 0, ""):
            say(line)
    else:
        _say_decision(tree, _features(book, page, lang, tessdata))


def _drawn(tree: "PageTree", index: int, indent: str) -> Iterator[str]:
    node = tree.nodes[index]
    if node.feature is None:
        yield f"{indent}{_verdict(node.probability)}, from {node.pages:.0f} pages"
        return
    for sign, child in (("<=", node.low), (">", node.high)):
        yield f"{indent}{node.feature} {sign} {node.threshold:.3g}"
        yield from _drawn(tree, child, indent + "|   ")


def _verdict(probability: float) -> str:
    from tocstream.models.page_kind.tree import LIKELY_CONTENTS

    kind = "contents" if probability >= LIKELY_CONTENTS else "not contents"
    return f"{kind} (p = {probability:.3f})"


def _features(path: Path, number: int, lang: str, tessdata: Path | None) -> dict[str, float]:
    from tocstream.models.page_kind.features import page_features
    from tocstream.pages.read import read_page
    from tocstream.pipeline.evaluation import one_book
    from tocstream.schemas.settings import Settings
    from tocstream.toc.page import study_page

    files = list(one_book(path).pages.values())
    if number > len(files):
        raise UsageError(f"{path}: has no page {number}, only {len(files)}")
    try:
        *before, own = (
            study_page(read_page(file, lang, Settings(tessdata=tessdata))).features
            for file in files[max(0, number - 2) : number]
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return page_features(own, number, before[0] if before else None)


def _say_decision(tree: "PageTree", features: Mapping[str, float]) -> None:
    say_table(["feature", "value"], [[name, f"{value:g}"] for name, value in features.items()])
    say()
    for node in tree.path(features):
        if node.feature is None:
            say(f"so: {_verdict(node.probability)}")
        else:
            value = features[node.feature]
            sign = "<=" if value <= node.threshold else ">"
            say(f"{node.feature} = {value:g} {sign} {node.threshold:.3g}")
