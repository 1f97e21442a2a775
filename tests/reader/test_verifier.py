from collections import defaultdict
from itertools import groupby, product

import numpy as np
import pytest

from tests.reader.builders import codes_of, frames_of
from tocstream.models.reader.decoding import BEAM_WIDTH, likely_spellings, log_likelihood
from tocstream.models.reader.verifier import verify


def image_of(columns):
    """Eight pixels for each symbol of `frames_of`; # is a column of ink."""
    return np.tile(np.array([255 * (column == "#") for column in columns], np.uint8), (40, 1))


@pytest.mark.parametrize("seed", range(3))
def test_likelihoods_equal_the_sum_over_all_paths(seed):
    chances = np.random.default_rng(seed).dirichlet([2, 2, 2], 3)
    totals = defaultdict(float)
    for path in product(range(3), repeat=3):
        totals[tuple(code for code, _ in groupby(path) if code)] += chances[range(3), path].prod()
    found = likely_spellings(np.log(chances))
    assert list(found) == sorted(totals, key=totals.get, reverse=True)[:BEAM_WIDTH]
    for codes in found:
        total = totals[codes]
        assert np.exp([found[codes], log_likelihood(np.log(chances), codes)]) == pytest.approx(
            total
        )


def test_a_right_text_is_accepted_with_each_symbol_on_its_ink():
    verdict = verify(image_of("#####...#####...#####..."), frames_of(*"add"), codes_of("add"))
    assert verdict.accepted
    assert [(match.left, match.right) for match in verdict.matches] == [(0, 5), (5, 13), (13, 24)]
    assert verdict.cuts == verdict.merges == []


def test_broken_and_touching_letters_are_reported():
    verdict = verify(image_of("#.###...#############..."), frames_of(*"man"), codes_of("man"))
    assert (verdict.accepted, verdict.cuts, verdict.merges) == (True, [0], [1])


@pytest.mark.parametrize("text", ["mat", "ma", "mane", "manufacture", ""])
def test_the_image_vetoes_another_text(text):
    assert not verify(image_of("#" * 24), frames_of(*"man"), codes_of(text)).accepted
