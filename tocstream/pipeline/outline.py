"""From studied pages to sections: the witnesses are heard, then the forests weigh them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tocstream.models.headings.features import heading_features, style_groups
from tocstream.models.headings.forest import Forest, Matrix
from tocstream.models.headings.keeping import keeping_features
from tocstream.models.headings.model import HeadingModel
from tocstream.models.headings.nesting import Nesting
from tocstream.models.page_kind.features import is_entry_like, page_features
from tocstream.models.page_kind.tree import PageTree
from tocstream.toc.body import Body, Heading, survey
from tocstream.toc.levels import assign_levels
from tocstream.toc.linking import Finder
from tocstream.toc.page import StudiedPage
from tocstream.toc.sections import (
    Section,
    heading_section,
    in_reading_order,
    listed_sections,
    outside_contents,
    unlisted,
)
from tocstream.toc.witnesses import Contents, Guess, find_contents

WORTH_WEIGHING = 0.2
"""A heading less likely than this by its looks, and in a style as unlikely, is dropped at once."""
KEPT = 0.42
"""The least confidence of a heading that no printed contents list."""


@dataclass(frozen=True)
class Evidence:
    """All that a book shows, before the heading model has a say."""

    body: Body
    finder: Finder
    contents: Contents
    listed: list[Section]
    headings: list[Heading]
    features: Matrix


def classify_page(
    page: StudiedPage, number: int, previous: StudiedPage | None, tree: PageTree
) -> tuple[float, dict[str, float]]:
    """The probability that page `number`, from 1, is contents, and the features behind it."""
    features = page_features(page.features, number, previous.features if previous else None)
    return tree.probability(features), features


def gather(
    pages: Sequence[StudiedPage], tree: PageTree, corrections: Mapping[int, bool]
) -> Evidence:
    """Parse, link and measure. `corrections` are by page, from 1."""
    body = survey(pages)
    guesses = [
        Guess(classify_page(page, number, previous, tree)[0], is_entry_like(page.features))
        for number, (previous, page) in enumerate(zip([None, *pages], pages, strict=False), 1)
    ]
    finder = Finder(body)
    contents = find_contents(finder, guesses, {n - 1: kind for n, kind in corrections.items()})
    headings = outside_contents(body, contents)
    listed = listed_sections(contents)
    return Evidence(body, finder, contents, listed, headings, heading_features(body, headings))


def propose(evidence: Evidence, looks: Forest) -> list[Section]:
    """The listed sections, and the headings that look the part, in reading order."""
    own = looks.predict(evidence.features)
    groups = style_groups(evidence.headings)
    in_style = (np.bincount(groups, own) / np.bincount(groups))[groups] if len(own) else own
    probabilities = dict(zip(evidence.headings, own.tolist(), strict=True))
    listed = [replace(s, probability=probabilities.get(s.heading, 0.0)) for s in evidence.listed]
    styles = {section.heading.style for section in listed if section.heading and section.run == 0}
    styles.discard(evidence.body.style)
    likely = [
        heading
        for heading, value in zip(evidence.headings, np.maximum(own, in_style), strict=True)
        if value >= WORTH_WEIGHING / (2 if heading.style in styles else 1)
    ]
    found = [heading_section(h, probabilities[h]) for h in unlisted(likely, listed)]
    return in_reading_order(listed + found)


def nest(body: Body, sections: Sequence[Section], nests: Forest) -> None:
    """Set each section's level."""
    pairs = Nesting(body, sections)
    assign_levels(sections, lambda a, b: nests.predict_one(pairs.features(a, b)))


def decide(evidence: Evidence, model: HeadingModel) -> list[Section]:
    """The book's sections, with their levels and confidences."""
    sections = propose(evidence, model.looks)
    nest(evidence.body, sections, model.nests)
    confidences = model.keeps.predict(keeping_features(sections, evidence.contents))
    for section, confidence in zip(sections, confidences.tolist(), strict=True):
        section.confidence = confidence
    kept = [section for section in sections if section.run == 0 or section.confidence >= KEPT]
    if len(kept) < len(sections):
        nest(evidence.body, kept, model.nests)
    return kept
