"""The heading model: forests that find headings and nest them, stored as one file of arrays."""

from dataclasses import dataclass, fields, replace
from importlib.resources import files
from io import BytesIO
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np

from tocstream.models.headings import features, keeping, nesting
from tocstream.models.headings.forest import LEAF, Forest
from tocstream.schemas.errors import InputError

FORMAT_VERSION = 1
SHIPPED_FILE = "model.npz"
COLUMNS = {"looks": features.FEATURES, "nests": nesting.FEATURES, "keeps": keeping.FEATURES}
_ARRAYS = {"roots": np.int32, "feature": np.int16, "value": np.float32, "right": np.int32}


@dataclass(frozen=True)
class HeadingModel:
    looks: Forest
    """Whether a row is a heading, by its looks alone."""
    nests: Forest
    """Whether an open section contains a later one."""
    keeps: Forest
    """How sure an entry is, given all the witnesses."""

    def encode(self) -> bytes:
        arrays = {"format_version": np.array(FORMAT_VERSION)}
        for part in fields(self):
            forest = getattr(self, part.name)
            arrays[f"{part.name}.columns"] = np.array(COLUMNS[part.name])
            arrays |= {f"{part.name}.{name}": getattr(forest, name) for name in _ARRAYS}
        buffer = BytesIO()
        np.savez_compressed(buffer, allow_pickle=False, **arrays)
        return buffer.getvalue()


def decode_model(data: bytes) -> HeadingModel:
    """Raises InputError unless `data` is a model whose features this version can supply."""
    try:
        arrays = dict(np.lib.npyio.NpzFile(BytesIO(data)))
        if arrays["format_version"].item() > FORMAT_VERSION:
            raise InputError("the model was written by a newer tocstream")
        return HeadingModel(**{part: _forest(arrays, part) for part in COLUMNS})
    except (BadZipFile, ZlibError, EOFError, KeyError, ValueError, TypeError) as error:
        raise InputError("not a model written by `tocstream train`") from error


def _forest(arrays: dict[str, np.ndarray], part: str) -> Forest:
    """A model names its columns, so it still loads after features are added or moved."""
    names = arrays[f"{part}.columns"].tolist()
    forest = Forest(**{n: arrays[f"{part}.{n}"].astype(kind) for n, kind in _ARRAYS.items()})
    if not forest.is_sound(len(names)):
        raise InputError("the model is damaged")
    if unknown := set(names) - set(COLUMNS[part]):
        raise InputError(f"the model needs a feature that this version lacks: {min(unknown)}")
    columns = np.array([*map(COLUMNS[part].index, names), LEAF], np.int16)
    return replace(forest, feature=columns[forest.feature])


def shipped_model() -> HeadingModel:
    return decode_model(files("tocstream.models.headings").joinpath(SHIPPED_FILE).read_bytes())
