"""Stand-ins that misbehave on purpose, in a child process."""

import os
import signal
import time

from tocstream.pipeline.read import read_pages


def read_or_fail(tasks, store, settings):
    """Page 3 crashes its process and page 5 hangs it, until the store has the key `mended`."""
    ids = [] if store.exists("mended") else [sent.page_id for sent, _ in tasks]
    if "3" in ids:
        os.kill(os.getpid(), signal.SIGSEGV)
    if "5" in ids:
        time.sleep(600)
    return read_pages(tasks, store, settings)


def crash_in_training(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def train_for_ever(*_):
    time.sleep(600)
