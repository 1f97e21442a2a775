"""A dashboard on a line in the test's own process, and a client for any dashboard."""

import json
import re
import threading
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlencode

from tests.support import wait_for
from tocstream.exports.formats import ExportOptions
from tocstream.web.dashboard import Dashboard
from tocstream.web.server import Server


class Reply(NamedTuple):
    status: int
    headers: dict
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    def json(self):
        assert self.status == 200, self.text
        return json.loads(self.body)


class Client:
    def __init__(self, url):
        self.url, self.port = url, int(url.rpartition(":")[2])

    def open(self, path, body=None, headers=None, **query):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        method = "GET" if body is None else "POST"
        connection.request(method, f"{path}?{urlencode(query)}", body, headers or {})
        return connection.getresponse()

    def ask(self, path, body=None, headers=None, **query):
        with self.open(path, body, headers, **query) as response:
            return Reply(response.status, dict(response.headers), response.read())

    def upload(self, files, **query):
        return self.ask("/api/books", *form(files), **query)

    def act(self, book, action, **fields):
        return self.ask("/api/book", json.dumps({"action": action, **fields}), book=book)

    def book(self, book, corrected=0):
        """The book once it is final, and holds the corrections up to a stamp."""

        def settled():
            reply = self.ask("/api/book", book=book)
            view = reply.status == 200 and reply.json()
            is_current = view and view["revision"] == view["logged_revision"]
            return (
                is_current and view["state"] == "final" and view["corrected"] >= corrected and view
            )

        return wait_for(settled)

    def correct(self, book, action, **fields):
        return self.book(book, self.act(book, action, **fields).json())


class Site(Client):
    def __init__(self, bus, store, token=None):
        server = self._server = Server("127.0.0.1", 0, token)
        super().__init__(server.url)
        options = {"lang": "eng", "max_upload_megabytes": 2, "export_options": ExportOptions()}
        dashboard = Dashboard(bus, store, **options)
        dashboard.install(server.app)
        server.report(dashboard.problems, lambda: b"metric 1\n")
        self._stop = threading.Event()
        duties = server.run, dashboard.follower.run
        self._threads = [threading.Thread(target=duty, args=[self._stop]) for duty in duties]
        for thread in self._threads:
            thread.start()

    def close(self):
        self._stop.set()
        for thread in self._threads:
            thread.join()
        self._server.close()


def form(files):
    """The body and headers with which a browser sends these files, given by name."""
    parts = [
        f'--edge\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'.encode()
        + data
        + b"\r\n"
        for name, data in files.items()
    ]
    return b"".join([*parts, b"--edge--\r\n"]), {
        "Content-Type": "multipart/form-data; boundary=edge"
    }


def client_of(service):
    """For a command that was started with `--port 0`."""
    return Client(wait_for(lambda: re.findall("listening on (.+)", service.log.read_text()))[-1])
