"""The export stage of a running line: each final record becomes files."""

from collections.abc import Sequence
from pathlib import Path

from tocstream.exports.formats import ExportOptions
from tocstream.pipeline.child import Child
from tocstream.pipeline.library import Library
from tocstream.pipeline.stage import Stage
from tocstream.pipeline.store import Store
from tocstream.schemas.errors import OutputError, UnavailableError
from tocstream.schemas.record import Record
from tocstream.schemas.topics import Event

EXPORT_TIMEOUT_SECONDS = 800


class Exporter(Stage):
    name, topic = "export", "toc"
    batch_size = 1

    def __init__(
        self, store: Store, folder: Path, formats: Sequence[str], options: ExportOptions
    ) -> None:
        self._arguments = store, folder, formats, options
        self._child = Child()

    def handle(self, events: Sequence[Record]) -> list[Event]:
        for record in events:
            if record.status == "final":
                arguments = record.book_id, *self._arguments
                self._child.call(_export, *arguments, timeout=EXPORT_TIMEOUT_SECONDS)
        return []

    def close(self) -> None:
        self._child.close()


def _export(
    book_id: str,
    store: Store,
    folder: Path,
    formats: Sequence[str],
    options: ExportOptions,
) -> None:
    from tocstream.exports.write import export_book

    book = Library(store).open_book(book_id)
    if book.record.status == "final":  # else it has been reopened, and will close again
        try:
            export_book(book, folder, formats, options)
        except OutputError as error:  # a full disk, or a share that is away: wait for it
            raise UnavailableError(str(error)) from error
