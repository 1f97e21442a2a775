"""From studied pages to sections: the witnesses are heard, then the forests weigh them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from tocstream.models.headings.features import heading_features, style_groups
from tocstream.models.headings.forest import Forest, Matrix
from tocstream.models.headings.habits import follow_a_habit
from tocstream.models.headings.keeping import keeping_features
from tocstream.models.headings.model import HeadingModel
from tocstream.models.headings.nesting import Nesting
from tocstream.models.page_kind.features import is_entry_like, page_features
from tocstream.models.page_kind.tree import PageTree
from tocstream.toc.body import Body, Heading, survey
from tocstream.toc.levels import assign_levels
from tocstream.toc.linking import Finder
from tocstream.toc.numerals import parse_number
from tocstream.toc.page import StudiedPage
from tocstream.toc.pruning import without_cover, without_skipped, without_strays, without_terms
from tocstream.toc.repair import mend_case, mend_numbers, mend_space
from tocstream.toc.sections import (
    Section,
    heading_section,
    in_reading_order,
    listed_sections,
    outside_contents,
    unlisted,
)
from tocstream.toc.vocabulary import CAPTION
from tocstream.toc.witnesses import Contents, Guess, find_contents

LIKELY = 0.29
"""The least probability of a heading, as the mean of its own and its style's."""
_BEST_FEW = 8  # headings
_CLASSIC = 0.7  # probability
_CLASSIC_TIMES = 3  # pages
_CLASSIC_SPACE = 1.8  # ems
_LARGER, _LARGEST_LISTED = 1.12, 0.95  # times the size at this quantile
_LISTED_STYLE = 0.55  # of the rows in a style


@dataclass(frozen=True)
class Evidence:
    """All that a book shows, before the heading model has a say."""

    body: Body
    finder: Finder
    contents: Contents
    listed: list[Section]
    headings: list[Heading]
    features: Matrix

    def without_contents(self) -> "Evidence":
        """As if the book printed no contents."""
        return replace(self, contents=Contents([], {}), listed=[])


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
    listed = listed_sections(body, contents)
    return Evidence(body, finder, contents, listed, headings, heading_features(body, headings))


def propose(evidence: Evidence, looks: Forest) -> list[Section]:
    """The listed sections, and the headings that look the part, in reading order."""
    own = looks.predict(evidence.features)
    groups = style_groups(evidence.headings)
    own = np.maximum(own, _CLASSIC * _classic_openings(evidence, groups))
    main = {section.heading for section in evidence.listed if section.run == 0}
    is_listed = np.array([heading in main for heading in evidence.headings], bool)
    counts = np.bincount(groups)
    of_style = (np.bincount(groups, own) / counts)[groups]
    share = (np.bincount(groups, is_listed) / counts)[groups]
    # The entries that the body confirms teach which styles this book uses for headings.
    scores = (own + of_style) / 2
    likely = scores >= _threshold(scores) * (1 - share / 2)
    likely |= follow_a_habit(evidence.features, groups, scores)
    index = {heading: n for n, heading in enumerate(evidence.headings)}
    found = unlisted(compress(evidence.headings, likely), evidence.listed)
    sections = [*map(replace, evidence.listed), *map(heading_section, found)]
    for section in sections:
        if section.heading in index:
            n = index[section.heading]
            section.probability, section.style_probability = float(own[n]), float(of_style[n])
            section.in_listed_style = bool(share[n] >= _LISTED_STYLE)
    sections = without_strays(in_reading_order(sections), evidence.body)
    sections = without_cover(sections, evidence.contents)
    sections = _with_parts_marked(sections)
    titles = [mend_space(section.title) for section in sections]
    if any(page.scanned for page in evidence.body.pages):
        titles = list(mend_numbers(map(mend_case, titles)))
    for section, title in zip(sections, titles, strict=True):
        if title != section.title:
            section.title, section.number = title, parse_number(title)
    return sections


def _with_parts_marked(sections: list[Section]) -> list[Section]:
    """The contents' top level may be unreadable, such as when it is printed in a pale colour."""
    sizes = [s.heading.style.size for s in sections if s.run == 0 and s.heading]
    least = _LARGER * np.quantile(sizes, _LARGEST_LISTED) if sizes else np.inf
    larger = [
        s
        for s in sections
        if s.run is None and s.heading and s.heading.style.size > least and s.probability > LIKELY
    ]
    if len(larger) < _CLASSIC_TIMES:
        return sections
    for section in larger:
        section.above_listed = True
        section.position = (section.position[0], -np.inf)
    return in_reading_order(sections)


def _threshold(scores: np.ndarray) -> float:
    """In an unfamiliar design even the best headings score low, so the bar comes down with them."""
    best = float(np.sort(scores)[-_BEST_FEW:].mean()) if len(scores) else 0.0
    return min(LIKELY, max(LIKELY / 2, best / 2))


def _classic_openings(evidence: Evidence, groups: np.ndarray) -> np.ndarray:
    """Novels and verse open a page with a title in capitals, often no larger than the text.

    The forest's training books have none such, so a style that keeps doing it is taken on trust.
    """
    body = evidence.body
    opening = np.array(
        [
            h.capitals and not h.run_in and _set_off(h) and body.opens_page(h)
            for h in evidence.headings
        ],
        bool,
    )
    times = np.bincount(groups, opening)
    habitual = (times >= _CLASSIC_TIMES) & (times > np.bincount(groups) / 2)
    classic: np.ndarray = opening & habitual[groups]
    return classic


def _set_off(heading: Heading) -> bool:
    last, following = heading.rows[-1], heading.following
    if following is None or last.beside or CAPTION.match(heading.text):
        return False
    return following.rows[0].baseline - last.baseline > _CLASSIC_SPACE * last.style.size


def nest(body: Body, sections: Sequence[Section], nests: Forest) -> None:
    """Set each section's level."""
    pairs = Nesting(body, sections)
    assign_levels(sections, lambda a, b: nests.predict_one(pairs.features(a, b)))


def choose(evidence: Evidence, looks: Forest, nests: Forest) -> list[Section]:
    """The book's sections, with their levels."""
    sections = propose(evidence, looks)
    nest(evidence.body, sections, nests)
    return without_terms(without_skipped(sections))


def decide(evidence: Evidence, model: HeadingModel) -> list[Section]:
    """The book's sections, with their levels and confidences."""
    sections = choose(evidence, model.looks, model.nests)
    confidences = model.keeps.predict(keeping_features(sections)).tolist()
    for section, confidence in zip(sections, confidences, strict=True):
        section.confidence = confidence
    return sections
