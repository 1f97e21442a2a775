import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tocstream.cli.languages import add, list_languages
from tocstream.pages import downloads
from tocstream.pages.languages import check_languages, data_file
from tocstream.pages.tesseract import load_engine
from tocstream.schemas.errors import SetupError, UsageError

DATA = b"the data of a language that nobody speaks"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A server that has `good` as it should be, `bad` altered, and no `gone`."""
    served = tmp_path / "served"
    served.mkdir()
    data_file(served, "good").write_bytes(DATA)
    data_file(served, "bad").write_bytes(DATA + b"!")
    known = dict.fromkeys(["good", "bad", "gone"], hashlib.sha256(DATA).hexdigest())
    known |= downloads.checksums()
    monkeypatch.setattr(downloads, "checksums", lambda: known)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=served)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_missing_data_names_the_command_that_then_fixes_it(mirror, capsys):
    with pytest.raises(SetupError, match="`tocstream languages add good`"):
        check_languages("good", None)
    add(["good"], mirror=mirror)
    folder = check_languages("good", None)
    assert data_file(folder, "good").read_bytes() == DATA
    capsys.readouterr()
    list_languages()
    assert ["good", str(folder)] in [
        row.split(None, 1) for row in capsys.readouterr().out.splitlines()
    ]


@pytest.mark.parametrize(("code", "cause"), [("bad", "checksum"), ("gone", "cannot download")])
def test_a_download_that_fails_leaves_no_file(tmp_path, mirror, code, cause):
    with pytest.raises(SetupError, match=cause):
        add([code], tmp_path / "data", mirror)
    assert list((tmp_path / "data").iterdir()) == []


def test_a_copy_on_this_machine_with_the_right_checksum_is_used(tmp_path, mirror, monkeypatch):
    data_file(tmp_path, "gone").write_bytes(DATA)
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    add(["gone"], tmp_path / "data", mirror)
    assert data_file(tmp_path / "data", "gone").read_bytes() == DATA


@pytest.mark.parametrize("code", ["klingon", "../eng", "eng+", ""])
def test_what_is_no_language_is_a_usage_error(tmp_path, mirror, code):
    with pytest.raises(UsageError):
        add([code], tmp_path / "data", mirror)


@pytest.mark.parametrize("lang", ["bad", "eng+bad"])
def test_damaged_data_is_a_setup_error(tmp_path, lang):
    data_file(tmp_path, "eng").symlink_to(data_file(check_languages("eng", None), "eng"))
    data_file(tmp_path, "bad").write_bytes(DATA)
    with pytest.raises(SetupError, match="damaged"):
        load_engine(lang, tmp_path)
