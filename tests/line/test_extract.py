"""`extract` on the command line."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pymupdf
import pytest

from samples.book import write_pdf
from tests.support import TOCSTREAM, json_lines, tocstream, wait_for


def test_tree_of_the_sample_is_printed(tmp_path):
    entries = write_pdf(tmp_path / "book.pdf")
    lines = tocstream("extract", tmp_path / "book.pdf").stdout.splitlines()
    for entry in entries:
        assert any(entry.title in line and f" {entry.page}" in line for line in lines)


@pytest.mark.parametrize("cause", ["empty", "truncated", "password", "not a PDF", "no such file"])
def test_bad_file_gets_one_line_and_other_books_go_on(tmp_path, sample_pdf, cause):
    bad, whole = tmp_path / "bad.pdf", sample_pdf.read_bytes()
    if cause == "password":
        pymupdf.open(sample_pdf).save(bad, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="x")
    elif cause != "no such file":
        bad.write_bytes({"empty": b"", "truncated": whole[:900], "not a PDF": b"hello"}[cause])
    result = tocstream("extract", bad, sample_pdf, "--json", expect=3)
    (message,) = result.stderr.splitlines()
    assert "bad.pdf" in message
    assert cause in message
    assert [record["book_id"] for record in json_lines(result.stdout)] == ["sample"]


def test_unreadable_page_is_named_and_listed_in_the_record(tmp_path, sample_scans):
    shutil.copy(sample_scans / "0001.jpg", tmp_path)
    (tmp_path / "0002.jpg").write_bytes((sample_scans / "0002.jpg").read_bytes()[:500])
    result = tocstream("extract", tmp_path, "--json", expect=3)
    assert "0002.jpg" in result.stderr
    assert [page["page"] for page in json.loads(result.stdout)["failed_pages"]] == [2]


def test_missing_language_names_the_command_that_fixes_it(tmp_path, sample_scans):
    result = tocstream("extract", sample_scans, "--tessdata", tmp_path, expect=4)
    (message,) = result.stderr.splitlines()
    assert "tocstream languages add eng" in message


def test_reader_file_that_is_none_is_refused(sample_pdf, sample_scans):
    result = tocstream("extract", sample_scans, "--reader", sample_pdf, expect=4, timeout=60)
    assert "sample.pdf" in result.stderr


def test_inputs_with_one_stem_do_not_overwrite_each_other(tmp_path):
    for chapters in 1, 2:
        (tmp_path / f"in/{chapters}").mkdir(parents=True)
        write_pdf(tmp_path / f"in/{chapters}/book.pdf", chapters=chapters)
    tocstream("extract", tmp_path / "in", "-o", tmp_path / "out")
    assert len({path.read_text() for path in tmp_path.glob("out/*/toc.json")}) == 2


def test_toc_edited_in_place_is_applied_left_as_it_is_and_good_for_split(tmp_path, sample_pdf):
    toc = tmp_path / "sample/toc.json"
    record = json.loads(tocstream("extract", sample_pdf, "--json", "-o", tmp_path).stdout)
    first = next(entry for entry in record["entries"] if entry["end_page"] > entry["page"])
    record["entries"] = [first, {"title": "The Rest", "level": 1, "page": first["page"] + 1}]
    toc.write_text(edited := json.dumps(record))
    result = tocstream("extract", sample_pdf, "--toc", toc, "-o", tmp_path, "--format", "json,pdf")
    assert "stays as it is" in result.stderr
    assert toc.read_text() == edited
    chapters = tocstream("split", toc, "-o", tmp_path / "chapters").stdout.splitlines()
    lengths = [pymupdf.open(path).page_count for path in chapters]
    assert lengths == [1, record["page_count"] - first["page"]]


def test_results_inside_the_input_folder_are_not_taken_for_books(tmp_path, sample_pdf):
    (tmp_path / "results/sample").mkdir(parents=True)
    shutil.copy(sample_pdf, tmp_path)
    shutil.copy(sample_pdf, tmp_path / "results/sample/book.pdf")
    result = tocstream("extract", ".", "-o", "results", "--json", cwd=tmp_path)
    assert [record["book_id"] for record in json_lines(result.stdout)] == ["sample"]


def test_output_that_cannot_be_written_is_refused_before_the_book_is_read(sample_pdf):
    result = tocstream("extract", sample_pdf, "-o", sample_pdf / "results", expect=5)
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)


def test_book_id_that_is_not_unicode_is_spelt_out(sample_pdf):
    result = tocstream("extract", sample_pdf, "--book-id", os.fsdecode(b"caf\xe9"), "--json")
    assert json.loads(result.stdout)["book_id"] == r"caf\xe9"


def test_options_come_from_the_environment(sample_pdf):
    variables = {"TOCSTREAM_JSON": "1", "TOCSTREAM_DEPTH": "1", "TOCSTREAM_BOOK_ID": "x"}
    record = json.loads(tocstream("extract", sample_pdf, env=os.environ | variables).stdout)
    assert (record["book_id"], {entry["level"] for entry in record["entries"]}) == ("x", {1})


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_control_characters_do_not_reach_the_terminal(sample_pdf, flags):
    printed = tocstream("extract", sample_pdf, "--book-id", "a\x1b[2J\x9b\u202e", *flags).stdout
    assert not set(printed) & set("\x1b\x9b\u202e")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_interruption_leaves_no_traceback_process_or_file(tmp_path, sample_scans, how):
    command = [*TOCSTREAM, "extract", sample_scans]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=environment) as process:
        children = wait_for(psutil.Process(process.pid).children)
        process.send_signal(how)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 128 + how
    assert not any(child.is_running() for child in children)
    assert list(tmp_path.iterdir()) == []


def test_closed_pipe_ends_quietly(sample_pdf):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*TOCSTREAM, "extract", sample_pdf], **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_full_disk_gets_one_line(sample_pdf):
    with Path("/dev/full").open("wb") as full:
        command = [*TOCSTREAM, "extract", sample_pdf]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (5, 1)
