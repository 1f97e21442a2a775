"""The adapt stage: when a book's reader is trained, and which pages it then reads again.

Training is paid for by doubt. Words that the reader is unsure of, beyond the few that any
book has, earn steps of training; so clean print costs nothing, and JAX is never imported for it.
"""

from msgspec import Struct, msgpack, structs

from tocstream.pipeline.adapt_state import Inbox, Progress, load, reader_key, save
from tocstream.pipeline.store import Store, digest
from tocstream.schemas.events import FinishAdapting, Message, ModelUpdated, SamplesVerified
from tocstream.schemas.settings import Settings

USUAL_DOUBT = 0.06
"""The share of words that the reader doubts even in clean print: names, numbers and rare words."""
STEPS_A_DOUBT = 1.5
"""Steps earned by each doubtful word beyond that."""
BASE_STEPS, STEPS_A_PAGE = 500, 2
"""No book earns more than this."""
ROUND_STEPS = 200
MIN_ROUND_STEPS = 100
FIRST_ROUND_WORDS = 1500
GROWTH = 3
"""While pages arrive, a round waits until there are this many times the words of the last one."""
MAX_ROUNDS = 8


class Doubts(Struct):
    """The part of `PageSamples` that `accept` needs, without importing the reader."""

    doubts: int


def accept(event: SamplesVerified | FinishAdapting, store: Store, settings: Settings) -> bool:
    """Note an event in the store. True when `step` has work."""
    inbox = load(store, event.book_id, Inbox)
    if isinstance(event, FinishAdapting):
        save(store, event.book_id, structs.replace(inbox, finish=event))
        return True
    note = reader_key(event.book_id, "notes", digest(event.sent.page_id, event.sent.stamp))
    is_new = not store.exists(note)
    if is_new:
        finish = inbox.finish
        closed = finish is not None and finish.pages.get(event.sent.page_id, -1) >= event.sent.stamp
        inbox = Inbox(
            pages=inbox.pages + 1,
            words=inbox.words + event.words,
            doubts=inbox.doubts + msgpack.decode(store.read(event.samples), type=Doubts).doubts,
            finish=finish if closed else None,
        )
        save(store, event.book_id, inbox)
        store.write(note, msgpack.encode(event))
    return steps_due(inbox, load(store, event.book_id, Progress), settings) > 0


def step(book_id: str, store: Store, settings: Settings) -> tuple[list[Message], bool]:
    """Train one round, or answer the request to finish. True if there may be more to do."""
    from tocstream.pipeline import adapt_rounds

    inbox, progress = load(store, book_id, Inbox), load(store, book_id, Progress)
    if steps := steps_due(inbox, progress, settings):
        progress = adapt_rounds.run_round(book_id, inbox, progress, steps, store, settings)
        save(store, book_id, progress)
    events: list[Message] = []
    if progress.weights:
        latest = progress.rounds[-1]
        events.append(
            ModelUpdated(
                book_id=book_id, station=progress.station, weights=progress.weights, round=latest
            )
        )
    if inbox.finish and not steps:
        events.append(adapt_rounds.answer(inbox.finish, progress, store))
    return events, steps > 0


def steps_due(inbox: Inbox, progress: Progress, settings: Settings) -> int:
    """The length of the round that should run now, or 0."""
    doubt = inbox.doubts - USUAL_DOUBT * inbox.words
    earned = min(STEPS_A_DOUBT * doubt, BASE_STEPS + STEPS_A_PAGE * inbox.pages)
    steps = int(min(earned - progress.steps, ROUND_STEPS))
    has_grown = inbox.words >= max(FIRST_ROUND_WORDS, GROWTH * progress.words)
    wanted = has_grown or (inbox.finish is not None and progress.gaining)
    possible = settings.adapt and steps >= MIN_ROUND_STEPS and len(progress.rounds) <= MAX_ROUNDS
    return steps if wanted and possible else 0


def latest_weights(book_id: str, store: Store) -> bytes | None:
    """The book's own reader, for `Settings.reader`, or None if it was never trained."""
    key = load(store, book_id, Progress).weights
    return store.read(key) if key else None
