import json
from contextlib import suppress

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import ROOT
from tocstream.schemas.errors import InputError
from tocstream.schemas.events import Alert, BookClosed
from tocstream.schemas.topics import MAX_EVENT_BYTES, TOPICS, decode, encode
from tocstream.streams.bus import on_the_wire

CLOSE = BookClosed(book_id="b", manifest={"1": 1}, stamp=2)
values = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=4,
)


@given(st.sampled_from(list(json.loads(encode(CLOSE)))), values)
def test_event_with_any_value_in_a_field_is_refused_or_survives_a_round_trip(field, value):
    data = json.dumps(json.loads(encode(CLOSE)) | {field: value}).encode()
    with suppress(InputError):
        event = decode("book-events", data)
        assert decode("book-events", encode(event)) == event


@given(st.sampled_from(list(TOPICS)), st.binary(max_size=30))
def test_stray_bytes_are_refused(topic, data):
    with pytest.raises(InputError):
        decode(topic, data)


def test_event_of_a_later_version_asks_for_an_upgrade():
    with pytest.raises(InputError, match="upgrade"):
        decode("book-events", encode(CLOSE).replace(b'"schema_version":1', b'"schema_version":2'))


def test_event_too_large_to_travel_becomes_a_dead_letter():
    text = "x" * MAX_EVENT_BYTES
    alert = Alert(book_id="b", id="a", signal="s", station="", message=text, page_ids=[])
    topic, _, data = on_the_wire(alert)
    assert topic == "dead-letters"
    assert "larger than the limit" in decode(topic, data).cause


def test_record_matches_the_published_schema(sample_record):
    schema = json.loads((ROOT / "docs/schemas/toc.schema.json").read_text())
    jsonschema.validate(json.loads(encode(sample_record)), schema)
