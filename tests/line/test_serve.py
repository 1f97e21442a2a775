"""`serve`: the line in one process."""

import json
import shutil

from samples.book import write_pdf
from tests.support import free_port, json_lines, tocstream, wait_for
from tocstream import extract


def test_kill_in_the_middle_of_a_book_loses_nothing(start, tmp_path):
    hot, data, result = tmp_path / "hot", tmp_path / "data", tmp_path / "out/long/toc.json"
    hot.mkdir()
    write_pdf(tmp_path / "long.pdf", chapters=40)
    flags = "--watch", hot, "--data", data, "-o", tmp_path / "out", "--no-learn"
    server = start("serve", *flags, "--port", free_port())
    shutil.copy(tmp_path / "long.pdf", hot)
    wait_for(lambda: any(data.glob("store/books/*/layouts/*")))
    server.kill()
    server.start()
    wait_for(result.exists)
    titles = [
        (entry["title"], entry["page"]) for entry in json.loads(result.read_text())["entries"]
    ]
    assert titles == [(entry.title, entry.page) for entry in extract(hot / "long.pdf").entries]
    (status,) = json_lines(tocstream("status", "--data", data, "--json").stdout)
    assert (status["state"], status["failed"]) == ("final", 0)
    assert "another" in tocstream("serve", "--data", data, "--port", free_port(), expect=2).stderr
    assert server.stop() == 0


def test_data_folder_inside_the_hot_folder_is_refused(tmp_path):
    tocstream("serve", "--watch", tmp_path, "--data", tmp_path / "data", expect=2)
    assert list(tmp_path.iterdir()) == []
