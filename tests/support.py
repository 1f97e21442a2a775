"""Running the product and its servers as a user would."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
TOCSTREAM = [sys.executable, "-m", "tocstream"]


def tocstream(*arguments, expect=0, **options):
    command = [*TOCSTREAM, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == expect, result.stderr
    assert "Traceback" not in result.stderr
    return result


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def need(program):
    """The program's path. Without it a test is skipped, but under CI it fails."""
    return shutil.which(program) or unavailable(f"{program} is not installed")


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition, seconds=120):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.1)
    return value


class Service:
    """A program in the background, with its output in a file."""

    def __init__(self, command, log, **environment):
        self.command, self.log = [str(part) for part in command], log
        self.environment = os.environ | environment
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, stdout=log, stderr=log, env=self.environment, start_new_session=True
            )

    def stop(self, how=signal.SIGTERM):
        if self.process.poll() is None:
            os.killpg(self.process.pid, how)
        return self.process.wait(60)

    def kill(self):
        self.stop(signal.SIGKILL)


class Kafka(Service):
    """A real broker that keeps its data across restarts."""

    def __init__(self, folder, port=None, properties=""):
        self.port = port or free_port()
        self.address = f"127.0.0.1:{self.port}"
        command = [ROOT / "scripts" / "kafka", self.port]
        environment = {"KAFKA_DATA": str(folder / "kafka"), "KAFKA_PROPERTIES": properties}
        super().__init__(command, folder / "kafka.log", **environment)

    def start(self):
        super().start()
        wait_for(lambda: is_listening(self.port) or self.process.poll() is not None, 280)
        if self.process.poll() is not None:
            unavailable(f"Kafka did not start: {self.log.read_text()[-300:]}")
