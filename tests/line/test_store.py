import pytest

from tocstream.pipeline.store import Store, book_key
from tocstream.schemas.errors import InputError, UnavailableError


@pytest.fixture
def store(tmp_path):
    return Store(str(tmp_path / "store"))


@pytest.mark.parametrize("key", ["../x", "/etc/x", "a/../../x", "a//b", "", "a\\b", "x" * 300])
def test_key_that_could_leave_the_store_is_refused(store, key):
    with pytest.raises(InputError):
        store.read(key)


def test_any_book_ids_get_folders_of_their_own(store):
    ids = ["..", "a/b", "a_b", "A_B", "目次" * 200, "\x00", ""]
    for book_id in ids:
        store.write(book_key(book_id, "x"), book_id.encode())
    assert [store.read(book_key(book_id, "x")).decode() for book_id in ids] == ids
    assert len({name.lower() for name in store.list("books")}) == len(ids)


def test_missing_key_is_told_from_an_outage(store, tmp_path):
    with pytest.raises(KeyError):
        store.read("nothing")
    (tmp_path / "store").write_text("a file where the folder should be")
    with pytest.raises(UnavailableError):
        store.write("a/b", b"")
