"""`tocstream languages`: the data that Tesseract needs to read scans."""

from typing import Annotated

from typer import Argument, Option

from tocstream.cli.options import Tessdata
from tocstream.cli.terminal import say, say_table


def add(
    languages: Annotated[list[str], Argument(metavar="LANG...", help="Such as deu, or eng+fra.")],
    tessdata: Tessdata = None,
    mirror: Annotated[str | None, Option(help="The URL of a copy of tessdata_fast 4.1.0.")] = None,
) -> None:
    """Download languages from the Tesseract project, and check their checksums."""
    from tocstream.pages.downloads import add_language
    from tocstream.pages.languages import split_languages, user_folder

    for code in split_languages("+".join(languages)):
        say(add_language(code, tessdata or user_folder(), mirror))


def list_languages(
    tessdata: Tessdata = None,
    everything: Annotated[bool, Option("--all", help="Also those that can be added.")] = False,
) -> None:
    """Show the languages that are installed, and where."""
    from tocstream.pages.downloads import checksums
    from tocstream.pages.languages import installed_languages

    places: dict[str, object] = dict.fromkeys(checksums() if everything else [], "not installed")
    places |= installed_languages(tessdata)
    say_table(["language", "folder"], sorted(places.items()))
