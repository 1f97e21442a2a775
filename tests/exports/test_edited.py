import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.exports.books import export, make_book, story
from tocstream.exports.characters import one_line
from tocstream.exports.edited import apply_toc
from tocstream.exports.outline import parse_outline
from tocstream.schemas.errors import InputError

STORY = [(1, "1 Paper", 2), (2, "1.1 Rags", 2), (2, "1.2 Vats", 3), (1, "2 Ink", 4)]
TYPED = "1 Paper ... 2\n    1.1 Rags ... 2\n    1.2 Vats ... 3\n2 Ink ... 4\n"


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return story(tmp_path_factory.mktemp("story"))


def apply(book, folder, content):
    file = folder / "edited"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return apply_toc(book, file).record


def summary(record):
    return [(entry.level, entry.title, entry.page) for entry in record.entries]


@pytest.mark.parametrize("name", ["json", "outline"])
def test_an_untouched_file_changes_no_entry(book, tmp_path, name):
    assert apply_toc(book, export(book, tmp_path, name)).record.entries == book.record.entries


def test_an_outline_can_rename_move_add_and_remove(book, tmp_path):
    text = "A Title Page ... i\n1 Papers ... 2\n1.2 Vats ... 3\n\tLater ... ?\n2 Ink ... 5\n"
    record = apply(book, tmp_path, text)
    added, renamed, raised, unplaced, moved = record.entries
    assert (added.page, added.page_label, added.evidence) == (1, "i", ["edited"])
    assert added.box[1] == pytest.approx(190 / 600, abs=0.01)
    assert (renamed.id, renamed.box, renamed.end_page) == ("e0", book.record.entries[0].box, 3)
    assert (raised.id, raised.parent, unplaced.parent, unplaced.page) == ("e2", None, "e2", None)
    assert (moved.page, moved.page_label, moved.box) == (5, "4", None)
    assert [page.section for page in record.pages] == [added.id, "e0", "e2", "e2", moved.id]


def test_in_json_a_copied_entry_gets_its_own_id_and_box(book, tmp_path):
    value = json.loads(export(book, tmp_path, "json").read_text())
    value["entries"][3]["title"] = "Encre"
    value["entries"].append(value["entries"][3] | {"title": "Ground in oil", "page": "5"})
    *_, translated, copied = apply(book, tmp_path, json.dumps(value)).entries
    assert (translated.id, translated.box) == ("e3", book.record.entries[3].box)
    assert copied.id != "e3"
    assert (copied.page, copied.box[2]) == (5, pytest.approx(0.25, abs=0.02))


@pytest.mark.parametrize(
    "content",
    [
        TYPED.encode("utf-8-sig"),
        TYPED.encode("utf-16"),
        TYPED.replace("\n", "\r\n"),
        TYPED.replace("\n", "\r"),
        TYPED.replace("\n", " \t\n\n").rstrip(),
        TYPED.replace("    ", "\t"),
        TYPED.replace("    ", "\xa0\xa0"),
        TYPED.replace("...", "…"),
        TYPED.replace(" ... ", "…"),
        TYPED.replace(" ... ", "........"),
        TYPED.replace(" ... ", " . . . . "),
        TYPED.replace(" ... ", "\t"),
        TYPED.replace(" ... ", " "),
        TYPED.replace("\n", "\n  ").join(["  ", "# a note ... 9"]),
        TYPED + "\x1a",
    ],
)
def test_an_outline_means_the_same_however_it_was_saved(book, tmp_path, content):
    assert summary(apply(book, tmp_path, content)) == STORY


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Chapter 1\nChapter 2", "line 1: write a title"),
        ("A ... 1\nIndex 2", "line 2: write a title"),
        ("A ... 1\n ... 2", "line 2: write a title"),
        ("A ... 6", "line 1: there is no page 6, the book has pages 1 to 5"),
        ("A ... 0", "there is no page 0"),
        ("A ... " + "9" * 5000, "line 1"),
        ("A ... ²", "line 1"),
        ("A ... 1\n    B ... 1\n  C ... 1", "line 3: indent it"),
        ("".join(" " * n + "A ... 1\n" for n in range(99)), "line 33: the level"),
        ("# nothing", "holds no entry"),
        ("Crème ... 1".encode("cp1252"), "not UTF-8"),
        ('{"entries": [],}', "not valid JSON.*line 1"),
        ('{"a":' * 99999, "not valid JSON"),
        ('{"book_id": "a"}', "no list of"),
        ('[{"title": "A", "page": 1}]', "entry 1: .*level"),
        ('[{"title": "\\ud800", "page": 1, "level": 1}]', "entry 1"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_named_with_its_place(book, tmp_path, content, message):
    with pytest.raises(InputError, match=f"edited: .*{message}"):
        apply(book, tmp_path, content)


@given(st.lists(st.text(" .…#?\\\t\n\xa0\u2028\ufeff{[1aא", max_size=8), min_size=1, max_size=3))
def test_any_title_survives_the_outline(tmp_path_factory, titles):
    book = make_book([None], [None], [(1, title, 1) for title in titles])
    text = export(book, tmp_path_factory.getbasetemp(), "outline").read_text()
    read = [edit.title for _, edit in parse_outline(text, {})]
    assert read == [one_line(title).strip() for title in titles]


@pytest.mark.parametrize("name", ["json", "outline"])
def test_a_mangled_file_gives_a_sound_record_or_an_input_error(book, tmp_path, name):
    generator, applied = random.Random(7), 0
    original = export(book, tmp_path, name).read_bytes()
    for _ in range(400):
        data = bytearray(original)
        for _ in range(generator.randint(1, 3)):
            start = generator.randrange(len(data))
            piece = generator.choices(b' .\t\n\0\xff"{[-0129?#a\\', k=generator.randint(0, 3))
            data[start : start + generator.randint(0, 4)] = piece
        try:
            record = apply(book, tmp_path, bytes(data))
        except InputError:
            continue
        applied += 1
        assert len({entry.id for entry in record.entries}) == len(record.entries)
        assert all(e.page is None or 1 <= e.page <= e.end_page <= 5 for e in record.entries)
    assert applied > 20
