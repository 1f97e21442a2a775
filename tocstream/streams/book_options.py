"""`book.toml`: what an operator says about one book, in its folder."""

import tomllib
from pathlib import Path

import msgspec

from tocstream.pages.languages import check_spelling
from tocstream.schemas.errors import InputError, TocstreamError


class BookOptions(msgspec.Struct):
    lang: str | None = None


def book_language(book: Path, default: str) -> str:
    file = book / "book.toml"
    try:
        table = tomllib.loads(file.read_text("utf-8-sig"))
        if misspelt := [key for key in table if key.lower().startswith("lang") and key != "lang"]:
            raise ValueError(f"there is no setting {misspelt[0]!r}")
        options = msgspec.convert(table, BookOptions)
        return check_spelling(options.lang or default)
    except (FileNotFoundError, NotADirectoryError):
        return default
    except UnicodeDecodeError:
        raise InputError(f"{file}: save it as UTF-8") from None
    except (OSError, ValueError, msgspec.ValidationError, TocstreamError) as error:
        raise InputError(f'{file}: {error}; it should read like: lang = "eng+fra"') from error
