"""Pseudo-labelling: a user's own PDFs teach the heading model, with nobody labelling them."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from tocstream.models.headings.model import HeadingModel
from tocstream.pipeline.analysis import Models
from tocstream.pipeline.outline import decide, gather
from tocstream.pipeline.training import LOOKS, NESTS, Lesson, as_items, grow_forest, join
from tocstream.toc.bookmarks import believed_bookmarks
from tocstream.toc.page import StudiedPage
from tocstream.toc.scores import entry_rates

FEWEST_ENTRIES = 3
OLD_TREES_KEPT = 0.375
"""Few enough that the new trees can overrule them."""
HELD_OUT_EVERY = 3  # books


def lesson_from(pages: Sequence[StudiedPage], models: Models) -> Lesson | None:
    """What a book's bookmarks teach, or else its printed entries that the body confirms.

    The printed contents are hidden from the model, which must find the headings by their looks.
    """
    evidence = gather(pages, models.tree, {})
    named = believed_bookmarks(evidence.finder)
    if len(named) < FEWEST_ENTRIES:
        named = [s for s in decide(evidence, models.headings) if s.run == 0 and s.heading]
    if len(named) < FEWEST_ENTRIES:
        return None
    return Lesson(evidence.without_contents(), as_items(named))


def teach(model: HeadingModel, lessons: Sequence[Lesson]) -> HeadingModel:
    """New trees grown on the lessons, with enough of the old ones to know other styles still."""
    looks = grow_forest(join(lesson.looks for lesson in lessons), LOOKS)
    nests = grow_forest(join(lesson.nests for lesson in lessons), NESTS)
    return replace(
        model,
        looks=model.looks.joined(looks, OLD_TREES_KEPT),
        nests=model.nests.joined(nests, OLD_TREES_KEPT),
    )


def held_out_scores(model: HeadingModel, lessons: Sequence[Lesson]) -> tuple[int, float, float]:
    """How many books were held out, and their entry F1 before and after learning from the rest."""
    held = lessons[::HELD_OUT_EVERY]
    taught = teach(model, [lesson for n, lesson in enumerate(lessons) if n % HELD_OUT_EVERY])
    before, after = (
        fmean(entry_rates(book.reference, as_items(decide(book.evidence, m))).f1 for book in held)
        for m in (model, taught)
    )
    return len(held), before, after
