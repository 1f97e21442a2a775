import asyncio
import os
import re
import shutil
import subprocess
import sys

import pytest

import tocstream
from tests.support import ROOT, wait_for
from tocstream.pages.inputs import find_books
from tocstream.pipeline.adapt_state import Progress, save
from tocstream.streams.producer import send_book


def test_examples_in_the_manual_run_as_a_script_with_no_main_guard(
    tmp_path, sample_pdf, sample_scans
):
    shutil.copy(sample_pdf, tmp_path)
    shutil.copytree(sample_scans, tmp_path / "sample-scans")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    (tmp_path / "script.py").write_text("\n".join(blocks))
    result = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")
    assert (tmp_path / "results/sample/book.md").exists()


def test_extract_works_inside_an_event_loop_and_prints_nothing(sample_pdf, capfd):
    async def notebook_cell():
        return tocstream.extract(str(sample_pdf))

    assert asyncio.run(notebook_cell()).entries
    assert capfd.readouterr() == ("", "")


def test_bad_input_raises(tmp_path):
    with pytest.raises(tocstream.InputError, match=r"gone\.pdf"):
        tocstream.extract(tmp_path / "gone.pdf")


def test_many_books_come_in_order_with_an_error_in_place_of_a_bad_one(sample_pdf, tmp_path):
    first, bad, last = tocstream.open_books(sample_pdf, tmp_path / "gone.pdf", sample_pdf)
    assert isinstance(bad, tocstream.InputError)
    assert first.record.entries == last.record.entries == tocstream.extract(sample_pdf).entries


def test_a_script_may_end_before_its_books_do(sample_pdf, tmp_path):
    script = "import sys, tocstream; books = tocstream.open_books(*sys.argv[1:]); next(books)"
    command = [sys.executable, "-c", script, *[sample_pdf] * 40]
    result = subprocess.run(command, env=os.environ | {"TMPDIR": tmp_path}, capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")
    assert list(tmp_path.iterdir()) == []


def test_book_of_a_line_exports_its_adapted_reader(line, sample_pdf, tmp_path):
    (found,) = find_books([sample_pdf])
    send_book(found, line.bus, line.store, station="", lang="eng")
    line.record("sample")
    line.store.write("weights", b"learned")
    save(line.store, "sample", Progress(version=1, weights="weights"))
    (path,) = tocstream.export(tocstream.stored_book(line.store.url, "sample"), tmp_path, "reader")
    assert path.read_bytes() == b"learned"


def test_feed_refuses_a_misspelt_language():
    with pytest.raises(tocstream.UsageError, match="not a list of Tesseract languages"):
        tocstream.Feed("book", lang="eng, fra")


def test_feed_gives_provisional_records_and_then_the_final_one(leaves, sample_record):
    seen = []
    with tocstream.Feed("book", on_event=seen.append) as feed:
        for number, leaf in enumerate(leaves, 1):
            feed.add_page(str(number), leaf)
        assert wait_for(lambda: feed.record).status == "provisional"
        record = feed.finish().record
    assert [entry.title for entry in record.entries] == [e.title for e in sample_record.entries]
    assert seen[-1] == record
