"""Entry corrections against analyses that change under them."""

from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from tocstream.pipeline.corrections import correct_entries
from tocstream.pipeline.ledger import Ledger
from tocstream.schemas.events import EntryCorrected, PageRemoved, PagesAnnounced
from tocstream.schemas.layout import Layout, Line, Span
from tocstream.schemas.record import Entry, PageInfo

STAMPS = count(10)
PRINT = {
    "p2": ["1 Paper", "Rags were beaten to a pulp.", "1.1 Moulds", "1.2 Sizing"],
    "p4": ["2 Ink", "2.1 Exercises", "2.2 Exercises"],
}


def entry(name, title, page, level=1, line=None):
    box = None if line is None else (0.1, line / 10, 0.9, (line + 1) / 10)
    return Entry(id=name, level=level, title=title, page=page, box=box, confidence=0.5)


PAPER = entry("paper", "1 Paper", 2, line=0)
SIZING = entry("sizing", "1.2 Sizing", 2, 2, line=3)
INK = entry("ink", "2 Ink", 4, line=0)
BOOK = [PAPER, SIZING, INK]


def say(action, about, **fields):
    was = {}
    if isinstance(about, Entry):
        page_id = about.page and f"p{about.page}"
        was = {"was_title": about.title, "was_level": about.level, "was_page_id": page_id}
    name = getattr(about, "id", about)
    return EntryCorrected(
        book_id="b", action=action, entry_id=name, stamp=next(STAMPS), **was, **fields
    )


def layout(texts):
    boxes = [(10, 10 * row + 1, 90, 10 * row + 9) for row in range(len(texts))]
    lines = [Line([Span(t, box, 8)], box, box[3]) for t, box in zip(texts, boxes, strict=True)]
    size = {"width": 100, "height": 100, "master_size": (100, 100)}
    return Layout(format_version=1, origin="text", lines=lines, **size)


def corrected(entries, *events, pages=("p1", "p2", "p3", "p4", "p5")):
    ledger = Ledger("b")
    for event in [PagesAnnounced(book_id="b", pages=dict.fromkeys(pages, 1)), *events]:
        ledger.add(event)
    infos = [PageInfo(page=n, id=name, label=name[1:]) for name, n in ledger.numbers.items()]
    layouts = [layout(PRINT.get(name, [])) for name in ledger.order]
    return correct_entries(entries, ledger, infos, layouts)


def outline(entries):
    return [(each.title, each.level, each.page) for each in entries]


def test_without_corrections_the_entries_are_as_analysed():
    assert corrected(BOOK) == BOOK


def test_changes_add_up_and_leave_the_analysis_alone():
    changes = say("change", SIZING, title="1.3 Size"), say("change", SIZING, level=3)
    _, changed, _ = corrected(BOOK, *changes)
    assert (changed.title, changed.number, changed.level) == ("1.3 Size", "1.3", 3)
    assert (changed.box, changed.confidence, changed.evidence) == (SIZING.box, 1, ["edited"])
    assert (SIZING.title, SIZING.evidence) == ("1.2 Sizing", [])


def test_an_added_entry_is_outlined_and_stands_where_it_is_printed():
    result = corrected(BOOK, say("add", "new", title="1.1 Moulds", level=2, page_id="p2"))
    assert [each.id for each in result] == ["paper", "new", "sizing", "ink"]
    assert (result[1].box, result[1].page_label) == ((0.1, 0.21, 0.9, 0.29), "2")


def test_an_added_entry_that_is_not_printed_heads_the_deeper_ones_of_its_page():
    result = corrected([SIZING, INK], say("add", "new", title="Materials", level=1, page_id="p2"))
    assert [each.id for each in result] == ["new", "sizing", "ink"]


def test_an_added_entry_is_not_doubled_when_the_analysis_finds_it_too():
    addition = say("add", "new", title="2 Ink", level=1, page_id="p4")
    assert [each.id for each in corrected(BOOK, addition)] == ["paper", "sizing", "new"]


