"""The `tocstream` command: its subcommands, and how each of them ends."""

import os
import signal
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from tocstream.cli import languages, operating, running, stations
from tocstream.cli.evaluate import evaluate
from tocstream.cli.explain import explain
from tocstream.cli.extract import extract
from tocstream.cli.find import find
from tocstream.cli.models import models
from tocstream.cli.options import with_groups
from tocstream.cli.split import split
from tocstream.cli.terminal import say, start_logging, warn
from tocstream.cli.train import train
from tocstream.pipeline.tuning import tune_process
from tocstream.schemas.errors import OutputError, TocstreamError

COMMANDS: list[Callable[..., None]] = [
    extract,
    split,
    find,
    evaluate,
    train,
    explain,
    running.serve,
    running.worker,
    running.dashboard,
    stations.send,
    stations.watch,
    stations.tail,
    operating.status,
    operating.close,
    operating.move,
    operating.export,
    operating.dead_letters,
    operating.prune,
    models,
]


def main() -> None:
    tune_process()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    start_logging()
    try:
        make_command()(prog_name="tocstream")
    except TocstreamError as error:
        warn(error)
        sys.exit(error.exit_code)
    except OSError as error:  # all other files are opened with errors of our own
        warn(f"{error.filename or 'the output'}: {error.strerror or error}")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit flushes it again
        sys.exit(OutputError.exit_code)


def make_command() -> Any:
    app = _typer("Pages in, table of contents out. Each option is also TOCSTREAM_<NAME>.")
    app.callback()(_root)
    for command in COMMANDS:
        app.command()(with_groups(command))
    group = _typer("Language data for reading scans.")
    group.command("add")(languages.add)
    group.command("list")(languages.list_languages)
    app.add_typer(group, name="languages")
    root: Any = typer.main.get_command(app)
    _name_variables(root)
    return root


def _typer(purpose: str) -> typer.Typer:
    return typer.Typer(
        help=purpose,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def _name_variables(group: Any) -> None:
    for command in getattr(group, "commands", {}).values():
        _name_variables(command)
        for parameter in command.params:
            if parameter.param_type_name == "option":
                name = max(parameter.opts, key=len).lstrip("-").replace("-", "_")
                parameter.envvar = f"TOCSTREAM_{name.upper()}"


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        say(f"tocstream {version('tocstream')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass
