"""What the forest knows when it asks whether a section belongs in the table of contents."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean

import numpy as np

from tocstream.models.headings.features import style_of
from tocstream.models.headings.forest import Matrix
from tocstream.models.headings.nesting import standard_kind
from tocstream.toc.sections import Section
from tocstream.toc.witnesses import Contents

FEATURES = ["listed", "similarity", "labelled", "has_label", "stands_out", "probability", "style_probability", "style_listed", "style_count", "below_printed", "level", "outside", "confirmed", "listed_peers", "peer_probability", "listed_siblings", "numbered", "standard", "has_children", "run_in"]


def keeping_features(sections: Sequence[Section], contents: Contents) -> Matrix:
    """One row of `FEATURES` for each section. Levels must have been assigned."""
    main = [n for n, section in enumerate(sections) if section.run == 0]
    printed_depth = max((sections[n].level for n in main), default=0)
    styles = [style_of(s.heading) if s.heading else None for s in sections]
    by_style = _summaries(sections, styles)
    by_level = _summaries(sections, [section.level for section in sections])
    parents = _parents(sections)
    by_parent = _summaries(sections, parents)
    confirmed = contents.confirmed_share if main else -1.0
    rows = []
    for n, section in enumerate(sections):
        place, heading = section.place, section.heading
        style, level = by_style[styles[n]], by_level[section.level]
        rows.append((
            0 if section.run is None else 1 if section.run else 2,
            place.similarity if place else -1,
            bool(place and place.labelled),
            bool(section.printed and section.printed.label),
            bool(heading and heading.stands_out),
            section.probability,
            *style,
            section.level - printed_depth if main else 9,
            section.level,
            (n > main[-1]) - (n < main[0]) if main else 0,
            confirmed,
            level[1],
            level[0],
            by_parent[parents[n]][1],
            len(section.number.path) if section.number else 0,
            standard_kind(section),
            n + 1 < len(sections) and parents[n + 1] == n,
            bool(heading and heading.run_in),
        ))  # fmt: skip
    return np.array(rows, np.float32).reshape(-1, len(FEATURES))


def _summaries(
    sections: Sequence[Section], keys: Sequence[Hashable]
) -> dict[Hashable, tuple[float, float, int]]:
    """For each group of sections: their mean probability, the share listed, and their count."""
    probabilities = defaultdict(list)
    listed: Counter[Hashable] = Counter()
    for section, key in zip(sections, keys, strict=True):
        probabilities[key].append(section.probability)
        listed[key] += section.run == 0
    return {key: (fmean(p), listed[key] / len(p), len(p)) for key, p in probabilities.items()}


def _parents(sections: Sequence[Section]) -> list[int]:
    parents, open_sections = [], [-1]
    for n, section in enumerate(sections):
        parents.append(open_sections[section.level - 1])
        open_sections[section.level :] = [n]
    return parents
