"""A child process that runs our functions, so that a crash or a hang in a library costs one call.

`multiprocessing` would import the caller's main script again, and cannot kill one task.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar, cast

from tocstream.pipeline.tuning import tune_process
from tocstream.schemas.errors import TocstreamError

T = TypeVar("T")

START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class CrashError(TocstreamError):
    """The call ended its process, ran past its deadline or raised an error that is not ours."""


class Child:
    """One process, started when first needed and again after a crash. One call at a time."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._replies: queue.SimpleQueue[tuple[Any, Exception | None] | None]
        self._calling = threading.Lock()
        self._starting = threading.Lock()
        self._closed = False

    def start(self) -> subprocess.Popen[bytes]:
        with self._starting:
            if self._closed:
                raise CrashError("the process was stopped")
            if self._process is None:
                self._process = subprocess.Popen(
                    [sys.executable, "-c", START, *sys.path],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=None if os.environ.get("TOCSTREAM_DEBUG") else subprocess.DEVNULL,
                    start_new_session=True,  # Ctrl-C is for the parent, which then stops us
                )
                self._replies = queue.SimpleQueue()
                _in_background(_receive, self._process.stdout, self._replies.put)
            return self._process

    def call(self, function: Callable[..., T], *arguments: object, timeout: float) -> T:
        """Run a module's function in the child. Our errors come back as they are."""
        with self._calling:
            process = self.start()
            assert process.stdin is not None
            with suppress(OSError, ValueError):  # a dead child answers with the end of its output
                pickle.dump((function, arguments), process.stdin)
                process.stdin.flush()
            try:
                reply = self._replies.get(timeout=timeout)
            except queue.Empty:
                self.stop()
                raise CrashError(f"the process hung for {timeout:g} seconds") from None
            if reply is None:
                self.stop()
                raise CrashError(f"the process died with status {process.returncode}")
        result, error = reply
        if error is not None:
            raise error
        return cast(T, result)

    def stop(self) -> None:
        """End the process and free its memory. The next call starts another."""
        with self._starting:
            process, self._process = self._process, None
        if process is not None and process.stdin is not None:
            process.kill()
            process.wait()
            with suppress(OSError):
                process.stdin.close()

    def close(self) -> None:
        self._closed = True
        self.stop()


def serve() -> None:
    """The child's side. It exits when the parent's pipe closes, even in the middle of a call."""
    tune_process()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # libraries print
    calls: queue.SimpleQueue[tuple[Callable[..., object], tuple[object, ...]]] = queue.SimpleQueue()
    _in_background(_receive, sys.stdin.buffer, lambda c: calls.put(c) if c else os._exit(0))
    while True:
        function, arguments = calls.get()
        reply: tuple[object, Exception | None]
        try:
            reply = function(*arguments), None
        except TocstreamError as error:
            reply = None, error
        except Exception as error:
            traceback.print_exc()
            reply = None, CrashError(f"{type(error).__name__}: {error}")
        pickle.dump(reply, replies)
        replies.flush()


def _receive(pipe: IO[bytes], deliver: Callable[[Any], object]) -> None:
    """Deliver each object that comes through the pipe, then None."""
    try:
        with pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                deliver(pickle.load(pipe))
    finally:
        deliver(None)


def _in_background(function: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=function, args=arguments, daemon=True).start()
