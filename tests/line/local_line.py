"""A whole line in the test's own process, as `serve` runs it."""

import threading

from tests.support import wait_for
from tocstream.pipeline.library import Library
from tocstream.pipeline.line import Line
from tocstream.pipeline.store import Store
from tocstream.schemas.settings import Settings
from tocstream.streams.bus import read_events
from tocstream.streams.local_bus import LocalBus
from tocstream.streams.local_runtime import run_local

SETTINGS = Settings(jobs=1, adapt=False, learn=False)


class LocalLine:
    def __init__(self, folder, settings=SETTINGS):
        self.folder, self.settings = folder, settings
        self.bus, self.store = LocalBus(folder), Store(str(folder / "store"))
        self.library = Library(self.store)
        self.start()

    def start(self):
        self.line = Line(self.store, self.settings, self.bus.publish)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=run_local, args=(self.line, self.bus, self._stop))
        self._thread.start()

    def stop(self):
        self._stop.set()
        self._thread.join()
        self.line.close()

    def events(self, topic):
        return list(read_events(self.bus, [topic]))

    def record(self, book_id, status="final", after=0):
        return newest_record(self.bus, self.library, book_id, status, after)


def newest_record(bus, library, book_id, status="final", after=0):
    """Wait for a record that accounts for every event of the book."""

    def find():
        if any(bus.lag().values()):
            return None
        record = library.record(book_id)
        is_current = record and record.revision == library.ledger(book_id).revision > after
        return is_current and record.status == status and record

    return wait_for(find)
