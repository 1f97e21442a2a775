"""The adapt stage's work: a round of training on the samples in the store, and the final answer."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from msgspec import msgpack, structs

from tocstream.models.reader import lesson
from tocstream.models.reader.lexicon import Lexicon
from tocstream.models.reader.reading import Reader
from tocstream.models.reader.samples import LineSample, PageSamples, Tally
from tocstream.models.reader.weights import pack_weights
from tocstream.pages.order import natural_key
from tocstream.pages.word_list import load_word_lists
from tocstream.pipeline.adapt_state import Inbox, Progress, reader_key
from tocstream.pipeline.scan_reading import load_reader
from tocstream.pipeline.store import Store
from tocstream.schemas.events import AdaptationDone, FinishAdapting, SamplesVerified
from tocstream.schemas.record import Round
from tocstream.schemas.settings import Settings

ROUND_LINES = 800
"""A round labels about this many lines, from pages drawn at random."""
HELD_OUT_EVERY = 10
"""Of the lines on each page. They are never trained on."""
MIN_EXAMPLES = 10


def run_round(
    book_id: str, inbox: Inbox, progress: Progress, steps: int, store: Store, settings: Settings
) -> Progress:
    """Label, train and examine. Weights that do worse on the held-out words are not kept."""
    version = progress.rounds[-1].version + 1 if progress.rounds else 1
    rng = np.random.default_rng(version)
    notes = _notes(book_id, store, inbox.finish)
    spent = structs.replace(
        progress, words=inbox.words, steps=progress.steps + steps, gaining=False
    )
    if not notes:
        return spent
    lang = Counter(note.sent.lang for note in notes).most_common(1)[0][0]
    taught, held_out = _draw_lines([note for note in notes if note.sent.lang == lang], store, rng)
    old = load_reader(store, progress.weights, lang, settings)
    labels, before = lesson.label(taught, old), lesson.label(held_out, old)
    examples = [example for example in labels.examples if rng.random() < settings.sampling_rate]
    if len(examples) < MIN_EXAMPLES or not before.examples:
        return spent

    vocabulary = labels.vocabulary + before.vocabulary
    weights = replace(lesson.train(old.weights, examples, steps, rng), vocabulary=vocabulary)
    new = Reader(weights, Lexicon(load_word_lists(lang, settings.tessdata), labels.vocabulary))
    kept = lesson.examination_loss(new, before.examples) <= lesson.examination_loss(
        old, before.examples
    )
    was, after = lesson.tally_alone(held_out, old), lesson.tally_alone(held_out, new)
    rounds = progress.rounds or [_round(0, 0, was)]
    spent = structs.replace(
        spent,
        rounds=[*rounds, _round(version, len(examples), after, kept=kept)],
        station=notes[-1].sent.station,
    )
    if not kept:
        return spent
    packed = pack_weights(weights)
    key = reader_key(book_id, "weights", f"{version}-{hashlib.sha256(packed).hexdigest()[:16]}.npz")
    store.write(key, packed)
    gaining = after.estimated_error <= (1 - settings.stop_gain) * was.estimated_error
    return structs.replace(spent, version=version, weights=key, gaining=gaining)


def answer(request: FinishAdapting, progress: Progress, store: Store) -> AdaptationDone:
    """Name the pages with doubtful words that an earlier reader read."""
    rereads, tally, reader_words = [], Tally(), 0
    for note, samples in _samples(_notes(request.book_id, store, request), store):
        tally, reader_words = tally + samples.tally, reader_words + samples.reader_words
        if samples.lines and samples.version < progress.version:
            rereads.append(note.sent.page_id)
    rounds = progress.rounds
    if not rounds and tally.words:
        share = min(1, round(reader_words / tally.words, 4))
        rounds = [structs.replace(_round(0, tally.verified, tally), share_without_tesseract=share)]
    return AdaptationDone(
        book_id=request.book_id,
        request=request.request,
        version=progress.version,
        rereads=rereads,
        rounds=rounds,
    )


def _round(version: int, samples: int, tally: Tally, *, kept: bool = True) -> Round:
    return Round(
        version=version,
        samples_verified=samples,
        estimated_error=round(tally.estimated_error, 5),
        share_without_tesseract=round(tally.sure_share, 4),
        kept=kept,
    )


def _notes(book_id: str, store: Store, finish: FinishAdapting | None) -> list[SamplesVerified]:
    """The newest scan of each page, in the order of their ids; of a closed book, only its own."""
    folder = reader_key(book_id, "notes")
    notes = [
        msgpack.decode(store.read(f"{folder}/{name}"), type=SamplesVerified)
        for name in store.list(folder)
    ]
    if finish:
        notes = [note for note in notes if finish.pages.get(note.sent.page_id) == note.sent.stamp]
    newest = {note.sent.page_id: note for note in sorted(notes, key=lambda note: note.sent.stamp)}
    return [newest[page_id] for page_id in sorted(newest, key=natural_key)]


def _samples(
    notes: list[SamplesVerified], store: Store
) -> Iterator[tuple[SamplesVerified, PageSamples]]:
    return ((note, msgpack.decode(store.read(note.samples), type=PageSamples)) for note in notes)


def _draw_lines(
    notes: list[SamplesVerified], store: Store, rng: np.random.Generator
) -> tuple[list[LineSample], list[LineSample]]:
    """Lines to train on, and lines to examine on."""
    taught: list[LineSample] = []
    held_out: list[LineSample] = []
    for _, samples in _samples([notes[n] for n in rng.permutation(len(notes))], store):
        for number, line in enumerate(samples.lines):
            (held_out if number % HELD_OUT_EVERY == HELD_OUT_EVERY // 2 else taught).append(line)
        if len(taught) >= ROUND_LINES:
            break
    return taught, held_out
