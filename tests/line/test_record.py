from tocstream.pipeline.links import cut_depth, link_entries
from tocstream.schemas.record import Entry, PageInfo, Record

RECORD = Record(
    book_id="b",
    revision=1,
    status="final",
    page_count=9,
    toc_pages=[],
    needs_review=False,
    pages=[PageInfo(page=page, id=str(page)) for page in range(1, 10)],
    entries=[
        Entry(id="a", level=1, title="A", page=2),
        Entry(id="a1", level=2, title="A.1", page=3),
        Entry(id="a2", level=2, title="A.2", page=4, opens_page=False),
        Entry(id="b", level=1, title="B", page=None),
        Entry(id="b1", level=2, title="B.1", page=7),
    ],
)


def test_sections_end_where_the_next_begins():
    linked = {e.id: (e.parent, e.end_page) for e in link_entries(RECORD).entries}
    assert linked == {
        "a": (None, 6),
        "a1": ("a", 4),
        "a2": ("a", 6),
        "b": (None, None),
        "b1": ("b", 9),
    }


def test_cutting_the_tree_leaves_no_page_in_a_section_that_is_gone():
    assert [page.section for page in cut_depth(RECORD, 1).pages] == [None, *"a" * 8]
