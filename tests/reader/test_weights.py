import io
from dataclasses import replace

import numpy as np
import pytest

from tocstream.models.reader.network import score_frames
from tocstream.models.reader.weights import (
    SHIPPED_SCRIPTS,
    pack_weights,
    read_weights,
    shipped_weights,
    unpack_weights,
)
from tocstream.pages.word_list import load_word_lists
from tocstream.schemas.errors import SetupError
from training.reader.texts import SYMBOLS


@pytest.mark.parametrize("script", SHIPPED_SCRIPTS)
def test_shipped_weights_have_the_recipes_alphabet(script):
    assert shipped_weights(script).alphabet == ("", " ", *SYMBOLS[script])


def test_new_symbols_and_the_vocabulary_survive_storing_and_change_no_old_score():
    shipped = shipped_weights("latin")
    stored = unpack_weights(pack_weights(replace(shipped.with_symbols("жя"), vocabulary={"я": 2})))
    strip = np.random.default_rng(0).integers(0, 255, (1, 40, 64), np.uint8)
    assert (stored.alphabet[-2:], stored.vocabulary) == (("ж", "я"), {"я": 2})
    old, new = (score_frames(weights.parameters, strip) for weights in (shipped, stored))
    np.testing.assert_allclose(new[..., :-2], old, atol=1e-4)


def pickled():
    np.savez(buffer := io.BytesIO(), format_version=1, alphabet=np.array([{}], object))
    return buffer.getvalue()


@pytest.mark.parametrize(
    "spoil", [lambda _: b"", lambda _: b"text", lambda data: data[:5000], lambda _: pickled()]
)
def test_a_file_that_is_not_a_reader_is_refused_by_name(tmp_path, spoil):
    (path := tmp_path / "volume-1.npz").write_bytes(spoil(pack_weights(shipped_weights("latin"))))
    with pytest.raises(SetupError, match="volume-1"):
        read_weights(path)


def test_the_word_list_and_script_come_from_tesseracts_data():
    (english,) = load_word_lists("eng", None)
    assert english.script == "latin"
    assert [word in english for word in ("harbour", "harbouq", "ശരി", "")] == [True] + [False] * 3
