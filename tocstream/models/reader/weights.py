"""A reader's weights with their alphabet, as stored and as shipped: plain arrays in a ZIP."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path

import numpy as np

from tocstream.models.reader.network import Parameters, initial_parameters
from tocstream.schemas.errors import InputError, SetupError

FORMAT_VERSION = 1
SHIPPED_SCRIPTS = ("latin", "malayalam", "devanagari")
NEW_SYMBOL_BIAS = -4.0
"""The logit of a symbol that has not been trained yet: too low to be read, near enough to learn."""


@dataclass(frozen=True, eq=False)
class Weights:
    parameters: Parameters
    alphabet: tuple[str, ...]
    script: str
    core_height: int
    """Pixels between the baseline and the top of the small letters, in the strips that it reads."""
    vocabulary: Mapping[str, int] = field(default_factory=dict)
    """How often each word was read in the book that it learned from."""

    @cached_property
    def codes(self) -> dict[str, int]:
        return {symbol: code for code, symbol in enumerate(self.alphabet)}

    def encode(self, symbols: Sequence[str]) -> tuple[int, ...] | None:
        """The symbols' places in the alphabet, or None if it lacks one."""
        known = all(symbol in self.codes for symbol in symbols)
        return tuple(self.codes[symbol] for symbol in symbols) if known else None

    def with_symbols(self, symbols: Iterable[str]) -> "Weights":
        """The same reader, with room to learn these symbols too."""
        new = sorted(set(symbols) - set(self.alphabet))
        head = np.pad(self.parameters["head"], ((0, 0), (0, len(new))))
        bias = np.pad(self.parameters["head_bias"], (0, len(new)), constant_values=NEW_SYMBOL_BIAS)
        parameters = self.parameters | {"head": head, "head_bias": bias}
        return replace(self, parameters=parameters, alphabet=(*self.alphabet, *new))


def pack_weights(weights: Weights) -> bytes:
    arrays: Parameters = {name: np.asarray(a, np.float16) for name, a in weights.parameters.items()}
    buffer = io.BytesIO()
    np.savez(
        buffer,
        format_version=FORMAT_VERSION,
        alphabet=weights.alphabet,
        script=weights.script,
        core_height=weights.core_height,
        vocabulary=np.frombuffer(json.dumps(dict(weights.vocabulary)).encode(), np.uint8),
        **arrays,
    )
    return buffer.getvalue()


def unpack_weights(data: bytes) -> Weights:
    """Raises `InputError` for anything but what `pack_weights` wrote."""
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as arrays:
            if (version := int(arrays["format_version"])) != FORMAT_VERSION:
                raise ValueError(f"format {version} is not known")
            alphabet = tuple(map(str, arrays["alphabet"]))
            expected = initial_parameters(len(alphabet), np.random.default_rng(0))
            parameters = {
                name: arrays[name].astype(np.float32).reshape(like.shape)
                for name, like in expected.items()
            }
            counts = (
                dict(json.loads(arrays["vocabulary"].tobytes())) if "vocabulary" in arrays else {}
            )
            vocabulary = {str(word): max(1, int(count)) for word, count in counts.items()}
            script, core_height = str(arrays["script"]), int(arrays["core_height"])
            return Weights(parameters, alphabet, script, core_height, vocabulary)
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"these are not a reader's weights: {error}") from error


def read_weights(path: Path) -> Weights:
    """Those that another volume left in a file."""
    try:
        return unpack_weights(path.read_bytes())
    except (OSError, InputError) as error:
        raise SetupError(f"cannot start from the reader in {path}: {error}") from error


@cache
def shipped_weights(script: str) -> Weights:
    """The pre-trained reader for one of `SHIPPED_SCRIPTS`."""
    return unpack_weights(files(__package__).joinpath("shipped", f"{script}.npz").read_bytes())
