"""Minor headings, which references often omit and the forest therefore underrates. A book gives
them away by setting them in the same way again and again."""

import numpy as np
from numpy.typing import NDArray

from tocstream.models.headings.features import DIVISION_RANKS, FEATURES
from tocstream.models.headings.forest import Matrix

_FLAWS = (
    "ends_stop",
    "ends_colon",
    "starts_symbol",
    "starts_lower",
    "caption",
    "continued",
    "beside",
)
_LONGEST = 90  # characters
_PROSE = 45  # characters
_SPACE_ABOVE = 1.3  # lines
_SMALLEST, _LARGER = 0.9, 1.06  # times the body size
_FEWEST = 3  # rows in a style
_HABIT = 0.35  # of the rows in a style
_LEAST_DISPLAYED, _LEAST_COUNTED = 0.15, 0.08  # probabilities


def follow_a_habit(features: Matrix, groups: np.ndarray, scores: np.ndarray) -> NDArray[np.bool_]:
    """Which rows are in a style that keeps standing over prose, fit into the numbering, are titles
    under a chapter's number, or are run in and either counted or the usual parts of an abstract."""
    f = dict(zip(FEATURES, features.T, strict=True))
    titular = (sum(f[name] for name in _FLAWS) == 0) & (f["length"] < _LONGEST)
    marked = (f["bold"] + f["italic"] + f["other_font"] > 0) | (f["size"] > _LARGER)
    displayed = marked & (f["run_in"] == 0) & (f["size"] > _SMALLEST)
    spaced = (f["above"] > _SPACE_ABOVE) & (f["below"] > 0) & (f["below"] < f["above"])
    over_prose = (f["next_plain"] > 0) & (f["next_length"] > _PROSE)
    counts = np.bincount(groups)
    typical = np.bincount(groups, titular & displayed & spaced & over_prose)
    habitual = ((counts >= _FEWEST) & (typical >= _HABIT * counts))[groups]
    counted = (f["sibling_before"] + f["sibling_after"] > 0) & (f["style_sibling_before"] > _HABIT)
    run_in = (f["run_in"] > 0) & (f["caption"] == 0)
    outlined = displayed & counted & (f["parent"] + f["child"] > 0)
    chosen: NDArray[np.bool_] = titular & (habitual | outlined) & (scores > _LEAST_DISPLAYED)
    usual = (f["standard"] > 0) & (np.bincount(groups, f["standard"] > 0)[groups] >= _FEWEST)
    named = titular & (f["division"] >= DIVISION_RANKS["chapter"]) & (f["two_parts"] > 0)
    chosen |= ((run_in & counted) | named) & (scores > _LEAST_COUNTED)
    chosen |= run_in & usual & (f["beside"] == 0)
    return chosen
