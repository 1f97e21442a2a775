"""The adapt stage on one real page, whose words are reported as if many had been doubtful."""

from dataclasses import replace

import pytest
from msgspec import msgpack, structs

from tests.reader.builders import chapter_opening, scan_of
from tocstream.models.reader import lesson
from tocstream.models.reader.weights import unpack_weights
from tocstream.pipeline import adapt, scan_reading
from tocstream.pipeline.store import Store
from tocstream.schemas.events import AdaptationDone, FinishAdapting, ModelUpdated, PageSent, Source
from tocstream.schemas.settings import Settings

SETTINGS = Settings()
FINISH = FinishAdapting(book_id="b", request="r1", pages={"1": 1})


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    return scan_of(tmp_path_factory.mktemp("page"), chapter_opening)


@pytest.fixture
def store(tmp_path):
    return Store(str(tmp_path), durable=False)


def read(scan, store, page_id="1", settings=SETTINGS):
    sent = PageSent(book_id="b", page_id=page_id, stamp=1, source=Source(key="k", sha256=""))
    return scan_reading.read_scan(scan, sent, store, settings)[1][0]


@pytest.fixture
def hard_page(scan, store, monkeypatch):
    monkeypatch.setattr(scan_reading, "CLEAN_PAGE_DOUBT", -1)
    event = read(scan, store)
    samples = msgpack.decode(store.read(event.samples))
    store.write(event.samples, msgpack.encode(samples | {"doubts": 1000}))
    return structs.replace(event, words=2000)


def teach_with(monkeypatch, change):
    """Replaces training by a change to the last layer. Gives the list of each round's examples."""
    lessons = []

    def train(weights, examples, steps, rng):
        lessons.append(examples)
        head = {name: change(weights.parameters[name]) for name in ("head", "head_bias")}
        return replace(weights, parameters=weights.parameters | head)

    monkeypatch.setattr(lesson, "train", train)
    return lessons


def finish(store, settings=SETTINGS, request=FINISH):
    """Each step opens the store anew, as after a restart."""
    assert adapt.accept(request, store, settings)
    for _ in range(adapt.MAX_ROUNDS + 1):
        events, again = adapt.step("b", Store(store.url, durable=False), settings)
        if not again:
            assert isinstance(events[-1], AdaptationDone)
            return events[-1]
    pytest.fail("the rounds do not end")


def test_a_clean_book_is_never_trained_on_and_still_reports_a_round(scan, store, monkeypatch):
    lessons = teach_with(monkeypatch, lambda head: head)
    assert not adapt.accept(read(scan, store), store, SETTINGS)
    done = finish(store)
    assert (lessons, done.version, done.rereads, adapt.latest_weights("b", store)) == (
        [],
        0,
        [],
        None,
    )
    (only,) = done.rounds
    assert only.samples_verified > 100
    assert only.estimated_error < 0.02


def test_a_book_without_scans_is_answered_at_once(store):
    assert finish(store) == AdaptationDone(book_id="b", request="r1")


def test_a_hard_book_gets_new_weights_and_its_earlier_pages_are_read_again(
    scan, store, hard_page, monkeypatch
):
    teach_with(monkeypatch, lambda head: head * 1.2)
    assert adapt.accept(hard_page, store, SETTINGS)
    (update,), _ = adapt.step("b", store, SETTINGS)
    assert isinstance(update, ModelUpdated)
    assert unpack_weights(store.read(update.weights)).vocabulary["boats"] == 2
    adapt.accept(read(scan, store, "2"), store, SETTINGS)
    done = finish(store, Settings(adapt=False), structs.replace(FINISH, pages={"1": 1, "2": 1}))
    assert (done.version, done.rereads) == (1, ["1"])
    assert adapt.step("b", store, Settings(adapt=False)) == ([update, done], False)


def test_an_update_that_misreads_the_held_out_words_is_rolled_back(store, hard_page, monkeypatch):
    teach_with(monkeypatch, lambda head: head[..., ::-1])
    adapt.accept(hard_page, store, SETTINGS)
    done = finish(store)
    assert [round.kept for round in done.rounds] == [True, False]
    assert (done.version, done.rereads, adapt.latest_weights("b", store)) == (0, [], None)


@pytest.mark.parametrize(("stop_gain", "rounds"), [(0.99, 1), (-1.0, 3)])
def test_rounds_stop_below_the_gain_or_when_their_steps_are_spent(
    store, hard_page, monkeypatch, stop_gain, rounds
):
    lessons = teach_with(monkeypatch, lambda head: head * 1.1)
    adapt.accept(hard_page, store, SETTINGS)
    finish(store, Settings(stop_gain=stop_gain))
    assert len(lessons) == rounds


def test_the_sampling_rate_thins_the_examples(store, hard_page, monkeypatch):
    lessons = teach_with(monkeypatch, lambda head: head)
    adapt.accept(hard_page, store, SETTINGS)
    finish(store, Settings(sampling_rate=0.3))
    assert 15 < len(lessons[0]) < 50  # of about a hundred


def test_samples_that_come_twice_count_once(store, hard_page):
    half = structs.replace(hard_page, words=adapt.FIRST_ROUND_WORDS - 1)
    assert [adapt.accept(half, store, SETTINGS) for _ in range(2)] == [False, False]


def test_the_next_volume_starts_from_this_ones_weights(store, hard_page, monkeypatch, tmp_path):
    teach_with(monkeypatch, lambda head: head * 1.2)
    adapt.accept(hard_page, store, SETTINGS)
    finish(store)
    (path := tmp_path / "reader.npz").write_bytes(adapt.latest_weights("b", store))
    assert "boats" in scan_reading.starting_reader("eng", Settings(reader=path)).weights.vocabulary
