"""The dashboard of `serve`, as an operator uses it in Chromium."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from samples.book import write_pdf
from tests.support import free_port, json_lines, need, tocstream, wait_for
from tests.web.browser import chromium
from tests.web.site import client_of

MARKUP = '<img src=x onerror="document.title=1"> & <b>Ink</b>'
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with chromium(need("chromium")) as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Fails the test on a script error, a breach of the policy or a request to another host."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda note: "Content Security" in note.text and faults.append(note.text))
    page.on("request", lambda asked: "//127.0.0.1:" in asked.url or faults.append(asked.url))
    yield page
    page.close()
    assert faults == []


def upload(page, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose files").click()
    chooser.value.set_files(path)


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def test_a_correction_outlives_a_restart_and_is_in_the_event_and_the_export(page, start, tmp_path):
    printed = [entry.title for entry in write_pdf(tmp_path / "press.pdf")]
    server = start("serve", "--data", tmp_path / "data", "--port", free_port(), "--jobs", 1)
    page.goto(client_of(server).url)
    expect(page.get_by_text("No books yet")).to_be_visible()
    upload(page, tmp_path / "press.pdf")
    page.locator(".books").get_by_role("link", name="press").click()
    titles = page.locator(".entry .title")
    expect(page.locator(".book-head .badge")).to_have_text("Final")
    expect(titles).to_contain_text(printed)
    expected = titles.all_inner_texts()
    press(page, "Home j")
    expect(page.locator(".heading.selected")).to_have_attribute("title", expected[1])

    press(page, "e Control+a")
    page.keyboard.type(MARKUP)
    press(page, "Enter")
    expected[1] = MARKUP
    expect(titles).to_have_text(expected)
    expect(page.locator(".saving")).to_be_empty()

    assert server.stop() == 0
    expect(page.get_by_text("The server does not answer")).to_be_visible()
    server.start()
    expect(page.locator("#connection")).to_contain_text("Live")
    page.reload()
    expect(titles).to_have_text(expected)
    events = json_lines(
        tocstream("tail", "--data", tmp_path / "data", "--from-start", "--no-follow").stdout
    )
    assert [entry["title"] for entry in events[-1]["entries"]] == expected
    press(page, "s")
    with page.expect_download() as download:
        page.get_by_role("button", name="toc.json").click()
    assert download.value.suggested_filename == "press.toc.json"
    exported = json.loads(Path(download.value.path()).read_text())
    assert [entry["title"] for entry in exported["entries"]] == expected


def test_an_operator_signs_in_and_makes_every_correction_by_key(page, start, tmp_path):
    token = "a-secret-of-the-test"
    truth = write_pdf(tmp_path / "press.pdf")
    (tmp_path / "notes.pdf").write_text("no document")
    options = "--data", tmp_path / "data", "--port", 0, "--jobs", 1, "-o", tmp_path / "out"
    server = start("serve", *options, TOCSTREAM_TOKEN=token)
    page.goto(client_of(server).url)
    for attempt, answer in ("wrong", "That is not the token"), (token, "No books yet"):
        page.get_by_label("Token").fill(attempt)
        press(page, "Enter")
        expect(page.get_by_text(answer)).to_be_visible()
    upload(page, [tmp_path / "notes.pdf", tmp_path / "press.pdf"])
    expect(page.locator(".uploads li", has_text="notes.pdf")).to_contain_text("Refused")
    expect(page.locator(".books tbody")).to_contain_text("Final")
    press(page, "j Enter")
    expect(page.locator(".entry").last).to_contain_text(truth[-1].title)

    press(page, "x u j x ]")  # the first is removed and restored, the second goes, the third sinks
    press(page, "End ArrowLeft p")
    press(page, "g 1 Enter a E n d Enter")
    press(page, "c m 2 Enter")

    def exported():
        file = tmp_path / "out" / "press" / "toc.json"
        record = file.exists() and json.loads(file.read_text())
        return record and record["pages"][0]["id"] == "2" and record

    record = wait_for(exported)
    entries = {entry["title"]: entry for entry in record["entries"]}
    assert truth[0].title in entries and truth[1].title not in entries
    assert entries[truth[2].title]["level"] == truth[2].level + 1
    assert entries[truth[-1].title]["page"] == truth[-1].page - 1
    assert (entries["End"]["page"], record["toc_pages"]) == (2, [1, 2])

    press(page, "2")
    expect(page.locator(".tree .leaf.contents").first).to_be_visible()
    assert token not in server.log.read_text()
