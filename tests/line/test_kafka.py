"""The commands on a real broker."""

import asyncio
import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import tocstream as api
from benchmarks.chaos import run_chaos
from tests.support import (
    ROOT,
    Kafka,
    Service,
    free_port,
    is_listening,
    json_lines,
    need,
    tocstream,
    wait_for,
)
from tocstream.schemas.record import Entry, Record
from tocstream.streams.kafka_bus import KafkaBus

FROZEN = "--no-learn", "--no-adapt"


def final_records(*place, count=1, **options):
    def find():
        printed = tocstream("tail", *place, "--from-start", "--no-follow", **options).stdout
        finals = {r["book_id"]: r for r in json_lines(printed) if r["status"] == "final"}
        return len(finals) == count and finals

    return wait_for(find)


def test_pdf_and_scans_end_in_the_entries_of_extract(
    kafka, start, tmp_path, sample_pdf, sample_scans
):
    place = "--broker", kafka.address, "--store", tmp_path / "store"
    tocstream("send", sample_pdf, sample_scans, *place)
    tail = start("tail", "--broker", kafka.address, "--from-start")
    start("worker", *place, *FROZEN, "-o", tmp_path / "out")
    extracted = json_lines(tocstream("extract", sample_pdf, sample_scans, "--json", *FROZEN).stdout)
    wait_for(lambda: tail.log.read_text().count('"status":"final"') >= 2)

    records = json_lines(tail.log.read_text())
    for wanted in extracted:
        own = [record for record in records if record["book_id"] == wanted["book_id"]]
        assert own[-1]["entries"] == wanted["entries"] != []
        assert [record["revision"] for record in own] == sorted(r["revision"] for r in own)
        exported = tmp_path / "out" / wanted["book_id"] / "toc.json"
        wait_for(exported.exists)
        assert json.loads(exported.read_text())["entries"] == wanted["entries"]
    assert any(record["status"] == "provisional" for record in records)
    statuses = json_lines(tocstream("status", *place, "--json").stdout)
    assert [status["state"] for status in statuses] == ["final", "final"]

    index = tmp_path / "index.db"
    example = [sys.executable, ROOT / "examples/search_index.py"]
    subprocess.run([*example, kafka.address, tmp_path / "store", index], check=True)
    with closing(sqlite3.connect(index)) as database:
        titles = database.execute("SELECT title FROM sections WHERE book = 'sample'").fetchall()
    assert {entry["title"] for entry in extracted[0]["entries"]} <= {title for (title,) in titles}

    kcat = [need("kcat"), "-b", kafka.address, "-t", "toc", "-C", "-e", "-q"]
    assert all(record in json_lines(subprocess.check_output(kcat)) for record in records)


def test_station_software_sends_pages(
    kafka, start, tmp_path, prefix, leaves, sample_record, monkeypatch
):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(elsewhere)
    place = "--broker", kafka.address, "--prefix", prefix
    with api.producer("book", api.Broker(kafka.address, prefix), str(tmp_path)) as book:
        for number, leaf in enumerate([*leaves, leaves[0]], 1):
            book.add_page(f"p{number}", leaf)
        book.remove_page(f"p{number}")
        book.close()
    start("worker", *place, "--store", tmp_path, *FROZEN)
    titles = [entry["title"] for entry in final_records(*place)["book"]["entries"]]
    assert titles == [entry.title for entry in sample_record.entries]
    assert list(elsewhere.iterdir()) == []


def test_consumer_yields_only_the_newest_revision_even_of_a_very_long_book(kafka, prefix):
    entries = [Entry(id=str(n), level=1, title=f"Verse {n}", page=1) for n in range(20_000)]
    common = {"status": "final", "page_count": 1, "toc_pages": [], "needs_review": False}
    published = [
        Record(book_id="b", revision=revision, entries=entries * (revision == 9), **common)
        for revision in (3, 9, 5)
    ]
    broker = api.Broker(kafka.address, prefix)
    with closing(KafkaBus(broker)) as bus:
        bus.publish(published)

    async def consume():
        return [record async for record in api.records(broker, follow=False)]

    assert asyncio.run(consume()) == [published[1]]


def test_broker_that_is_away_is_named_in_one_line(sample_pdf, tmp_path):
    address = f"127.0.0.1:{free_port()}"
    result = tocstream("send", sample_pdf, "--broker", address, "--store", tmp_path, expect=6)
    assert result.stderr.count("\n") == 1
    assert address in result.stderr


@pytest.fixture
def s3(tmp_path, monkeypatch):
    import s3fs

    ports = {name: free_port() for name in ("master", "volume", "filer", "s3")}
    flags = [f"-{name}.port={port}" for name, port in ports.items()]
    flags += [f"-{name}.port.grpc={free_port()}" for name in ports]
    command = [need("weed"), "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", *flags]
    command += [f"-dir={tmp_path}", "-master.volumeSizeLimitMB=64", "-s3.port.iceberg=0"]
    command += ["-master.telemetry=false"]
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "test")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "test-secret")
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{ports['s3']}")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    server = Service(command, tmp_path / "s3.log")
    try:
        wait_for(lambda: is_listening(ports["s3"]))
        s3fs.S3FileSystem().mkdir("books")
        yield "s3://books/line"
    finally:
        server.kill()


def test_store_on_s3(kafka, start, s3, prefix, sample_pdf, sample_record, tmp_path):
    place = "--broker", kafka.address, "--prefix", prefix, "--store", s3
    tocstream("send", sample_pdf, *place)
    start("worker", *place, "--jobs", 1)
    final_records(*place)
    assert api.stored_book(s3, "sample").record.entries == sample_record.entries
    tocstream("export", "sample", *place, "-o", tmp_path / "out", "--format", "pdf")
    assert (tmp_path / "out/sample/book.pdf").stat().st_size


def test_sasl_over_tls_works_and_no_password_is_printed(start, tmp_path, sample_pdf, monkeypatch):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "ca.pem", free_port()
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = [need("openssl"), *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    key.write_text(key.read_text() + certificate.read_text())
    login = "org.apache.kafka.common.security.plain.PlainLoginModule required"
    properties = f"""
        listener.security.protocol.map=CLIENT:SASL_SSL,CONTROLLER:PLAINTEXT
        sasl.enabled.mechanisms=PLAIN
        sasl.mechanism.inter.broker.protocol=PLAIN
        listener.name.client.plain.sasl.jaas.config={login} \\
            username="line" password="open-sesame" user_line="open-sesame";
        ssl.keystore.type=PEM
        ssl.keystore.location={key}
        ssl.truststore.type=PEM
        ssl.truststore.location={certificate}
    """
    kafka = Kafka(tmp_path, port, properties)
    try:
        place = "--broker", kafka.address, "--store", tmp_path / "store", "--partitions", 1
        place += "--tls-ca", certificate, "--sasl-username", "line"
        monkeypatch.setenv("TOCSTREAM_SASL_PASSWORD", "open-sesame")
        worker = start("worker", *place, "--jobs", 1, TOCSTREAM_DEBUG="1")
        wait_for(lambda: "working on" in worker.log.read_text())
        tocstream("send", sample_pdf, *place)
        assert final_records(*place)["sample"]["entries"]
        assert "open-sesame" not in worker.log.read_text()
        monkeypatch.setenv("TOCSTREAM_SASL_PASSWORD", "wrong-word")
        assert "wrong-word" not in tocstream("tail", *place, expect=6).stderr
    finally:
        kafka.kill()


def test_kills_and_restarts_lose_nothing(tmp_path):
    assert run_chaos(tmp_path, books=4, chapters=12, kills=2).faults == []
