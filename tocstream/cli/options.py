"""Options that several commands share, alone or in groups."""

import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tocstream.schemas.errors import UsageError

if TYPE_CHECKING:
    from tocstream.exports.formats import ExportOptions
    from tocstream.schemas.settings import Settings

Inputs = Annotated[
    list[Path],
    Argument(
        metavar="INPUT...",
        readable=False,
        help="A PDF, a multi-page TIFF, a folder or ZIP of page images, or a folder of such books.",
    ),
]
Lang = Annotated[str, Option(help="Tesseract languages of the scans, such as eng+fra.")]
Tessdata = Annotated[Path | None, Option(help="A folder of Tesseract language data.")]
Model = Annotated[Path | None, Option(help="A heading model written by `tocstream train`.")]
BookId = Annotated[str | None, Option(help="The book's id, instead of the input's name.")]
Json = Annotated[bool, Option("--json", help="Print JSON lines.")]


@dataclass
class ReadingOptions:
    jobs: Annotated[int | None, Option(min=1, help="Pages read at once. [default: cores]")] = None
    no_ocr: Annotated[bool, Option("--no-ocr", help="Read text layers only.")] = False
    tessdata: Tessdata = None
    page_timeout: Annotated[float, Option(min=1, help="Seconds before a page has hung.")] = 180
    no_adapt: Annotated[bool, Option("--no-adapt", help="Do not learn a book's type.")] = False
    sampling_rate: Annotated[
        float, Option(min=0.001, max=1, help="The share of verified words to train on.")
    ] = 1.0
    stop_gain: Annotated[
        float, Option(min=0, max=1, help="Stop training when a round gains less than this share.")
    ] = 0.05
    reader: Annotated[Path | None, Option(help="Start from another volume's reader.npz.")] = None
    no_learn: Annotated[bool, Option("--no-learn", help="Use the page tree as shipped.")] = False
    model: Model = None
    depth: Annotated[int | None, Option(min=1, help="Keep this many levels of entries.")] = None

    def settings(self) -> "Settings":
        from tocstream.schemas.settings import Settings

        values: dict[str, Any] = {
            name.removeprefix("no_"): not value if name.startswith("no_") else value
            for name, value in asdict(self).items()
        }
        return Settings(**values)


@dataclass
class OutputOptions:
    output: Annotated[
        Path | None, Option("-o", "--output", help="Write results into DIR/<book id>/.")
    ] = None
    format: Annotated[
        str | None,
        Option(
            help="With -o, a list of json, outline, text, pdf, mets, alto, iiif, markdown, "
            "sections, reader, or all. [default: json]"
        ),
    ] = None
    base_url: Annotated[str | None, Option(help="Where the output will be served (IIIF).")] = None
    image_service: Annotated[
        str | None, Option(help="A page's IIIF image service, with {book} and {file} in it.")
    ] = None

    def formats(self) -> list[str]:
        from tocstream.exports.formats import parse_formats

        if self.format and self.output is None:
            raise UsageError("--format needs a folder to write to: add -o DIR")
        return parse_formats(self.format or "json")

    def export_options(self) -> "ExportOptions":
        from tocstream.exports.formats import DEFAULT_BASE_URL, ExportOptions

        base_url = self.base_url or DEFAULT_BASE_URL
        return ExportOptions(base_url=base_url, image_service=self.image_service)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter as options of the command itself."""
    own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}

    @wraps(command)
    def flattened(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values)

    parameters = [p for p in own if p.name not in groups]
    for group in groups.values():
        parameters += inspect.signature(group).parameters.values()
    parameters = [p.replace(kind=inspect.Parameter.KEYWORD_ONLY) for p in parameters]
    flattened.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flattened.__annotations__ = {p.name: p.annotation for p in parameters}
    return flattened
