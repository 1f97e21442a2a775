"""Minor headings, which references often omit and the forest therefore underrates. A book gives
them away by setting them in the same way again and again."""

import numpy as np
from numpy.typing import NDArray

from tocstream.models.headings.features import DIVISION_RANKS, FEATURES
from tocstream.models.headings.forest import Matrix
from tocstream.toc.body import PROSE

_FLAWS = (
    "ends_stop",
    "ends_colon",
    "starts_symbol",
    "starts_lower",
    "caption",
    "continued",
)
_LONGEST = 90  # characters
_SPACE_ABOVE, _EVEN = 1.3, 0.1  # lines
_MARGIN = 3  # ems
_SMALLEST, _LARGER = 0.9, 1.06  # times the body size
_FEWEST = 3  # rows in a style
_HABIT = 0.35  # of the rows in a style
_LEAST = 0.08  # probability


def follow_a_habit(features: Matrix, groups: np.ndarray, scores: np.ndarray) -> NDArray[np.bool_]:
    """Which rows are in a style that keeps standing over or beside prose, fit into the numbering,
    stand under a chapter's number, are counted run-ins, or share a style with usual titles."""
    f = dict(zip(FEATURES, features.T, strict=True))
    in_margin = (f["beside"] == 1) & (f["below"] < 1) & (f["next_indent"] > _MARGIN)
    flaws = sum(f[name] for name in _FLAWS) + f["beside"] * ~in_margin
    titular = (flaws == 0) & (f["length"] < _LONGEST)
    marked = (f["other_font"] + f["capitals"] > 0) | (f["size"] > _LARGER)
    displayed = marked & (f["run_in"] == 0) & (f["size"] > _SMALLEST)
    spaced = (f["above"] > _SPACE_ABOVE) & (f["below"] > 0) & (f["below"] < f["above"] + _EVEN)
    spaced |= in_margin
    over_prose = (f["next_plain"] > 0) & (f["next_length"] > PROSE)
    counts = np.bincount(groups)
    typical = np.bincount(groups, titular & displayed & spaced & over_prose)
    habitual = ((counts >= _FEWEST) & (typical >= _HABIT * counts))[groups]
    counted = (f["sibling_before"] + f["sibling_after"] > 0) & (f["style_sibling_before"] > _HABIT)
    run_in = (f["run_in"] > 0) & (f["caption"] == 0)
    outlined = displayed & counted & (f["parent"] + f["child"] > 0)
    usual = (f["standard"] > 0) & (np.bincount(groups, f["standard"] > 0)[groups] >= _FEWEST)
    named = titular & (f["division"] >= DIVISION_RANKS["chapter"]) & (f["two_parts"] > 0)
    patterned = (titular & (habitual | outlined | usual)) | (run_in & counted) | named
    chosen: NDArray[np.bool_] = patterned & (scores > _LEAST) | run_in & usual & (f["beside"] == 0)
    return chosen
