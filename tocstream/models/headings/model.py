"""The heading model: forests that find headings and nest them, stored as one file of arrays."""

from dataclasses import dataclass, fields
from importlib.resources import files
from io import BytesIO
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np

from tocstream.models.headings import features, keeping, nesting
from tocstream.models.headings.forest import Forest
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
    """Raises InputError unless `data` is a model with this version's features."""
    try:
        arrays = dict(np.lib.npyio.NpzFile(BytesIO(data)))
        current = arrays["format_version"].tolist() == FORMAT_VERSION and all(
            arrays[f"{part}.columns"].tolist() == list(names) for part, names in COLUMNS.items()
        )
        forests = {
            part: Forest(**{n: arrays[f"{part}.{n}"].astype(kind) for n, kind in _ARRAYS.items()})
            for part in COLUMNS
        }
    except (BadZipFile, ZlibError, EOFError, KeyError, ValueError, AttributeError) as error:
        raise InputError("not a model written by `tocstream train`") from error
    if not current:
        raise InputError("a model of another version of tocstream: run `tocstream train` again")
    if not all(forest.is_sound(len(COLUMNS[part])) for part, forest in forests.items()):
        raise InputError("the model is damaged")
    return HeadingModel(**forests)


def shipped_model() -> HeadingModel:
    return decode_model(files("tocstream.models.headings").joinpath(SHIPPED_FILE).read_bytes())
