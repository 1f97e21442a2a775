"""The adapt stage: it notes samples at once, and trains in child processes beside the stream."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from time import monotonic

from tocstream.pipeline import adapt
from tocstream.pipeline.child import Child, CrashError
from tocstream.pipeline.pending import Pending
from tocstream.pipeline.stage import Owns, Publish, Stage
from tocstream.pipeline.store import Store, book_key
from tocstream.schemas.errors import TocstreamError, UnavailableError
from tocstream.schemas.events import AdaptationDone, FinishAdapting, Message, SamplesVerified
from tocstream.schemas.settings import Settings

ROUND_TIMEOUT_SECONDS = 1800
ATTEMPTS = 2
IDLE_CHILD_SECONDS = 300

Step = Future[tuple[list[Message], bool]]


class Trainer(Stage):
    """Books take turns, one round each, so that a long one keeps no other waiting for long."""

    name, topic = "adapt", "ocr-samples"

    def __init__(self, store: Store, settings: Settings, processes: int) -> None:
        self._store, self._settings = store, settings
        self._pending = Pending(store, self.name)
        self._children = [Child() for _ in range(processes)]
        self._threads = ThreadPoolExecutor(processes)
        self._due: dict[str, None] = {}
        self._running: dict[Child, tuple[str, Step]] = {}
        self._last_round = monotonic()

    def is_training(self, book_id: str) -> bool:
        running = [running_id for running_id, _ in list(self._running.values())]
        return book_id in self._due or book_id in running

    def handle(self, events: Sequence[SamplesVerified | FinishAdapting]) -> list[Message]:
        for event in events:
            if isinstance(event, FinishAdapting):
                self._store.write(book_key(event.book_id, "request"), event.request.encode())
            if adapt.accept(event, self._store, self._settings):
                self._pending.add(event.book_id)
                self._due[event.book_id] = None
        return []

    def tick(self, publish: Publish) -> None:
        for child, (book_id, step) in list(self._running.items()):
            if step.done():
                self._finish(child, book_id, step, publish)
        busy = {book_id for book_id, _ in self._running.values()}
        waiting = [book_id for book_id in self._due if book_id not in busy]
        free = [child for child in self._children if child not in self._running]
        for child, book_id in zip(free, waiting, strict=False):
            self._running[child] = book_id, self._threads.submit(self._train, child, book_id)
            del self._due[book_id]
        if self._running:
            self._last_round = monotonic()
        elif monotonic() - self._last_round > IDLE_CHILD_SECONDS:
            for child in self._children:
                child.stop()

    def assign(self, owns: Owns) -> None:
        for child, (book_id, _) in list(self._running.items()):
            if not owns(book_id):  # its new owner resumes it
                child.close()
                self._children[self._children.index(child)] = Child()
                del self._running[child]
        self._due = dict.fromkeys(self._pending.adopt(owns))

    def close(self) -> None:
        for child in self._children:
            child.close()
        self._threads.shutdown()

    def _train(
        self, child: Child, book_id: str, attempts: int = ATTEMPTS
    ) -> tuple[list[Message], bool]:
        try:
            arguments = book_id, self._store, self._settings
            return child.call(adapt.step, *arguments, timeout=ROUND_TIMEOUT_SECONDS)
        except CrashError:
            if attempts == 1:
                raise
            return self._train(child, book_id, attempts - 1)

    def _finish(self, child: Child, book_id: str, step: Step, publish: Publish) -> None:
        try:
            events, has_more = step.result()
        except UnavailableError:
            self._due[book_id] = None
            del self._running[child]
            raise
        except TocstreamError as error:
            events, has_more = self._give_up(book_id, f"training failed: {error}"), False
        publish(events)
        if has_more:
            self._due[book_id] = None
        elif book_id not in self._due:
            self._pending.discard(book_id)
        del self._running[child]

    def _give_up(self, book_id: str, cause: str) -> list[Message]:
        """Let the book end with the text that it has, if it is waiting for us."""
        try:
            request = self._store.read(book_key(book_id, "request")).decode()
        except KeyError:
            return []
        return [AdaptationDone(book_id=book_id, request=request, gave_up=cause)]
