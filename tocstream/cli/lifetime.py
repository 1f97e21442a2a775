"""Running until told to stop."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

STOP_SECONDS = 12


@contextmanager
def until_signalled(*duties: Callable[[threading.Event], None]) -> Iterator[threading.Event]:
    """Run each duty on a thread. The event is set by Ctrl-C, by SIGTERM, or when a duty ends.

    The error of a duty that failed is raised on leaving.
    """
    stop, errors = threading.Event(), []

    def run(duty: Callable[[threading.Event], None]) -> None:
        try:
            duty(stop)
        except Exception as error:
            errors.append(error)
        stop.set()

    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: stop.set())
    threads = [threading.Thread(target=run, args=[duty], daemon=True) for duty in duties]
    for thread in threads:
        thread.start()
    try:
        yield stop
    finally:
        stop.set()
        for thread in threads:
            thread.join(STOP_SECONDS)
    if errors:
        raise errors[0]
