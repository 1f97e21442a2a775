"""`tocstream evaluate`: score tables of contents against references."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from tocstream.cli.options import Json, Model
from tocstream.cli.terminal import say, say_json, say_table, warn
from tocstream.schemas.errors import InputError

_COLUMNS = ("title_f1", "inex08_f1", "inex08_level_accuracy", "toc_score", "entry_f1")


def evaluate(
    truth: Annotated[
        Path, Argument(help="A PDF with bookmarks, FinTOC JSON or a record; or a folder of them.")
    ],
    results: Annotated[
        Path | None,
        Argument(help="What `extract -o` wrote. Without it, the PDFs are read, bookmarks hidden."),
    ] = None,
    model: Model = None,
    json: Json = False,
) -> None:
    """Score tables of contents with the FinTOC measures."""
    from tocstream.pipeline.analysis import load_models
    from tocstream.pipeline.evaluation import compare, measures, summarise
    from tocstream.schemas.topics import encode

    names, books, failed = [], [], False
    for outcome in compare(truth, results, load_models(model)):
        if isinstance(outcome, InputError):
            warn(outcome)
            failed = True
        else:
            names.append(outcome[0])
            books.append(outcome[1:])
    if not books:
        raise InputError(f"{truth}: nothing to score")
    scores = {name: measures(*book) for name, book in zip(names, books, strict=True)}
    summary = summarise(books)
    if json:
        say_json(encode({"mean": summary, "books": scores}))
    else:
        rows = [[name, *(f"{row[c]:.3f}" for c in _COLUMNS)] for name, row in scores.items()]
        say_table(["book", *_COLUMNS], rows)
        say()
        say_table(["measure", "all books"], [[k, f"{v:.3f}"] for k, v in summary.items()])
    if failed:
        raise Exit(InputError.exit_code)
