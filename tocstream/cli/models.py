"""The `models` command: the versions of a line's page tree."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tocstream.cli.connection import Connection
from tocstream.cli.options import Json
from tocstream.cli.terminal import say_json, say_table

if TYPE_CHECKING:
    from tocstream.pipeline.trees import TreeVersion

COLUMNS = "VERSION", "GROWN", "LABELS", "LEAVES", "FIXED ERRORS", "LEARNED ERRORS", "STATE"


def models(
    connection: Connection,
    rollback: Annotated[
        int | None,
        Option(min=0, metavar="VERSION", help="Serve this version, and learn on from there."),
    ] = None,
    json: Json = False,
) -> None:
    """List the versions of the page tree, or roll back to one. Version 0 is the shipped tree."""
    from msgspec.structs import asdict

    from tocstream.pipeline.trees import Trees
    from tocstream.schemas.topics import encode

    trees = Trees(connection.open_store())
    if rollback is not None:
        trees.roll_back(rollback)
    serving, versions = trees.serving(), trees.versions()
    if json:
        for each in versions:
            say_json(encode(asdict(each) | {"serving": each.version == serving}))
    else:
        say_table(COLUMNS, [_row(each, serving) for each in versions])


def _row(tree: "TreeVersion", serving: int) -> list[object]:
    return [
        tree.version,
        f"{datetime.fromtimestamp(tree.time):%Y-%m-%d %H:%M}" if tree.version else "shipped",
        tree.labels,
        tree.leaves,
        f"{tree.fixed_errors}/{tree.fixed_samples}",
        f"{tree.learned_errors}/{tree.learned_samples}",
        "serving" if tree.version == serving else "" if tree.accepted else "rejected",
    ]