def test_an_added_entry_does_not_swallow_a_similar_neighbour():
    first = entry("first", "2.1 Exercises", 4, 2, line=1)
    addition = say("add", "new", title="2.2 Exercises", level=2, page_id="p4")
    assert [each.id for each in corrected([INK, first], addition)] == ["ink", "first", "new"]


def test_a_repointed_entry_moves_into_page_order_and_loses_its_old_outline():
    result = corrected(BOOK, say("change", PAPER, page_id="p5"))
    assert [each.id for each in result] == ["sizing", "ink", "paper"]
    assert (result[2].page, result[2].page_label, result[2].box) == (5, "5", None)


def test_a_placed_entry_keeps_its_place_among_unplaced_ones():
    lost = [entry(name, name, None) for name in "abc"]
    result = corrected([PAPER, *lost, INK], say("change", lost[1], page_id="p3"))
    assert [each.id for each in result] == ["paper", "a", "b", "c", "ink"]


def test_corrections_find_entries_that_a_rescan_read_differently():
    rescanned = [entry("x", "1 Papcr", 2), entry("y", "1.2 Sizlng", 2, 2), INK]
    result = corrected(rescanned, say("remove", PAPER), say("change", SIZING, title="1.2 Size"))
    assert [(each.id, each.title) for each in result] == [("sizing", "1.2 Size"), ("ink", "2 Ink")]


def test_corrections_follow_their_pages_when_one_is_inserted():
    shifted = [entry("x", "1 Paper", 3), entry("y", "2 Ink", 5)]
    changes = say("remove", PAPER), say("change", INK, page_id="p5")
    result = corrected(shifted, *changes, pages=("p0", "p1", "p2", "p3", "p4", "p5"))
    assert outline(result) == [("2 Ink", 1, 6)]


def test_a_changed_entry_stays_when_the_analysis_loses_it():
    result = corrected([PAPER, INK], say("change", SIZING, title="1.2 Size"))
    assert outline(result) == [("1 Paper", 1, 2), ("1.2 Size", 2, 2), ("2 Ink", 1, 4)]


def test_an_added_entry_leaves_with_its_page():
    addition = say("add", "new", title="Index", level=1, page_id="p5")
    assert corrected(BOOK, addition, PageRemoved(book_id="b", page_id="p5", stamp=2)) == BOOK


def test_a_removal_spares_a_namesake_that_inherits_the_id():
    result = corrected([entry("sum", "Summary", 5)], say("remove", entry("sum", "Summary", 3)))
    assert outline(result) == [("Summary", 1, 5)]
    assert result[0].id != "sum"


def test_a_removal_holds_when_its_entry_is_placed_later():
    assert corrected(BOOK, say("remove", entry("ink", "2 Ink", None))) == [PAPER, SIZING]


def test_undo_takes_back_one_correction_at_a_time():
    steps = [say("change", INK, level=2), say("remove", INK), say("undo", "ink")]
    assert outline(corrected(BOOK, *steps))[-1] == ("2 Ink", 2, 4)
    assert corrected(BOOK, *steps, say("undo", "ink"), say("undo", "ink")) == BOOK


PAGES = st.sampled_from(["p1", "p2", "p3", "p4", "p5"])
TITLES = st.sampled_from(["1 Paper", "1.1 Moulds", "2.1 Exercises", "Index"])
STEPS = st.one_of(
    st.builds(say, st.sampled_from(["remove", "undo"]), st.sampled_from([*BOOK, "a", "b"])),
    st.builds(say, st.just("change"), st.sampled_from(BOOK), page_id=PAGES),
    st.builds(say, st.just("change"), st.sampled_from(BOOK), title=TITLES),
    st.builds(say, st.just("add"), st.sampled_from("ab"), title=TITLES, page_id=PAGES),
)


@given(st.lists(STEPS, max_size=8))
def test_any_corrections_in_any_order_give_unique_ids_in_page_order(steps):
    result = corrected(BOOK, *steps)
    assert result == corrected(BOOK, *reversed(steps), *steps)
    assert len({each.id for each in result}) == len(result)
    assert [each.page for each in result] == sorted(each.page for each in result)
