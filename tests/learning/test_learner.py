"""The learn stage: counting, regrowing, the fixed samples, and rolling back."""

from itertools import count

import pytest

from tests.learning.builders import PLAIN, UNKNOWN_LAYOUT, FailingStore, label
from tests.support import json_lines, tocstream
from tocstream.models.page_kind import Sample, shipped_samples, shipped_tree
from tocstream.pipeline import learn
from tocstream.pipeline.learn import KEPT_TALLIES, Learner, accuracy
from tocstream.pipeline.lessons import SHELF_PAGES, Lessons, shipped_syllabus
from tocstream.pipeline.trees import Trees
from tocstream.schemas.errors import InputError, UnavailableError

PAGES = range(8)
NEW_LAYOUT = [label(page, True, UNKNOWN_LAYOUT) for page in PAGES]


@pytest.fixture(autouse=True)
def regrow_at_once_in_this_process(monkeypatch):
    monkeypatch.setattr(learn, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(learn, "REST", 0)
    monkeypatch.setattr(learn.Child, "call", lambda _, call, *arguments, timeout: call(*arguments))


def teach(store, labels, *, is_owner=True):
    """Each time as a worker that has just started."""
    learner = Learner(store)
    learner.assign(lambda _: is_owner)
    learner.handle(labels)
    learner.tick(None)


def knows_new_layout(store):
    trees = Trees(store)
    return trees.tree(trees.serving()).probability(UNKNOWN_LAYOUT) >= 0.5


def test_new_layout_is_tested_first_then_learned_and_open_books_keep_their_tree(store):
    assert Trees(store).pin("early") == 0
    assert not knows_new_layout(store)
    teach(store, [*NEW_LAYOUT, label("plain", False)])
    tally = accuracy(store)[-1]
    assert (tally.pages, tally.errors, tally.shipped_errors, tally.missed) == (9, 8, 8, 8)
    assert knows_new_layout(store)
    assert (Trees(store).pin("early"), Trees(store).pin("late")) == (0, 1)


def test_version_can_be_regrown_from_its_stored_lessons(store):
    teach(store, NEW_LAYOUT)
    trees = Trees(store)
    assert shipped_syllabus().regrow(trees.lessons(1), shipped_tree()).tree == trees.tree(1)


def test_only_the_owner_regrows_and_it_takes_up_what_was_left(store):
    teach(store, NEW_LAYOUT, is_owner=False)
    assert not knows_new_layout(store)
    teach(store, [])
    assert knows_new_layout(store)


def test_labels_that_the_tree_agrees_with_make_no_version(store):
    teach(store, [label(page, False) for page in range(50)])
    assert [each.version for each in Trees(store).versions()] == [0]


@pytest.mark.parametrize("order", [1, -1])
def test_operator_outranks_the_body_in_either_order_and_the_page_counts_once(store, order):
    labels = [label(1, True, revision=9), label(1, False, revision=5, by_operator=True)]
    for each in labels[::order] * 2:
        teach(store, [each], is_owner=False)
    tally = accuracy(store)[-1]
    assert (tally.pages, tally.contents, tally.errors) == (1, 0, 0)


@pytest.mark.parametrize("is_contents", [False, None])
def test_changed_or_withdrawn_labels_are_unlearned(store, is_contents):
    teach(store, NEW_LAYOUT)
    teach(store, [label(page, is_contents, UNKNOWN_LAYOUT, revision=2) for page in PAGES])
    assert not knows_new_layout(store)


def test_labels_that_contradict_the_fixed_samples_never_take_over(store):
    contents = [sample.features for sample in shipped_samples() if sample.is_contents]
    teach(store, [label(n, False, f, by_operator=True) for n, f in enumerate(contents * 3)])
    trees = Trees(store)
    assert [each.accepted for each in trees.versions()] == [True, False]
    assert trees.serving() == 0
    refusal = tocstream("models", "--store", store.url, "--rollback", 1, expect=2)
    assert "fixed samples" in refusal.stderr


def test_kill_before_any_write_learns_and_counts_each_label_once(tmp_path):
    for fatal_write in count():
        store = FailingStore(tmp_path / str(fatal_write), fatal_write)
        try:
            teach(store, NEW_LAYOUT)
        except UnavailableError:
            teach(store, NEW_LAYOUT)
        assert accuracy(store)[-1].pages == len(PAGES)
        assert knows_new_layout(store)
        assert len(Trees(store).lessons(Trees(store).serving()).samples()) == len(PAGES)
        if not store.has_failed:
            break


def test_label_without_its_features_is_refused_and_changes_nothing(store):
    learner = Learner(store)
    with pytest.raises(InputError, match="lacks the feature"):
        learner.handle([label(1, False), label(2, True, {})])
    learner.handle([label(1, False)])
    assert accuracy(store)[-1].pages == 1


def test_rollback_serves_at_once_and_later_learning_leaves_out_what_it_undid(store):
    teach(store, NEW_LAYOUT)
    listed = json_lines(tocstream("models", "--store", store.url, "--rollback", 0, "--json").stdout)
    assert [(each["version"], each["serving"]) for each in listed] == [(0, True), (1, False)]
    assert not knows_new_layout(store)
    teach(store, [label(n, True, UNKNOWN_LAYOUT, book_id="next") for n in range(9)])
    trees = Trees(store)
    assert (trees.serving(), len(trees.lessons(2).samples())) == (2, 9)
    assert (
        "no version 7"
        in tocstream("models", "--store", store.url, "--rollback", 7, expect=2).stderr
    )


def test_plain_pages_never_crowd_out_rare_ones():
    lessons = Lessons()
    lessons.add("rare", Sample(UNKNOWN_LAYOUT, True), is_hard=False)
    for page in range(3 * SHELF_PAGES):
        lessons.add(str(page), Sample(PLAIN, False), is_hard=False)
    assert len(lessons.samples()) == SHELF_PAGES + 1
    assert Sample(UNKNOWN_LAYOUT, True) in lessons.samples()


def test_history_stays_short_and_keeps_both_ends(store):
    learner = Learner(store)
    for page in range(KEPT_TALLIES + 50):
        learner.handle([label(page, False)])
    tallies = accuracy(store)
    assert (len(tallies), tallies[0].pages, tallies[-1].pages) == (KEPT_TALLIES, 0, page + 1)
