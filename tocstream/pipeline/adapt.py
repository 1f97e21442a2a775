"""The adapt stage."""

from tocstream.pipeline.store import Store, book_key
from tocstream.schemas.events import AdaptationDone, FinishAdapting, Message, SamplesVerified
from tocstream.schemas.settings import Settings


def accept(event: SamplesVerified | FinishAdapting, store: Store, settings: Settings) -> bool:
    """Note an event in the store. True when `step` has work."""
    if isinstance(event, FinishAdapting):
        store.write(book_key(event.book_id, "reader", "request"), event.request.encode())
    return isinstance(event, FinishAdapting)


def step(book_id: str, store: Store, settings: Settings) -> tuple[list[Message], bool]:
    """Answer the request to finish."""
    key = book_key(book_id, "reader", "request")
    if not store.exists(key):
        return [], False
    return [AdaptationDone(book_id=book_id, request=store.read(key).decode())], False


def latest_weights(book_id: str, store: Store) -> bytes | None:
    """The book's own reader, if it was trained."""
    return None
