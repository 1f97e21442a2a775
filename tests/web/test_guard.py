"""Who the server answers."""

from contextlib import closing

import pytest

from tests.support import tocstream
from tests.web.site import Site, form
from tocstream.pipeline.store import Store
from tocstream.schemas.errors import UsageError
from tocstream.streams.local_bus import LocalBus
from tocstream.web.server import Server

TOKEN = "a-secret-of-the-test"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
PRIVATE = ["/metrics", "/api/books", "/api/pulse", "/api/models", "/api/export", "/api/picture"]


def serving(folder, token):
    store = Store(str(folder / "store"))
    with closing(LocalBus(folder)) as bus, closing(Site(bus, store, token)) as site:
        yield site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    yield from serving(tmp_path_factory.mktemp("open"), None)


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    yield from serving(tmp_path_factory.mktemp("locked"), TOKEN)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "scanner.example"])
@pytest.mark.parametrize("token", [None, ""])
def test_an_address_other_than_loopback_needs_a_token(host, token):
    with pytest.raises(UsageError, match="TOCSTREAM_TOKEN"):
        Server(host, 0, token)


def test_a_port_in_use_is_reported_before_anything_is_written(site, tmp_path):
    result = tocstream("serve", "--data", tmp_path / "data", "--port", site.port, expect=2)
    assert f"port {site.port} is in use" in result.stderr
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:80", "127.0.0.1:1", "[::1]:8000"])
def test_loopback_names_are_answered(site, host):
    assert site.ask("/api/books", headers={"Host": host}).status == 200


@pytest.mark.parametrize("host", ["rebound.example", "localhost.example", "127.0.0.1.example", "["])
def test_a_rebound_name_is_refused(site, host):
    assert site.ask("/api/books", headers={"Host": host}).status in (400, 403)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_can_neither_post_nor_read(site, headers, sample_pdf):
    body, content_type = form({"book.pdf": sample_pdf.read_bytes()})
    assert site.ask("/api/books", body, content_type | headers).status == 403
    assert site.ask("/api/books", headers=headers).status == 403


def test_another_site_may_link_to_the_page_but_not_frame_it(site):
    reply = site.ask("/", headers={"Sec-Fetch-Site": "cross-site"})
    assert reply.status == 200
    assert "frame-ancestors 'none'" in reply.headers["Content-Security-Policy"]
    assert "unsafe" not in reply.headers["Content-Security-Policy"]


def test_our_own_origin_is_answered(site):
    assert site.ask("/api/books", headers={"Origin": site.url}).status == 200


@pytest.mark.parametrize("path", [*PRIVATE, "/static/../api/books", "/static/%2e%2e/guard.py"])
def test_without_the_token_nothing_of_the_line_is_given(locked, path):
    assert locked.ask(path).status in (401, 403, 404)
    assert locked.ask(path, headers={"Authorization": "Bearer wrong"}).status in (401, 403, 404)


def test_health_stays_open_and_metrics_take_a_bearer(locked):
    assert locked.ask("/healthz").text == "ok"
    assert locked.ask("/metrics", headers=BEARER | {"Host": "line.example"}).text == "metric 1\n"


def test_signing_in_gives_a_cookie_that_is_not_the_token(locked):
    assert locked.ask("/api/session", b"").status == 401
    cookie = locked.ask("/api/session", b"", BEARER).headers["Set-Cookie"]
    assert TOKEN not in cookie and "HttpOnly" in cookie and "SameSite=Strict" in cookie
    assert locked.ask("/api/books", headers={"Cookie": cookie.split(";")[0]}).status == 200
