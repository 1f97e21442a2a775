"""What the forest knows when it asks how sure an entry is."""

from collections.abc import Sequence

import numpy as np

from tocstream.models.headings.forest import Matrix
from tocstream.toc.linking import SURE
from tocstream.toc.sections import Section, printed_levels

FEATURES = (
    "listed",
    "similarity",
    "labelled",
    "probability",
    "style_probability",
    "listed_style",
    "below_printed",
    "counted",
    "standard",
)
"""None describes the book as a whole, or the forest would learn its books by heart."""
_NO_CONTENTS = 2


def _looks(section: Section) -> tuple[float, float, float]:
    """Looks no longer matter once the contents and the body agree on a title and its page."""
    place = section.place
    if section.run == 0 and place and place.labelled and place.similarity > SURE:
        return 1.0, 1.0, True
    return section.probability, section.style_probability, section.in_listed_style


def keeping_features(sections: Sequence[Section]) -> Matrix:
    """One row of `FEATURES` for each section. Levels must have been assigned."""
    levels, depth = printed_levels(sections)
    rows = [
        (
            0 if section.run is None else 1 if section.run else 2,
            section.place.similarity if section.place else -1,
            bool(section.place and section.place.labelled),
            *_looks(section),
            level > depth if depth else _NO_CONTENTS,
            section.number is not None,
            section.standard,
        )
        for section, level in zip(sections, levels, strict=True)
    ]
    return np.array(rows, np.float32).reshape(-1, len(FEATURES))
